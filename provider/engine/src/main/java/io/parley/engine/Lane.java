package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one endpoint, or of one group on a plain queue. */
final class Lane extends Ranked {
    /** In the order that RECEIVE takes them (SYS-1). */
    static final List<Shelf> RECEIVABLE = List.of(Shelf.TIMER, Shelf.ERROR, Shelf.READY);

    final @Nullable Endpoint endpoint;

    /** Set while it is durable. */
    @Nullable
    Account account;

    /** Follows an uncommitted MOVE. */
    Group group;

    /** Set while a transaction's answer to an EndDialog or Error is uncommitted. */
    boolean dismissed;

    /** For delays and expiry; see {@link Deadlines}. */
    Alarms.@Nullable Alarm alarm;

    long sweepMillis;
    long rankedMillis;

    private final TypeNames types;
    private @Nullable Map<Shelf, Rows> shelves;
    private boolean offered;

    Lane(UUID id, Group group, @Nullable Endpoint endpoint, TypeNames types) {
        super(id);
        this.group = group;
        this.endpoint = endpoint;
        this.types = types;
    }

    /** The shelves that hold rows. */
    Map<Shelf, Rows> shelves() {
        return shelves == null ? Map.of() : shelves;
    }

    @Nullable
    Rows rows(Shelf shelf) {
        return shelves == null ? null : shelves.get(shelf);
    }

    int size(Shelf shelf) {
        Rows rows = rows(shelf);
        return rows == null ? 0 : rows.size();
    }

    List<Row> list(Shelf shelf) {
        Rows rows = rows(shelf);
        return rows == null ? List.of() : rows.stream().toList();
    }

    @Nullable
    Row find(Shelf shelf, long order) {
        Rows rows = rows(shelf);
        return rows == null ? null : rows.find(order);
    }

    @Nullable
    Row first(Shelf shelf) {
        Rows rows = rows(shelf);
        return rows == null ? null : rows.first();
    }

    @Nullable
    Row firstUnclaimed(Shelf shelf) {
        Rows rows = rows(shelf);
        return rows == null ? null : rows.firstUnclaimed();
    }

    /** The row that a receive would take from a shelf. One that was not due at the last ranking holds those behind it. */
    @Nullable
    Row next(Shelf shelf) {
        Row row = firstUnclaimed(shelf);
        return row == null || row.payload().dueAtMillis() > rankedMillis ? null : row;
    }

    /** The ready rows past an order. */
    Stream<Row> after(long order) {
        Rows rows = rows(Shelf.READY);
        return rows == null ? Stream.empty() : rows.after(order);
    }

    boolean hasClaimed() {
        Rows rows = rows(Shelf.READY);
        return rows != null && rows.stream().anyMatch(row -> rows.isClaimed(row.order()));
    }

    void claim(Shelf shelf, long order, boolean claimed) {
        Rows rows = rows(shelf);
        if (rows != null) {
            rows.claim(order, claimed);
        }
    }

    boolean hasUnread() {
        return size(Shelf.READY) + size(Shelf.TIMER) + size(Shelf.ERROR) > 0;
    }

    boolean isOffered() {
        return offered;
    }

    void add(Shelf shelf, Row row) {
        if (shelves == null) {
            shelves = new EnumMap<>(Shelf.class);
        }
        shelves.computeIfAbsent(shelf, any -> new Rows(types)).add(row);
    }

    long remove(Shelf shelf, long order) {
        Rows rows = requireNonNull(rows(shelf));
        long body = rows.remove(order);
        if (rows.size() == 0) {
            clear(shelf);
        }
        return body;
    }

    void clear(Shelf shelf) {
        if (shelves != null) {
            shelves.remove(shelf);
            shelves = shelves.isEmpty() ? null : shelves;
        }
    }

    void moveTo(Group other) {
        rank(true, rankedMillis);
        group = other;
    }

    /** Puts the lane in its place among its group's lanes, and the group in its place. */
    void rank(boolean hidden, long nowMillis) {
        rankedMillis = nowMillis;
        Row oldest = null;
        for (int i = 0; i < RECEIVABLE.size() && !hidden && !dismissed; i++) {
            Row row = next(RECEIVABLE.get(i));
            if (row != null && (oldest == null || row.order() < oldest.order())) {
                oldest = row;
            }
        }
        if (oldest == null ? !offered : offered && oldest.order() == rankOrder) {
            return;
        }
        if (offered) {
            group.withdraw(this);
        }
        offered = oldest != null;
        if (oldest != null) {
            rankPriority = oldest.priority();
            rankOrder = oldest.order();
            group.offer(this);
        }
        group.rank();
    }
}
