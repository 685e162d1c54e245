package io.parley.itests.adapter;

import io.parley.itests.adapter.app.AdapterSuite;
import org.junit.jupiter.api.Tag;

/** The suite on Payara Micro. */
@Tag("long")
public class MicroSuiteIT extends AdapterSuite {}
