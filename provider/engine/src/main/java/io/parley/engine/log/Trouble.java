package io.parley.engine.log;

/** The consecutive failed deliveries of a group. */
public record Trouble(int failures, long retryAtMillis, boolean parked, String cause) {}
