package io.parley.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedTableTest {
    private final PackedTable<String> table = new PackedTable<>(1, 17);
    private final List<Entry> model = new ArrayList<>();

    private static final class Entry {
        UUID first;
        UUID second;
        boolean inSecond;
        byte[] record;
        String terms;
        long dueMillis;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void agreesWithAPlainListAsItGrowsAndShrinks(long seed) {
        Random random = new Random(seed);
        for (int target : new int[] {40, 3, 2000, 100, 900, 0}) {
            PackedTable.Frozen<String> frozen = table.freeze();
            Map<byte[], String> before = new HashMap<>();
            model.forEach(entry -> before.put(entry.record, entry.terms));
            for (int step = 0; model.size() != target; step++) {
                change(random, model.size() < target);
                assertThat(table.nextMillis())
                        .isEqualTo(model.stream()
                                .mapToLong(entry -> entry.dueMillis)
                                .min()
                                .orElse(Alarms.NEVER));
                if (model.size() < 50 || step % 200 == 0) {
                    compare();
                }
            }
            compare();
            Map<byte[], String> kept = new HashMap<>();
            IntStream.range(0, frozen.size()).forEach(slot -> kept.put(frozen.record(slot), frozen.terms(slot)));
            assertThat(kept.equals(before)).as("a frozen table stays as it was").isTrue();
        }
        assertThat(table.estimateBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 7, 1000})
    void ascendingAgreesWithAStableSort(int size) {
        long[] values = new Random(size).longs(size, -50, 50).toArray();
        List<Integer> order = new ArrayList<>();
        new Ascending(values).forEachRemaining((int position) -> order.add(position));
        assertThat(order)
                .isEqualTo(IntStream.range(0, size)
                        .boxed()
                        .sorted(Comparator.comparingLong(at -> values[at]))
                        .toList());
    }

    private void change(Random random, boolean growing) {
        int choice = random.nextInt(100);
        long millis = random.nextInt(10) == 0 ? Alarms.NEVER : random.nextInt(5000);
        if (model.isEmpty() || choice < (growing ? 60 : 20)) {
            add(random, millis);
        } else if (choice < 80) {
            Entry entry = model.remove(random.nextInt(model.size()));
            table.remove(table.find(0, entry.first));
            assertThat(table.find(0, entry.first)).isEqualTo(-1);
            assertThat(table.find(1, entry.second)).isEqualTo(-1);
        } else if (choice < 98) {
            Entry entry = model.get(random.nextInt(model.size()));
            entry.dueMillis = millis;
            table.setDue(table.find(0, entry.first), millis);
        } else {
            String terms = "t" + random.nextInt(30);
            List<Entry> chosen =
                    model.stream().filter(entry -> entry.terms.equals(terms)).toList();
            chosen.forEach(entry -> entry.dueMillis = Math.min(entry.dueMillis, millis));
            assertThat(table.hasten(terms::equals, millis)).isEqualTo(!chosen.isEmpty());
        }
    }

    private void add(Random random, long dueMillis) {
        Entry entry = new Entry();
        entry.first = new UUID(random.nextLong(), 7);
        entry.second = new UUID(7, random.nextLong());
        entry.inSecond = random.nextBoolean();
        entry.record = ByteBuffer.allocate(33 + random.nextInt(40))
                .put((byte) (entry.inSecond ? 3 : 1))
                .putLong(entry.first.getMostSignificantBits())
                .putLong(7)
                .putLong(7)
                .putLong(entry.second.getLeastSignificantBits())
                .array();
        entry.terms = "t" + random.nextInt(30);
        entry.dueMillis = dueMillis;
        model.add(entry);
        table.add(entry.record, entry.terms, dueMillis);
    }

    private void compare() {
        assertThat(table.size()).isEqualTo(model.size()).isEqualTo(table.size(0));
        assertThat(table.size(1))
                .isEqualTo(model.stream().filter(entry -> entry.inSecond).count());
        assertThat(table.estimateBytes())
                .isEqualTo(model.stream()
                                .mapToLong(entry -> PackedTable.weightOf(entry.record))
                                .sum()
                        + Weights.TERMS
                                * model.stream()
                                        .map(entry -> entry.terms)
                                        .distinct()
                                        .count());
        for (Entry entry : model) {
            int slot = table.find(0, entry.first);
            assertThat(table.record(slot)).isSameAs(entry.record);
            assertThat(table.terms(slot)).isEqualTo(entry.terms);
            assertThat(table.dueMillis(slot)).isEqualTo(entry.dueMillis);
            assertThat(table.find(1, entry.second)).isEqualTo(entry.inSecond ? slot : -1);
        }
        if (!model.isEmpty()) {
            assertThat(table.dueMillis(table.nextSlot())).isEqualTo(table.nextMillis());
        }
    }
}
