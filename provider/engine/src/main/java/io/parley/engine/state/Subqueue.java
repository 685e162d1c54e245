package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.RowTable;
import io.parley.engine.table.TypeNames;
import io.parley.engine.table.UsageAccount;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one endpoint, or of one group on a plain queue. It has a table for each {@link RowKind} in use. */
public final class Subqueue extends Ranked {
    /** In the order that RECEIVE takes them (SYS-1). */
    public static final List<RowKind> RECEIVABLE = List.of(RowKind.TIMER, RowKind.ERROR, RowKind.READY);

    public final @Nullable Endpoint endpoint;

    /** The account that its rows are charged to. Set while the subqueue is durable. */
    public @Nullable UsageAccount account;

    /** Its group. An uncommitted MOVE CONVERSATION already changes this. */
    public Group group;

    /** Set while a transaction's answer to an EndDialog or Error is uncommitted. */
    public boolean dismissed;

    /** For delays and expiry; see {@code Deadlines}. */
    public Alarms.@Nullable Alarm alarm;

    public long sweepMillis;
    public long rankedMillis;

    private final TypeNames types;
    private @Nullable Map<RowKind, RowTable> rowsByKind;
    private boolean offered;

    Subqueue(UUID id, Group group, @Nullable Endpoint endpoint, TypeNames types) {
        super(id);
        this.group = group;
        this.endpoint = endpoint;
        this.types = types;
    }

    /** The tables that hold rows, by kind. */
    public Map<RowKind, RowTable> rowsByKind() {
        return rowsByKind == null ? Map.of() : rowsByKind;
    }

    public @Nullable RowTable rows(RowKind rowKind) {
        return rowsByKind == null ? null : rowsByKind.get(rowKind);
    }

    public int size(RowKind rowKind) {
        RowTable rows = rows(rowKind);
        return rows == null ? 0 : rows.size();
    }

    public List<Row> list(RowKind rowKind) {
        RowTable rows = rows(rowKind);
        return rows == null ? List.of() : rows.stream().toList();
    }

    public @Nullable Row find(RowKind rowKind, long order) {
        RowTable rows = rows(rowKind);
        return rows == null ? null : rows.find(order);
    }

    public @Nullable Row first(RowKind rowKind) {
        RowTable rows = rows(rowKind);
        return rows == null ? null : rows.first();
    }

    public @Nullable Row firstUnclaimed(RowKind rowKind) {
        RowTable rows = rows(rowKind);
        return rows == null ? null : rows.firstUnclaimed();
    }

    /**
     * The row of this kind that a receive would take. A row that was not yet due when the subqueue was last ranked
     * blocks those behind it.
     */
    public @Nullable Row next(RowKind rowKind) {
        Row row = firstUnclaimed(rowKind);
        return row == null || row.payload().dueAtMillis() > rankedMillis ? null : row;
    }

    /** The ready rows past an order. */
    Stream<Row> after(long order) {
        RowTable rows = rows(RowKind.READY);
        return rows == null ? Stream.empty() : rows.after(order);
    }

    public boolean hasClaimed() {
        RowTable rows = rows(RowKind.READY);
        return rows != null && rows.stream().anyMatch(row -> rows.isClaimed(row.order()));
    }

    public void claim(RowKind rowKind, long order, boolean claimed) {
        RowTable rows = rows(rowKind);
        if (rows != null) {
            rows.claim(order, claimed);
        }
    }

    public boolean hasUnread() {
        return size(RowKind.READY) + size(RowKind.TIMER) + size(RowKind.ERROR) > 0;
    }

    public boolean isOffered() {
        return offered;
    }

    public void add(RowKind rowKind, Row row) {
        if (rowsByKind == null) {
            rowsByKind = new EnumMap<>(RowKind.class);
        }
        rowsByKind.computeIfAbsent(rowKind, any -> new RowTable(types)).add(row);
    }

    public long remove(RowKind rowKind, long order) {
        RowTable rows = requireNonNull(rows(rowKind));
        long body = rows.remove(order);
        if (rows.size() == 0) {
            clear(rowKind);
        }
        return body;
    }

    public void clear(RowKind rowKind) {
        if (rowsByKind != null) {
            rowsByKind.remove(rowKind);
            rowsByKind = rowsByKind.isEmpty() ? null : rowsByKind;
        }
    }

    public void moveTo(Group other) {
        rank(true, rankedMillis);
        group = other;
    }

    /** Sorts the subqueue among those of its group by its oldest receivable row, and then ranks the group again. */
    public void rank(boolean hidden, long nowMillis) {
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
