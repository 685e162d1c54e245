package io.parley.api;

import java.util.Optional;

/**
 * A group whose latest deliveries were rolled back.
 *
 * @param key its {@code JMSXGroupID}, if it has one
 * @param parked whether it waits for {@link ConversationGroup#retry}, {@code skip} or {@code deadLetter}
 * @param cause the last failure, as far as the broker knows it
 */
public record FailingGroup(
        ConversationGroup group, String queue, Optional<String> key, int failures, boolean parked, String cause) {}
