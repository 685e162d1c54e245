package io.parley.engine.table;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A subqueue's rows of one kind, in rising order, packed at 40 bytes each. A row is <i>claimed</i> while a transaction
 * has received it or a link is carrying it. Claims are not durable.
 *
 * <p>Rows lie in chunks, so that neither growth nor a snapshot has to copy a long table.
 */
public final class RowTable {
    private static final int ORDER = 0;
    private static final int BODY = 1;
    private static final int SEQUENCE = 2;

    /** Time in 46 bits, deliveries in 16, then the flags {@link #REMOVED} and {@link #CLAIMED}. */
    private static final int TIME = 3;

    /** Length in 32 bits, type in 27, whether it is non-persistent in 1, priority in 4. */
    private static final int SHAPE = 4;

    private static final int STRIDE = 5;
    private static final long CLAIMED = 1;
    private static final long REMOVED = 2;
    private static final long NON_PERSISTENT = 16;
    private static final int MAX_DELIVERIES = 0xFFFF;
    private static final int CHUNK_ROWS = 256;

    private final TypeNames types;
    private @Nullable Chunk[] chunks = {new Chunk(new long[STRIDE], null)};
    private long nextExpiryMillis = Alarms.NEVER;
    private boolean timed;
    private boolean nonPersistent;
    private int head;
    private int tail;
    private int size;

    /** Every row before this one is claimed or removed. */
    private int scan;

    private static final class Chunk {
        long[] cells;

        /** When each row is due and expires, if any row has either. */
        long @Nullable [] deadlines;

        /** Whether a snapshot reads these cells. It ignores claims, and rows past its own end. */
        boolean shared;

        Chunk(long[] cells, long @Nullable [] deadlines) {
            this.cells = cells;
            this.deadlines = deadlines;
        }
    }

    public RowTable(TypeNames types) {
        this.types = types;
    }

    public int size() {
        return size;
    }

    public void add(Row row) {
        if (tail > head && cell(tail - 1, ORDER) >= row.order()) {
            throw new IllegalStateException("row " + row.order() + " is out of order");
        }
        Chunk chunk = makeRoom();
        int slot = tail++ % CHUNK_ROWS;
        Payload payload = row.payload();
        if (payload.dueAtMillis() != 0 || payload.expiresAtMillis() != 0) {
            timed = true;
            chunk.deadlines = chunk.deadlines == null ? new long[chunk.cells.length / STRIDE * 2] : chunk.deadlines;
            chunk.deadlines[2 * slot] = payload.dueAtMillis();
            chunk.deadlines[2 * slot + 1] = payload.expiresAtMillis();
            nextExpiryMillis = payload.expiresAtMillis() == 0
                    ? nextExpiryMillis
                    : Math.min(nextExpiryMillis, payload.expiresAtMillis());
        }
        int at = slot * STRIDE;
        chunk.cells[at + ORDER] = row.order();
        chunk.cells[at + BODY] = payload.body();
        chunk.cells[at + SEQUENCE] = row.sequence();
        chunk.cells[at + TIME] = row.timeMillis() << 18 | (long) row.deliveries() << 2;
        chunk.cells[at + SHAPE] = (long) payload.lengthBytes() << 32
                | (long) types.numberOf(payload.type()) << 5
                | (payload.nonPersistent() ? NON_PERSISTENT : 0)
                | row.priority();
        nonPersistent |= payload.nonPersistent();
        size++;
    }

    /** Removes a row that is here, and returns its body. */
    public long remove(long order) {
        int index = require(order);
        long body = cell(index, BODY);
        size--;
        if (index > head) {
            change(index, REMOVED);
        } else {
            do {
                if (++head % CHUNK_ROWS == 0) {
                    chunks[head / CHUNK_ROWS - 1] = null;
                }
            } while (head < tail && marked(head, REMOVED));
        }
        int span = size < CHUNK_ROWS ? tail : tail - head;
        if (span > 16 && size < span / 8) {
            repack();
        }
        return body;
    }

