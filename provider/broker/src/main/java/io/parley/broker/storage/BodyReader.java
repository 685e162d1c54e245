package io.parley.broker.storage;

import io.parley.engine.log.Row;
import io.parley.jms.message.Messages;
import io.parley.protocol.Delivery;
import io.parley.protocol.Selector;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.store.StoreException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads stored content, and applies selectors to it. It may touch the disk, so never runs in a turn. Thread-safe. */
public final class BodyReader {
    private static final Logger LOG = LoggerFactory.getLogger(BodyReader.class);

    private final Storage storage;

    private final BiConsumer<Long, String> onDamage;

    /** @param onDamage hears of a piece that can never be read, and why */
    public BodyReader(Storage storage, BiConsumer<Long, String> onDamage) {
        this.onDamage = onDamage;
        this.storage = storage;
    }

    /** Bytes that no client could have sent have no fields. */
    private static Function<String, @Nullable Object> fieldsOf(byte[] content, int deliveries) {
        try {
            return Messages.fieldsOf(content, deliveries);
        } catch (FormatException e) {
            LOG.debug("A message's header cannot be read.", e);
            return name -> null;
        }
    }

    public static Set<Selector> matching(List<Selector> selectors, byte[] content) {
        if (selectors.isEmpty()) {
            return Set.of();
        }
        Function<String, @Nullable Object> fields = fieldsOf(content, 0);
        return selectors.stream().filter(selector -> selector.matches(fields)).collect(Collectors.toSet());
    }

    public byte[] piece(long body) {
        try {
            byte[] piece = body == 0 ? new byte[0] : storage.read(body);
            if (piece == null) {
                throw new BrokerException(Errors.MESSAGE_GONE, "The message was removed while it was being read.");
            }
            return piece;
        } catch (IOException e) {
            if (e instanceof StoreException failure && failure.isDamage()) {
                onDamage.accept(body, failure.finding());
            }
            throw new BrokerException(Errors.STORAGE, String.valueOf(e.getMessage()), e);
        }
    }

    /** Null if it cannot be read. Whoever needs it then reads it again, and is told why. */
    public byte @Nullable [] peek(long body) {
        try {
            return piece(body);
        } catch (BrokerException e) {
            if (e.number() != Errors.MESSAGE_GONE) {
                LOG.error("A message cannot be read: {}", e.getMessage());
            }
            return null;
        }
    }

    public byte[] whole(List<Long> pieces) {
        if (pieces.size() == 1) {
            return piece(pieces.get(0));
        }
        ByteArrayOutputStream content = new ByteArrayOutputStream(pieces.size() * Limits.PIECE_BYTES);
        pieces.forEach(body -> content.writeBytes(piece(body)));
        return content.toByteArray();
    }

    public BitSet select(Selector selector, List<Row> rows) {
        BitSet matches = new BitSet();
        for (int i = 0; i < rows.size(); i++) {
            byte[] head = peek(rows.get(i).payload().body());
            matches.set(
                    i,
                    head != null && selector.matches(fieldsOf(head, rows.get(i).deliveries())));
        }
        return matches;
    }

    public boolean matches(Selector selector, Delivery row) {
        byte[] head = peek(row.pieces().isEmpty() ? 0 : row.pieces().get(0));
        if (head == null) {
            return false;
        }
        Map<String, Object> facts = Delivery.factsOf(row.group(), row.key(), row.dialog());
        Function<String, @Nullable Object> fields = fieldsOf(head, row.deliveries());
        return selector.matches(name -> facts.containsKey(name) ? facts.get(name) : fields.apply(name));
    }
}
