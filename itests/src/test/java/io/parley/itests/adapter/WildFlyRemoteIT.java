package io.parley.itests.adapter;

import io.parley.itests.adapter.app.AdapterSuite;

/** The suite on WildFly, with the broker in another process. */
public class WildFlyRemoteIT extends AdapterSuite {}
