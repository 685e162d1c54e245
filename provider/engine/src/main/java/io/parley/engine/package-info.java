/**
 * The rules, as one state machine with no threads, clock, randomness or I/O of its own. This package wires the parts
 * together and runs each turn; no part may use it. From the bottom up, the parts are in log, host, table, state, turn,
 * access, capacity, group, link, dialog, transmission, queue, commit, transaction, definition, messaging, inspect,
 * recovery.
 */
@NullMarked
package io.parley.engine;

import org.jspecify.annotations.NullMarked;
