package io.parley.engine.log;

import java.util.UUID;

/** The consecutive failed deliveries of a group, and the first row that the last one took. */
public record Trouble(int failures, long retryAtMillis, boolean parked, String cause, UUID subqueue, long order) {}
