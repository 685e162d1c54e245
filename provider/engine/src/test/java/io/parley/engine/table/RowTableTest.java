package io.parley.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RowTableTest {
    @Test
    void aCopyKeepsWhatItSawWhileTheRowKindGoesOn() {
        Random random = new Random(1);
        TypeNames types = new TypeNames();
        RowTable rows = new RowTable(types);
        TreeMap<Long, Row> model = new TreeMap<>();
        Map<RowTable, List<Row>> copies = new HashMap<>();
        for (long order = 1; order <= 30_000; order++) {
            boolean growing = order % 6000 < 3000;
            Long some = model.ceilingKey(random.nextBoolean() ? 0 : random.nextLong(order));
            if (some == null || random.nextInt(10) < (growing ? 8 : 1)) {
                model.put(
                        order,
                        new Row(
                                order,
                                new Payload(order, 10, "T", order % 700 == 0 ? order : 0, 0, order % 3 == 0),
                                order,
                                order,
                                4,
                                0));
                rows.add(model.get(order));
            } else if (random.nextInt(5) == 0) {
                rows.countDelivery(some);
                model.compute(some, (key, row) -> new Row(key, row.payload(), key, key, 4, row.deliveries() + 1));
            } else {
                assertThat(rows.remove(some))
                        .isEqualTo(model.remove(some).payload().body());
            }
            if (order % 500 == 0) {
                copies.put(rows.copy(types.copy()), List.copyOf(model.values()));
            }
        }
        copies.forEach((copy, expected) -> assertThat(copy.stream().toList()).isEqualTo(expected));
    }
}
