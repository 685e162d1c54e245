package io.parley.engine.log;

/** A message apart from its place: the id and size of its stored content (0 for none), and its type. */
public record Payload(long body, int lengthBytes, String type) {}
