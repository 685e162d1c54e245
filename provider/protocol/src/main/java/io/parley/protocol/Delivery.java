package io.parley.protocol;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message in a queue, without its content, which {@link Port#read} gets piece by piece.
 *
 * @param group null for a plain message without a key
 * @param deliveries how often it was delivered before and rolled back
 * @param subqueue together with {@code order}, identifies its row
 * @param pieces the ids of its stored content
 * @param head the first piece, if it came along
 */
public record Delivery(
        String queue,
        Status status,
        long queuingOrder,
        @Nullable UUID group,
        @Nullable String key,
        @Nullable EndpointView dialog,
        long sequence,
        String type,
        int priority,
        long enqueuedAtMillis,
        int deliveries,
        @Nullable String deadLetterReason,
        UUID subqueue,
        List<Long> pieces,
        byte @Nullable [] head) {
    public static final String KEY = "JMSXGroupID";
    public static final String DIALOG = "JMS_ParleyDialog";

    private static final String GROUP = "JMS_ParleyGroup";
    private static final String CONVERSATION = "JMS_ParleyConversation";
    private static final String SERVICE = "JMS_ParleyService";
    private static final String FAR_SERVICE = "JMS_ParleyFarService";
    private static final String CONTRACT = "JMS_ParleyContract";

    /** The properties that all messages of a dialog share. */
    public static final List<String> DIALOG_CONSTANTS =
            List.of(KEY, DIALOG, GROUP, CONVERSATION, SERVICE, FAR_SERVICE, CONTRACT);

    /** Service Broker's {@code status} column, in its order from 0 to 3. */
    public enum Status {
        RETAINED,
        READY,
        EARLY,
        SENT
    }

    /** Those of the {@link #DIALOG_CONSTANTS} that are known. */
    public static Map<String, Object> factsOf(
            @Nullable UUID group, @Nullable String key, @Nullable EndpointView dialog) {
        Map<String, Object> facts = new LinkedHashMap<>();
        if (key != null) {
            facts.put(KEY, key);
        }
        if (group != null) {
            facts.put(GROUP, group.toString());
        }
        if (dialog != null) {
            facts.put(DIALOG, dialog.handle().toString());
            facts.put(CONVERSATION, dialog.conversation().toString());
            facts.put(SERVICE, dialog.service());
            facts.put(FAR_SERVICE, dialog.farService());
            facts.put(CONTRACT, dialog.contract());
        }
        return facts;
    }

    public Delivery withHead(byte[] piece) {
        return new Delivery(
                queue,
                status,
                queuingOrder,
                group,
                key,
                dialog,
                sequence,
                type,
                priority,
                enqueuedAtMillis,
                deliveries,
                deadLetterReason,
                subqueue,
                pieces,
                piece);
    }
}
