package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.table.Ids;
import io.parley.engine.table.UsageAccount;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A packed endpoint, decoded. The encoding is never stored. It starts with the bits of the indexes, the ids and the
 * serial numbers, at fixed offsets; the rest has numbers of variable length.
 */
public final class DialogRecord {
    static final int BY_HANDLE = 0;
    static final int BY_INITIATOR = 1;
    static final int BY_TARGET = 2;
    static final int BY_GROUP = 3;
    static final int BY_SEND_ORDER = 4;

    static final int HANDLE_AT = 1;
    static final int CONVERSATION_AT = 17;
    static final int GROUP_AT = 33;
    static final int SERIAL_AT = 49;
    static final int GROUP_SERIAL_AT = 57;
    static final int SEND_ORDER_AT = 65;

    /** Bits of the first byte, above those of the indexes. */
    private static final int OTHER_SEND_ORDER = 1 << 5;

    private static final int OTHER_GROUP_KEY = 1 << 6;

    /** The most that a record takes without its texts. */
    private static final int MAX_FIXED_BYTES = 240;

    public final EndpointInfo info;
    public final Progress progress;

    /** Null if the group has other members, and so stays an object. */
    public final @Nullable GroupInfo group;

    public final long stateBody;

    final long activeMillis;
    final long askMillis;
    final long attempt;
    final long releasedStamp;

    /**
     * What many endpoints have in common.
     *
     * @param reach without the dialog's secret
     * @param group with neither its id nor its key; null unless the group is packed too
     * @param way null unless it has a {@link Transmission}
     * @param delayed whether it is among {@link State#delayed}
     */
    public record Terms(
            String database,
            String service,
            String contract,
            String farService,
            @Nullable UUID farBroker,
            @Nullable UUID farInstance,
            int priority,
            boolean managed,
            boolean encrypted,
            EndpointInfo.@Nullable Reach reach,
            @Nullable String owner,
            DialogState state,
            @Nullable ErrorBody failure,
            @Nullable GroupInfo group,
            UsageAccount account,
            @Nullable Way way,
            boolean delayed) {

        public @Nullable Link link() {
            return way == null ? null : way.link;
        }
    }

    /** What is left of a {@link Transmission} that has nothing to send. */
    public record Way(
            @Nullable Link link,
            @Nullable UUID toBroker,
            @Nullable UUID token,
            @Nullable String hold) {}

    public DialogRecord(byte[] record, Terms terms) {
        ByteBuffer in = ByteBuffer.wrap(record).position(SEND_ORDER_AT);
        UUID handle = idAt(record, HANDLE_AT);
        UUID sendOrder = (record[0] & OTHER_SEND_ORDER) == 0 ? handle : new UUID(in.getLong(), in.getLong());
        long expiresAtMillis = number(in);
        String key = text(in);
        String secret = text(in);
        String groupKey = (record[0] & OTHER_GROUP_KEY) == 0 ? key : text(in);
        info = new EndpointInfo(
                handle,
                idAt(record, CONVERSATION_AT),
                isIn(record, BY_INITIATOR),
                terms.database,
                terms.service,
                terms.contract,
                terms.farService,
                terms.farBroker,
                terms.farInstance,
                idAt(record, GROUP_AT),
                terms.priority,
                expiresAtMillis,
                sendOrder,
                terms.managed,
                key,
                terms.encrypted,
                withSecret(terms.reach, secret),
                terms.owner);
        progress = new Progress(
                terms.state,
                number(in),
                number(in),
                number(in),
                number(in),
                number(in),
                (int) number(in),
                terms.failure);
        group = terms.group == null ? null : with(terms.group, info.group(), groupKey);
        stateBody = number(in);
        releasedStamp = number(in);
        activeMillis = number(in);
        askMillis = number(in);
        attempt = number(in);
    }

    static Terms termsOf(Endpoint endpoint, boolean withGroup, boolean delayed) {
        EndpointInfo info = endpoint.info;
        Transmission way = endpoint.transmission;
        return new Terms(
                info.database(),
                info.service(),
                info.contract(),
                info.farService(),
                info.farBroker(),
                info.farInstance(),
                info.priority(),
                info.managed(),
                info.encrypted(),
                withSecret(info.reach(), null),
                info.owner(),
                endpoint.state(),
                endpoint.progress.failure(),
                withGroup ? with(endpoint.subqueue.group.info, Ids.NO_ID, null) : null,
                requireNonNull(endpoint.subqueue.account),
                way == null ? null : new Way(way.link, way.toBroker, way.token, way.hold),
                delayed);
    }

