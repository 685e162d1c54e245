package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads CSV as people and spreadsheets save it, and writes it in one form. Cells are never altered. */
public final class Csv {
    /** A table, and how its file turned out to be written. */
    public record Input(Table table, Charset encoding, char separator) {}

    /** What one separator makes of the text: the rows up to the first fault. */
    private record Reading(
            char separator,
            List<List<String>> rows,
            @Nullable String fault) {
        int width() {
            return rows.isEmpty() ? 0 : rows.get(0).size();
        }
    }

    static final int MAX_FILE_BYTES = 32 << 20;
    static final int MAX_ROWS = 100_000;
    static final int MAX_COLUMNS = 16_384;
    static final int MAX_ROW_CHARACTERS = 1_000_000;

    private static final Pattern EXCEL_SEPARATOR_LINE = Pattern.compile("sep=([,;\t|])(?=[\r\n])");

    private Csv() {}

    /** Reads a whole file. The exception says what is wrong with it, and on which line. */
    public static Input read(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        if (bytes.length > MAX_FILE_BYTES) {
            throw new IOException("the file is over the limit of " + (MAX_FILE_BYTES >> 20) + " MiB. Split it.");
        }
        TextDecoder.Text text = TextDecoder.decode(bytes);
        Reading reading = bestReading(text.content());
        if (reading.fault() != null) {
            throw new IOException(reading.fault());
        }
        if (reading.rows().isEmpty()) {
            throw new IOException("the file is empty. Its first line must name the columns.");
        }
        return new Input(new Table(reading.rows()), text.encoding(), reading.separator());
    }

    /** Writes with commas and LF, quoting where needed. */
    public static void write(Table table, Appendable out) throws IOException {
        CSVPrinter printer = new CSVPrinter(
                out, CSVFormat.RFC4180.builder().setRecordSeparator('\n').get());
        printer.printRecords(table.rows());
        printer.flush();
    }

    /** The separator is one that splits the header: the one that fits the most rows, then gives the most columns. */
    private static Reading bestReading(String text) throws IOException {
        Matcher declared = EXCEL_SEPARATOR_LINE.matcher(text);
        if (declared.lookingAt()) {
            return parse(text.substring(declared.end()), declared.group(1).charAt(0));
        }
        Comparator<Reading> fit = Comparator.comparing((Reading reading) -> reading.width() > 1)
                .thenComparing(reading -> reading.rows().size())
                .thenComparing(Reading::width);
        Reading best = parse(text, ',');
        for (char separator : new char[] {';', '\t', '|'}) {
            Reading other = parse(text, separator);
            if (other.width() > 1 && fit.compare(other, best) > 0) {
                best = other;
            }
        }
        return best;
    }

    private static Reading parse(String text, char separator) throws IOException {
        // Blank lines are skipped here, not by the parser, so that each row's first line is known.
        CSVFormat format = CSVFormat.RFC4180.builder().setDelimiter(separator).get();
        List<List<String>> rows = new ArrayList<>();
        long line = 1;
        try (CSVParser parser = CSVParser.parse(text, format)) {
            for (CSVRecord record : parser) {
                List<String> cells = List.of(record.values());
                if (!isBlankLine(record, text, rows)) {
                    String fault = faultIn(cells, rows);
                    if (fault != null) {
                        return new Reading(separator, rows, "line " + line + " " + fault);
                    }
                    rows.add(cells);
                }
                line = parser.getCurrentLineNumber() + 1;
            }
        } catch (UncheckedIOException e) {
            return new Reading(
                    separator,
                    rows,
                    "line " + line + " has a quoted cell that does not end properly."
                            + " Close the quote, and write a quote inside it as \"\".");
        }
        return new Reading(separator, rows, null);
    }

    /** In a table of one column, a line of spaces or {@code ""} is a row. */
    private static boolean isBlankLine(CSVRecord record, String text, List<List<String>> earlier) {
        if (record.size() > 1 || text.startsWith("\"", (int) record.getCharacterPosition())) {
            return false;
        }
        boolean oneColumn = !earlier.isEmpty() && earlier.get(0).size() == 1;
        return oneColumn ? record.get(0).isEmpty() : record.get(0).isBlank();
    }

    private static @Nullable String faultIn(List<String> cells, List<List<String>> earlier) {
        if (!earlier.isEmpty() && cells.size() != earlier.get(0).size()) {
            return "has " + cells.size() + (cells.size() == 1 ? " cell" : " cells") + ", but the header has "
                    + earlier.get(0).size() + ". Give every row one cell per column, quote cells that hold the"
                    + " separator, and remove any title above the header.";
        }
        if (earlier.size() > MAX_ROWS) {
            return overLimit(MAX_ROWS, "rows. Split the file.");
        }
        if (cells.size() > MAX_COLUMNS) {
            return overLimit(MAX_COLUMNS, "columns. Remove some.");
        }
        if (cells.stream().mapToLong(String::length).sum() > MAX_ROW_CHARACTERS) {
            return overLimit(MAX_ROW_CHARACTERS, "characters in a row. Shorten it.");
        }
        return null;
    }

    private static String overLimit(int limit, String what) {
        return String.format(Locale.ROOT, "is over the limit of %,d %s", limit, what);
    }
}
