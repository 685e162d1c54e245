package io.parley.engine;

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
 * The rows of one shelf in rising order, packed in one array at 40 bytes each. A row may be claimed, which is not
 * durable: by a transaction that has received it, or by a link that is carrying it.
 */
final class Rows {
    private static final int ORDER = 0;
    private static final int BODY = 1;
    private static final int SEQUENCE = 2;

    /** Time in 46 bits, deliveries in 16, then the two marks. */
    private static final int TIME = 3;

    /** Length in 32 bits, type in 28, priority in 4. */
    private static final int SHAPE = 4;

    private static final int STRIDE = 5;
    private static final long CLAIMED = 1;
    private static final long REMOVED = 2;
    private static final int MAX_DELIVERIES = 0xFFFF;

    private final TypeNames types;
    private long[] cells = new long[STRIDE];
    /** When each row is due and expires, if any row has either. */
    private long @Nullable [] deadlines;

    private long nextExpiryMillis = Alarms.NEVER;
    private int head;
    private int tail;
    private int size;

    /** Every row before this one is claimed or removed. */
    private int scan;

    Rows(TypeNames types) {
        this.types = types;
    }

    int size() {
        return size;
    }

    void add(Row row) {
        if (tail > head && cell(tail - 1, ORDER) >= row.order()) {
            throw new IllegalStateException("row " + row.order() + " is out of order");
        }
        if (tail * STRIDE == cells.length) {
            repack();
        }
        Payload payload = row.payload();
        if (payload.dueAtMillis() != 0 || payload.expiresAtMillis() != 0) {
            deadlines = deadlines == null ? new long[cells.length / STRIDE * 2] : deadlines;
            deadlines[2 * tail] = payload.dueAtMillis();
            deadlines[2 * tail + 1] = payload.expiresAtMillis();
            nextExpiryMillis = payload.expiresAtMillis() == 0
                    ? nextExpiryMillis
                    : Math.min(nextExpiryMillis, payload.expiresAtMillis());
        }
        int at = tail++ * STRIDE;
        cells[at + ORDER] = row.order();
        cells[at + BODY] = payload.body();
        cells[at + SEQUENCE] = row.sequence();
        cells[at + TIME] = row.timeMillis() << 18 | (long) row.deliveries() << 2;
        cells[at + SHAPE] =
                (long) payload.lengthBytes() << 32 | (long) types.numberOf(payload.type()) << 4 | row.priority();
        size++;
    }

    /** Removes a row that is here, and returns its body. */
    long remove(long order) {
        int index = require(order);
        long body = cell(index, BODY);
        cells[index * STRIDE + TIME] |= REMOVED;
        size--;
        while (head < tail && marked(head, REMOVED)) {
            head++;
        }
        if (cells.length > 64 * STRIDE && size < cells.length / STRIDE / 8) {
            repack();
        }
        return body;
    }

    @Nullable
    Row find(long order) {
        int index = indexOf(order);
        return index < 0 ? null : row(index);
    }

    @Nullable
    Row first() {
        return size == 0 ? null : row(head);
    }

    @Nullable
    Row firstUnclaimed() {
        scan = Math.max(scan, head);
        while (scan < tail && marked(scan, CLAIMED | REMOVED)) {
            scan++;
        }
        return scan == tail ? null : row(scan);
    }

    boolean isClaimed(long order) {
        return marked(require(order), CLAIMED);
    }

    /** Does nothing if the row has gone. */
    void claim(long order, boolean claimed) {
        int index = indexOf(order);
        if (index >= 0) {
            cells[index * STRIDE + TIME] = (cell(index, TIME) & ~CLAIMED) | (claimed ? CLAIMED : 0);
            scan = Math.min(scan, index);
        }
    }

    /** Unclaims the run of claimed rows at the front. */
    void rewind() {
        for (int index = head; index < tail && marked(index, CLAIMED | REMOVED); index++) {
            cells[index * STRIDE + TIME] &= ~CLAIMED;
        }
        scan = head;
    }

    void countDelivery(long order) {
        int index = require(order);
        if (row(index).deliveries() < MAX_DELIVERIES) {
            cells[index * STRIDE + TIME] += 1 << 2;
        }
    }

    /** A lazy view, valid until the next change. */
    Stream<Row> stream() {
        return IntStream.range(head, tail)
                .filter(index -> !marked(index, REMOVED))
                .mapToObj(this::row);
    }

    Stream<Row> after(long order) {
        return IntStream.range(indexAfter(order), tail)
                .filter(index -> !marked(index, REMOVED))
                .mapToObj(this::row);
    }

    /** The order of the next row, or 0. */
    long orderAfter(long order) {
        int index = indexAfter(order);
        while (index < tail && marked(index, REMOVED)) {
            index++;
        }
        return index == tail ? 0 : cell(index, ORDER);
    }

    int lengthOf(long order) {
        return (int) (cell(require(order), SHAPE) >>> 32);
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

    boolean hasDeadlines() {
        return deadlines != null;
    }

    /** No row expires before this. */
    long nextExpiryMillis() {
        return nextExpiryMillis;
    }

    /** Unclaimed rows that have expired, for the caller to remove. */
    List<Row> expired(long nowMillis, int max) {
        List<Row> expired = new ArrayList<>();
        nextExpiryMillis = Alarms.NEVER;
        for (int index = head; index < tail && (expired.size() < max || nextExpiryMillis > nowMillis); index++) {
            long atMillis = requireNonNull(deadlines)[2 * index + 1];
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

    Rows copy(TypeNames copiedTypes) {
        Rows copy = new Rows(copiedTypes);
        copy.cells = Arrays.copyOfRange(cells, head * STRIDE, tail * STRIDE);
        copy.deadlines = deadlines == null ? null : Arrays.copyOfRange(deadlines, 2 * head, 2 * tail);
        copy.tail = tail - head;
        copy.size = size;
        return copy;
    }

    private Row row(int index) {
        long time = cell(index, TIME);
        long shape = cell(index, SHAPE);
        Payload payload = new Payload(
                cell(index, BODY),
                (int) (shape >>> 32),
                types.nameOf((int) shape >>> 4),
                deadlines == null ? 0 : deadlines[2 * index],
                deadlines == null ? 0 : deadlines[2 * index + 1]);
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
        int low = head;
        int high = tail - 1;
        // Most work is at the front, so look there first.
        for (int middle = low; low <= high; middle = (low + high) >>> 1) {
            long found = cell(middle, ORDER);
            if (found == order) {
                return marked(middle, REMOVED) ? -1 : middle;
            } else if (found < order) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }

    private void repack() {
        long[] packed = new long[(size + size / 2 + 2) * STRIDE];
        long[] packedDeadlines = deadlines == null ? null : new long[packed.length / STRIDE * 2];
        int count = 0;
        for (int index = head; index < tail; index++) {
            if (!marked(index, REMOVED)) {
                if (packedDeadlines != null) {
                    System.arraycopy(requireNonNull(deadlines), 2 * index, packedDeadlines, 2 * count, 2);
                }
                System.arraycopy(cells, index * STRIDE, packed, count++ * STRIDE, STRIDE);
            }
        }
        cells = packed;
        deadlines = packedDeadlines;
        head = 0;
        scan = 0;
        tail = count;
    }

    private boolean marked(int index, long marks) {
        return (cell(index, TIME) & marks) != 0;
    }

    private long cell(int index, int field) {
        return cells[index * STRIDE + field];
    }
}