    static byte[] encode(Endpoint endpoint, boolean withGroup, boolean withSendOrder) {
        EndpointInfo info = endpoint.info;
        Progress progress = endpoint.progress;
        Group group = endpoint.subqueue.group;
        boolean otherSendOrder = withSendOrder || !info.sendOrder().equals(info.handle());
        boolean otherKey = withGroup && !Objects.equals(group.info.key(), info.key());
        ByteBuffer out = ByteBuffer.allocate(
                MAX_FIXED_BYTES + maxBytes(info.key()) + maxBytes(info.secret()) + maxBytes(group.info.key()));
        out.put((byte) (1 << BY_HANDLE
                | 1 << (info.initiator() ? BY_INITIATOR : BY_TARGET)
                | (withGroup ? 1 << BY_GROUP : 0)
                | (withSendOrder ? 1 << BY_SEND_ORDER : 0)
                | (otherSendOrder ? OTHER_SEND_ORDER : 0)
                | (otherKey ? OTHER_GROUP_KEY : 0)));
        put(out, info.handle());
        put(out, info.conversation());
        put(out, info.group());
        out.putLong(endpoint.serial).putLong(group.serial);
        if (otherSendOrder) {
            put(out, info.sendOrder());
        }
        put(out, info.expiresAtMillis());
        put(out, info.key());
        put(out, info.secret());
        if (otherKey) {
            put(out, group.info.key());
        }
        put(out, progress.sent());
        put(out, progress.received());
        put(out, progress.timerAtMillis());
        put(out, progress.purgeAtMillis());
        put(out, progress.settledStamp());
        put(out, progress.flags());
        put(out, withGroup ? group.stateBody : 0);
        put(out, withGroup ? group.releasedStamp : 0);
        put(out, endpoint.activeMillis);
        put(out, endpoint.askMillis);
        put(out, endpoint.transmission == null ? 0 : endpoint.transmission.attempt);
        return Arrays.copyOf(out.array(), out.position());
    }

    public static long serialOf(byte[] record) {
        return longAt(record, SERIAL_AT);
    }

    static boolean isIn(byte[] record, int index) {
        return (record[0] & 1 << index) != 0;
    }

    static long longAt(byte[] record, int offset) {
        return ByteBuffer.wrap(record).getLong(offset);
    }

    static UUID idAt(byte[] record, int offset) {
        return new UUID(longAt(record, offset), longAt(record, offset + 8));
    }

    private static EndpointInfo.@Nullable Reach withSecret(
            EndpointInfo.@Nullable Reach reach, @Nullable String secret) {
        return reach == null || Objects.equals(reach.key(), secret)
                ? reach
                : new EndpointInfo.Reach(reach.peer(), reach.broker(), secret);
    }

    private static GroupInfo with(GroupInfo group, UUID id, @Nullable String key) {
        return new GroupInfo(
                id, group.database(), group.queue(), group.service(), key, group.shared(), group.deadLetterReason());
    }

    private static int maxBytes(@Nullable String text) {
        return text == null ? 0 : 3 * text.length();
    }

    private static void put(ByteBuffer out, UUID id) {
        out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    }

    /** Writes each char as a number, since UTF-8 would lose half of a surrogate pair. */
    private static void put(ByteBuffer out, @Nullable String text) {
        put(out, text == null ? -1 : text.length());
        for (int i = 0; text != null && i < text.length(); i++) {
            put(out, text.charAt(i) - 1);
        }
    }

    /** Writes seven bits to a byte, of the number plus one, so that -1 is short too. */
    private static void put(ByteBuffer out, long number) {
        long rest = number + 1;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }

    private static long number(ByteBuffer in) {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            number |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return number - 1;
            }
        }
    }

    private static @Nullable String text(ByteBuffer in) {
        int length = (int) number(in);
        if (length < 0) {
            return null;
        }
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = (char) (number(in) + 1);
        }
        return new String(chars);
    }
}
