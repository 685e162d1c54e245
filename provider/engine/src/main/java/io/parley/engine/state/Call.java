package io.parley.engine.state;

import io.parley.protocol.catalog.Catalog;

/** What a handler of work is given besides its request. */
public record Call(Transaction transaction, String database, Catalog catalog, Waiter<?> waiter) {}
