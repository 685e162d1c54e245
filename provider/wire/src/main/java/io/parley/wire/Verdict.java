package io.parley.wire;

/** The detail is the peer's name if it is trusted, and otherwise the cause and the next step. */
public record Verdict(Trust trust, String detail) {}
