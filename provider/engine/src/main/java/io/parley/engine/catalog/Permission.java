package io.parley.engine.catalog;

/** What a grant allows. {@code CONTROL} includes the others. */
public enum Permission {
    SEND,
    RECEIVE,
    CONTROL,
    CONNECT
}
