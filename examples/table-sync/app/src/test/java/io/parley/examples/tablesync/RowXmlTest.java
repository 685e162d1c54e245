package io.parley.examples.tablesync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowXmlTest {
    @Test
    void everyCharacterSurvives() {
        String all =
                IntStream.rangeClosed(0, 0x10400).mapToObj(Character::toString).collect(Collectors.joining());
        TableRow row = new TableRow(7, List.of(all, "", " ", "\r\n", "]]>", "<char code=\"13\"/>", "&#13;"));

        assertThat(RowXml.parseRow(RowXml.row(row))).isEqualTo(row);
    }

    @Test
    void aReceiptIsNotMistakenForARow() {
        assertThat(RowXml.parseReceipt(RowXml.receipt(7))).isEqualTo(7);
        assertThatThrownBy(() -> RowXml.parseRow(RowXml.receipt(7))).hasMessageContaining("not a <row>");
    }
}
