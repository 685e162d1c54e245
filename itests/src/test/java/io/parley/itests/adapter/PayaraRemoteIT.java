package io.parley.itests.adapter;

import io.parley.itests.adapter.app.AdapterSuite;

/** The suite on Payara Server, with the broker in another process. */
public class PayaraRemoteIT extends AdapterSuite {}
