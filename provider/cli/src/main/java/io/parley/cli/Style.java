package io.parley.cli;

/** How a report is printed. */
enum Style {
    TEXT,
    JSON
}
