/**
 * The data directory: the log, checkpoints and body files. It stores bytes and knows nothing of dialogs. It touches no
 * other part of Parley.
 */
@NullMarked
package io.parley.store;

import org.jspecify.annotations.NullMarked;
