package io.parley.engine.log;

/** A message on a kind of row. {@code order} rises across the instance and identifies the row. */
public record Row(long order, Payload payload, long sequence, long timeMillis, int priority, int deliveries) {}
