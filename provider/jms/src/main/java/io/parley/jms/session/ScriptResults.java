package io.parley.jms.session;

import io.parley.api.Results;
import io.parley.protocol.Output;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A script's output, as the API gives it. */
public final class ScriptResults {
    private ScriptResults() {}

    public static Results of(List<Output> outputs) {
        List<Results.Table> tables = new ArrayList<>();
        List<String> printed = new ArrayList<>();
        List<Output.Column> columns = List.of();
        for (Output output : outputs) {
            if (output instanceof Output.Columns header) {
                columns = header.columns();
                tables.add(new Results.Table(
                        columns.stream().map(Output.Column::name).toList(), new ArrayList<>()));
            } else if (output instanceof Output.Values values) {
                List<@Nullable Object> row = new ArrayList<>();
                for (Output.Cell cell : values.cells()) {
                    row.add(
                            cell.text() == null
                                    ? cell.bytes()
                                    : valueOf(
                                            cell.text(), columns.get(row.size()).form()));
                }
                tables.get(tables.size() - 1).rows().add(row);
            } else if (output instanceof Output.Notice notice) {
                printed.add(notice.text());
            }
        }
        return new Results(tables, printed);
    }

    private static Object valueOf(String text, Output.Form form) {
        return switch (form) {
            case INTEGER -> Long.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case GUID -> UUID.fromString(text);
            default -> text;
        };
    }
}
