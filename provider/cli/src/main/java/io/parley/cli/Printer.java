package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.console.json.Json;
import io.parley.protocol.Output;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints a script's results and PRINTs to one stream, and its errors to another. */
final class Printer implements Consumer<Output> {
    /** A table's widths come from this much of it, and longer values just stick out. */
    private static final int MEASURED_CHARS = 1 << 20;

    private static final int MAX_PADDED = 200;
    private static final int TERMINAL_CELL = 120;

    enum Format {
        TABLE,
        CSV,
        JSON
    }

    private final Format format;
    private final PrintWriter out;
    private final PrintWriter errors;
    private final boolean cuts;
    private final List<List<String>> measured = new ArrayList<>();
    private List<Output.Column> columns = List.of();
    private int[] widths = {};
    private long measuredChars;
    private long rows;
    private boolean broken;

    /** @param cuts whether long values are cut, as they are only for a person at a terminal */
    Printer(Format format, PrintWriter out, PrintWriter errors, boolean cuts) {
        this.format = format;
        this.out = out;
        this.errors = errors;
        this.cuts = cuts;
    }

    @Override
    public void accept(Output output) {
        if (output instanceof Output.Values values) {
            row(values.cells());
            broken |= rows % 256 == 0 && out.checkError();
            return;
        }
        finish();
        if (output instanceof Output.Columns header) {
            begin(header.columns());
        } else if (output instanceof Output.Notice notice && notice.printed()) {
            out.println(
                    format == Format.JSON
                            ? Json.of(Map.of("print", notice.text()))
                            : cuts ? visible(notice.text(), true) : notice.text());
        } else if (output instanceof Output.Notice notice) {
            complain(notice.text());
        } else if (output instanceof Output.Failure failure) {
            complain("Error " + failure.number() + ": " + failure.message());
        }
        broken |= out.checkError();
    }

    /** Fails if some output was lost, as to a full disk or a closed pipe. */
    void requireWritten() {
        if (broken) {
            throw new BrokerException(
                    Errors.STORAGE,
                    "The output could not be written, so the script was stopped. Its open transaction was rolled back; statements that had committed stay so.");
        }
    }

    boolean isBroken() {
        return broken;
    }

    void complain(String text) {
        out.flush();
        errors.println(visible(text, true));
        errors.flush();
    }

    /** Users' text must not steer a terminal. */
    static String visible(String text, boolean keepsLines) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().forEach(point -> {
            if (!Character.isISOControl(point) || (keepsLines && (point == '\n' || point == '\t'))) {
                shown.appendCodePoint(point);
            } else {
                shown.append(
                        point == '\n'
                                ? "\\n"
                                : point == '\r'
                                        ? "\\r"
                                        : point == '\t'
                                                ? "\\t"
                                                : "\\x" + HexFormat.of().toHexDigits((byte) point));
            }
        });
        return shown.toString();
    }

    private void begin(List<Output.Column> header) {
        columns = header;
        rows = 0;
        widths = new int[0];
        measuredChars = 0;
        switch (format) {
            case TABLE ->
                measured.add(columns.stream()
                        .map(column -> visible(column.name(), false))
                        .toList());
            case CSV ->
                out.println(
                        columns.stream().map(column -> csv(column.name(), true)).collect(Collectors.joining(",")));
            case JSON -> out.print('[');
        }
    }

    private void row(List<Output.Cell> cells) {
        List<@Nullable String> texts = new ArrayList<>();
        cells.forEach(cell -> texts.add(
                cell.bytes() == null
                        ? cell.text()
                        : "0x" + HexFormat.of().withUpperCase().formatHex(cell.bytes())));
        switch (format) {
            case TABLE -> tabulate(texts.stream().map(this::cellOf).toList());
            case CSV ->
                out.println(IntStream.range(0, texts.size())
                        .mapToObj(i -> csv(texts.get(i), !isNumber(i)))
                        .collect(Collectors.joining(",")));
            case JSON -> out.print((rows == 0 ? "" : ",") + Json.of(objectOf(texts)));
        }
        rows++;
    }

    private void finish() {
        if (!columns.isEmpty() && format == Format.TABLE) {
            release();
            out.println(cuts ? "(" + rows + (rows == 1 ? " row)" : " rows)") + System.lineSeparator() : "");
        } else if (!columns.isEmpty() && format == Format.JSON) {
            out.println(']');
        }
        columns = List.of();
    }

    private String cellOf(@Nullable String value) {
        String text = value == null ? "NULL" : visible(value, false);
        return cuts && text.length() > TERMINAL_CELL ? text.substring(0, TERMINAL_CELL - 3) + "..." : text;
    }

    private void tabulate(List<String> row) {
        measured.add(row);
        measuredChars += row.stream().mapToLong(cell -> cell.length() + 32L).sum();
        if (measuredChars > MEASURED_CHARS) {
            release();
        }
    }

    private void release() {
        if (widths.length == 0) {
            widths = IntStream.range(0, columns.size())
                    .map(i -> Math.min(
                            MAX_PADDED,
                            measured.stream()
                                    .mapToInt(row -> Math.max(1, row.get(i).length()))
                                    .max()
                                    .orElse(1)))
                    .toArray();
            measured.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        }
        for (List<String> row : measured) {
            out.println(IntStream.range(0, row.size())
                    .mapToObj(i -> {
                        String padding =
                                " ".repeat(Math.max(0, widths[i] - row.get(i).length()));
                        return isNumber(i) ? padding + row.get(i) : row.get(i) + (i + 1 == row.size() ? "" : padding);
                    })
                    .collect(Collectors.joining("  ")));
        }
        measured.clear();
    }

    private boolean isNumber(int column) {
        return columns.get(column).form() == Output.Form.INTEGER
                || columns.get(column).form() == Output.Form.DECIMAL;
    }

    /** NULL is nothing, and empty text a pair of quotes. Text that a spreadsheet would run gets an apostrophe. */
    private static String csv(@Nullable String value, boolean isText) {
        if (value == null || !isText) {
            return requireNonNullElse(value, "");
        }
        String text = !value.isEmpty() && "=+-@\t\r".indexOf(value.charAt(0)) >= 0 ? "'" + value : value;
        return text.isEmpty() || text.chars().anyMatch(unit -> ",;\"\r\n".indexOf(unit) >= 0)
                ? '"' + text.replace("\"", "\"\"") + '"'
                : text;
    }

    private Map<String, @Nullable Object> objectOf(List<@Nullable String> texts) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < texts.size(); i++) {
            String name = columns.get(i).name();
            String text = texts.get(i);
            object.put(
                    name.isEmpty() || object.containsKey(name) ? (name.isEmpty() ? "column" : name) + (i + 1) : name,
                    text != null && isNumber(i) ? new BigDecimal(text) : text);
        }
        return object;
    }
}
