package io.parley.itests.adapter;

import io.parley.itests.adapter.app.AdapterSuite;

/** The suite on WildFly, with the broker inside it. */
public class WildFlyEmbeddedIT extends AdapterSuite {}
