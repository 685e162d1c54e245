package io.parley.engine.log;

/** A stored message. Its {@code order} rises across the instance, and so both identifies the row and gives its age. */
public record Row(long order, Payload payload, long sequence, long timeMillis, int priority, int deliveries) {}
