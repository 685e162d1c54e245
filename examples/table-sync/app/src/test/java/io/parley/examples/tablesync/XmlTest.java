package io.parley.examples.tablesync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class XmlTest {
    @Test
    void everyCharacterSurvives() {
        String all =
                IntStream.rangeClosed(0, 0x10400).mapToObj(Character::toString).collect(Collectors.joining());
        Row row = new Row(7, List.of(all, "", " ", "\r\n", "]]>", "<char code=\"13\"/>", "&#13;"));

        assertThat(Xml.parseRow(Xml.row(row))).isEqualTo(row);
    }

    @Test
    void aReceiptIsNotMistakenForARow() {
        assertThat(Xml.parseReceipt(Xml.receipt(7))).isEqualTo(7);
        assertThatThrownBy(() -> Xml.parseRow(Xml.receipt(7))).hasMessageContaining("not a <row>");
    }
}