    public @Nullable Row find(long order) {
        int index = indexOf(order);
        return index < 0 ? null : row(index);
    }

    public @Nullable Row first() {
        return size == 0 ? null : row(head);
    }

    public @Nullable Row firstUnclaimed() {
        scan = Math.max(scan, head);
        while (scan < tail && marked(scan, CLAIMED | REMOVED)) {
            scan++;
        }
        return scan == tail ? null : row(scan);
    }

    /**
     * Finds an unclaimed row that was never delivered, searching back at most {@code among} rows from a position
     * between 0 (front) and 1 (back).
     */
    public @Nullable Row undelivered(double place, int among) {
        int from = Math.min(tail - 1, head + Math.max(among, (int) (place * (tail - head))));
        for (int index = from; index >= Math.max(head, from - among); index--) {
            if (!marked(index, CLAIMED | REMOVED) && row(index).deliveries() == 0) {
                return row(index);
            }
        }
        return null;
    }

    public boolean isClaimed(long order) {
        return marked(require(order), CLAIMED);
    }

    /** Claims or unclaims a row. Does nothing if the row has gone. */
    public void claim(long order, boolean claimed) {
        int index = indexOf(order);
        if (index >= 0) {
            setClaimed(index, claimed);
            scan = Math.min(scan, index);
        }
    }

    /** Unclaims the run of claimed rows at the front. */
    public void rewind() {
        for (int index = head; index < tail && marked(index, CLAIMED | REMOVED); index++) {
            setClaimed(index, false);
        }
        scan = head;
    }

    public void countDelivery(long order) {
        int index = require(order);
        if (row(index).deliveries() < MAX_DELIVERIES) {
            change(index, 1 << 2);
        }
    }

    /** A lazy view, valid until the next change. */
    public Stream<Row> stream() {
        return from(head);
    }

    public Stream<Row> after(long order) {
        return from(indexAfter(order));
    }

    /** The order of the next row, or 0. */
    public long orderAfter(long order) {
        int index = indexAfter(order);
        while (index < tail && marked(index, REMOVED)) {
            index++;
        }
        return index == tail ? 0 : cell(index, ORDER);
    }

    public int lengthOf(long order) {
        return (int) (cell(require(order), SHAPE) >>> 32);
    }

    public boolean hasDeadlines() {
        return timed;
    }

    public List<Row> nonPersistent() {
        return nonPersistent
                ? stream().filter(row -> row.payload().nonPersistent()).toList()
                : List.of();
    }

    /** No row expires before this. */
    public long nextExpiryMillis() {
        return nextExpiryMillis;
    }

    /** Unclaimed rows that have expired, for the caller to remove. */
    public List<Row> expired(long nowMillis, int max) {
        List<Row> expired = new ArrayList<>();
        nextExpiryMillis = Alarms.NEVER;
        for (int index = head; index < tail && (expired.size() < max || nextExpiryMillis > nowMillis); index++) {
            long atMillis = deadline(index, 1);
            if (atMillis != 0 && !marked(index, REMOVED)) {
                if (atMillis <= nowMillis && expired.size() < max && !marked(index, CLAIMED)) {
                    expired.add(row(index));
                } else {
                    nextExpiryMillis = Math.min(nextExpiryMillis, atMillis);
                }
            }
        }
        return expired;
    }

    /** The rows as they are now, for another thread to read. */
    public RowTable copy(TypeNames copiedTypes) {
        RowTable copy = new RowTable(copiedTypes);
        copy.chunks = new Chunk[chunks.length];
        for (int i = 0; i < chunks.length; i++) {
            Chunk chunk = chunks[i];
            if (chunk != null) {
                chunk.shared = true;
                copy.chunks[i] = new Chunk(chunk.cells, chunk.deadlines);
            }
        }
        copy.head = head;
        copy.tail = tail;
        copy.size = size;
        return copy;
    }

