package io.parley.examples.tablesync;

import java.util.List;

/** A row of A's table, as it travels to B. */
record TableRow(long number, List<String> cells) {}
