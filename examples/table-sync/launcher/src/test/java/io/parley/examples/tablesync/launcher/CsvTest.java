package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    private static final String CLEAN = "name,price\nZoë,\"1,5 €\"\n";
    private static final List<List<String>> ROWS = List.of(List.of("name", "price"), List.of("Zoë", "1,5 €"));

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252"})
    void theEncodingIsFoundWithoutAMark(String encoding) throws IOException {
        assertThat(read(CLEAN.getBytes(encoding))).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void aByteOrderMarkIsNotPartOfTheHeader(String encoding) throws IOException {
        assertThat(read(("\uFEFF" + CLEAN).getBytes(encoding))).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name;price\r\nZoë;1,5 €\r\n",
                "name\tprice\rZoë\t1,5 €",
                "name|price\nZoë|1,5 €\n",
                "\n \nname,price\n\nZoë,\"1,5 €\"\n  \n\n",
                "sep=;\r\nname;price\r\nZoë;1,5 €\r\n"
            })
    void separatorsLineEndsAndBlankLinesMakeNoDifference(String text) throws IOException {
        assertThat(read(text)).isEqualTo(ROWS);
    }

    @Test
    void aCommaInAHeaderDoesNotHideTheSemicolons() throws IOException {
        assertThat(read("name, full;age\nAda;36\n"))
                .containsExactly(List.of("name, full", "age"), List.of("Ada", "36"));
    }

    @Test
    void whatIsWrittenReadsBackUnchanged() throws IOException {
        List<String> cells =
                List.of("", " ", " a ", "a\rb", "a\r\n\r\nb", "\"", "a;b", "\0\1", "#", "=1+1", "\\", "\uFFFD");
        for (List<List<String>> rows :
                List.of(List.of(cells, cells), cells.stream().map(List::of).toList())) {
            StringBuilder text = new StringBuilder();
            Csv.write(new Table(rows), text);
            assertThat(read(text.toString())).isEqualTo(rows);
        }
    }

    @Test
    void aFaultNamesTheLineOnWhichItsRowBegins() {
        assertRefused("a;b\n\"1\n2\";3\n\n4\n", "line 5 has 1 cell, but the header has 2");
        assertRefused("a,b\r\n1,2\r\n\r\n3,\"4\r\n5,6\r\n", "line 4 has a quoted cell that does not end");
        assertRefused("\"a,b\n", "line 1 has a quoted cell");
        assertRefused("a;b\n1,5;2\n3\n", "line 3 has 1 cell");
    }

    @Test
    void damagedUtf8IsNotTakenForWindows1252() {
        byte[] valid = "name\nZoë Ångström\n".getBytes(UTF_8);
        byte[] damaged = Arrays.copyOf(valid, valid.length + 1);
        damaged[valid.length] = (byte) 0xE9;
        assertThatIOException().isThrownBy(() -> read(damaged)).withMessageContaining("line 3 is not valid UTF-8");
    }

    @Test
    void whatIsNotATableIsRefused() {
        assertRefused("\n\n", "the file is empty");
        assertThatIOException()
                .isThrownBy(() -> read("PK\3\4".getBytes(ISO_8859_1)))
                .withMessageContaining("workbook");
    }

    @Test
    void limitsAreStated() throws IOException {
        assertThat(read("a\n".repeat(Csv.MAX_ROWS + 1))).hasSize(Csv.MAX_ROWS + 1);
        assertRefused("a\n".repeat(Csv.MAX_ROWS + 2), "line 100002 is over the limit of 100,000 rows");
        assertRefused(",".repeat(Csv.MAX_COLUMNS), "line 1 is over the limit of 16,384 columns");
        assertRefused("a\n" + "x".repeat(Csv.MAX_ROW_CHARACTERS + 1), "line 2 is over the limit of 1,000,000");
        assertRefused("x".repeat(Csv.MAX_FILE_BYTES + 1), "32 MiB");
    }

    private static void assertRefused(String text, String reason) {
        assertThatIOException().isThrownBy(() -> read(text)).withMessageContaining(reason);
    }

    private static List<List<String>> read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    private static List<List<String>> read(byte[] bytes) throws IOException {
        return Csv.read(new ByteArrayInputStream(bytes)).table().rows();
    }
}
