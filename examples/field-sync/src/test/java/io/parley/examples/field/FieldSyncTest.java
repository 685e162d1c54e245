package io.parley.examples.field;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class FieldSyncTest {
    @Test
    void eachLaptopGetsEveryListOnceAndInOrder(@TempDir Path directory) throws IOException {
        List<String> lines = new ArrayList<>();
        Main.run(directory, lines::add);

        assertThat(lines)
                .containsExactly(
                        "Day 1: north dials in and gets [price list 1]",
                        "Day 2: south dials in and gets [price list 1, price list 2]",
                        "Day 3: west dials in and gets [price list 1, price list 2, price list 3]",
                        "The office still holds {//field/north=2, //field/south=1}",
                        "north dials in and gets [price list 2, price list 3]",
                        "south dials in and gets [price list 3]",
                        "west dials in and gets []",
                        "The office still holds {}");
    }
}