    private Stream<Row> from(int first) {
        return IntStream.range(first, tail)
                .filter(index -> !marked(index, REMOVED))
                .mapToObj(this::row);
    }

    private Row row(int index) {
        long time = cell(index, TIME);
        long shape = cell(index, SHAPE);
        Payload payload = new Payload(
                cell(index, BODY),
                (int) (shape >>> 32),
                types.nameOf((int) shape >>> 5),
                deadline(index, 0),
                deadline(index, 1),
                (shape & NON_PERSISTENT) != 0);
        int deliveries = (int) (time >>> 2) & MAX_DELIVERIES;
        return new Row(cell(index, ORDER), payload, cell(index, SEQUENCE), time >>> 18, (int) shape & 0xF, deliveries);
    }

    private int require(long order) {
        int index = indexOf(order);
        if (index < 0) {
            throw new IllegalStateException("row " + order + " is not on its shelf");
        }
        return index;
    }

    private int indexOf(long order) {
        // Most work is at the front, so look there first.
        int index = size > 0 && cell(head, ORDER) == order ? head : indexAfter(order) - 1;
        return index >= head && cell(index, ORDER) == order && !marked(index, REMOVED) ? index : -1;
    }

    private int indexAfter(long order) {
        int low = head;
        int high = tail;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (cell(middle, ORDER) <= order) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Returns the chunk that takes the next row. Only the first one starts small. */
    private Chunk makeRoom() {
        if (tail == chunks.length * CHUNK_ROWS) {
            int gone = head / CHUNK_ROWS;
            chunks = Arrays.copyOfRange(chunks, gone, 2 * chunks.length - gone + 1);
            head -= gone * CHUNK_ROWS;
            tail -= gone * CHUNK_ROWS;
            scan -= gone * CHUNK_ROWS;
        }
        Chunk chunk = chunks[tail / CHUNK_ROWS];
        if (chunk == null) {
            chunk = new Chunk(new long[CHUNK_ROWS * STRIDE], null);
            chunks[tail / CHUNK_ROWS] = chunk;
        } else if (tail * STRIDE == chunk.cells.length) {
            chunk.cells = Arrays.copyOf(chunk.cells, 2 * tail * STRIDE);
            chunk.deadlines = chunk.deadlines == null ? null : Arrays.copyOf(chunk.deadlines, 4 * tail);
        }
        return chunk;
    }

    private void repack() {
        RowTable packed = new RowTable(types);
        for (int index = head; index < tail; index++) {
            if (!marked(index, REMOVED)) {
                packed.add(row(index));
                packed.setClaimed(packed.tail - 1, marked(index, CLAIMED));
            }
        }
        chunks = packed.chunks;
        head = 0;
        scan = 0;
        tail = size;
    }

    private void setClaimed(int index, boolean claimed) {
        chunk(index).cells[offset(index, TIME)] = (cell(index, TIME) & ~CLAIMED) | (claimed ? CLAIMED : 0);
    }

    /** Adds to a row's {@link #TIME} cell, copying the chunk first if a snapshot shares it. */
    private void change(int index, long amount) {
        Chunk chunk = chunk(index);
        if (chunk.shared) {
            chunk.cells = chunk.cells.clone();
            chunk.shared = false;
        }
        chunk.cells[offset(index, TIME)] += amount;
    }

    private boolean marked(int index, long marks) {
        return (cell(index, TIME) & marks) != 0;
    }

    private long cell(int index, int field) {
        return chunk(index).cells[offset(index, field)];
    }

    private long deadline(int index, int which) {
        long[] deadlines = chunk(index).deadlines;
        return deadlines == null ? 0 : deadlines[2 * (index & (CHUNK_ROWS - 1)) + which];
    }

    private Chunk chunk(int index) {
        return requireNonNull(chunks[index / CHUNK_ROWS]);
    }

    private static int offset(int index, int field) {
        return (index & (CHUNK_ROWS - 1)) * STRIDE + field;
    }
}
