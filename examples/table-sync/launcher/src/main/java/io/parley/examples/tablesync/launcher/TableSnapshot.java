package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the page shows: the newest rows of each server, cut to a size that a browser can redraw often. */
record TableSnapshot(List<String> header, int hiddenColumns, Side a, Side b) {
    /** The tally is null while the server does not answer. */
    record Side(ServerInstance.State state, AppClient.@Nullable Tally tally, List<Line> rows) {}

    record Line(long position, long number, List<String> cells, boolean confirmed) {}

    private interface Lines {
        List<Line> newest(AppClient app, AppClient.Tally tally) throws IOException, InterruptedException;
    }

    private static final int ROWS = 15;
    private static final int COLUMNS = 30;
    private static final int CELL_CHARACTERS = 200;

    static TableSnapshot of(Servers servers, List<String> header) throws InterruptedException {
        Side a = side(
                servers.a(),
                (app, tally) -> app.sent(firstShown(tally.sent()), ROWS).stream()
                        .map(row -> new Line(row.number(), row.number(), cut(row.cells()), row.receipt() != null))
                        .toList());
        Side b = side(
                servers.b(),
                (app, tally) -> app.arrived(firstShown(tally.arrived()), ROWS).stream()
                        .map(row -> new Line(row.arrival(), row.number(), cut(row.cells()), true))
                        .toList());
        return new TableSnapshot(cut(header), Math.max(0, header.size() - COLUMNS), a, b);
    }

    private static Side side(ServerInstance server, Lines lines) throws InterruptedException {
        if (server.state() != ServerInstance.State.RUNNING) {
            return new Side(server.state(), null, List.of());
        }
        try {
            AppClient.Tally tally = server.app().tally();
            return new Side(ServerInstance.State.RUNNING, tally, lines.newest(server.app(), tally));
        } catch (IOException goingDown) {
            return new Side(server.state(), null, List.of());
        }
    }

    private static long firstShown(long last) {
        return Math.max(1, last - ROWS + 1);
    }

    private static List<String> cut(List<String> cells) {
        return cells.stream()
                .limit(COLUMNS)
                .map(cell -> cell.codePointCount(0, cell.length()) <= CELL_CHARACTERS
                        ? cell
                        : cell.substring(0, cell.offsetByCodePoints(0, CELL_CHARACTERS)) + "…")
                .toList();
    }
}
