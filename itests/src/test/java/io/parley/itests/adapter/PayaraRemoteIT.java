package io.parley.itests.adapter;

import io.parley.itests.adapter.app.AdapterSuite;
import org.junit.jupiter.api.Tag;

/** The suite on Payara Server, with the broker in another process. */
@Tag("long")
public class PayaraRemoteIT extends AdapterSuite {}
