package io.parley.examples.tablesync.launcher;

import java.util.List;

/** Rows of text. Row 0 is the header, and every row is as wide as the header. */
public record Table(List<List<String>> rows) {
    List<String> header() {
        return rows.get(0);
    }

    /** The number of the last row, which is also the count of data rows. */
    int lastRow() {
        return rows.size() - 1;
    }
}
