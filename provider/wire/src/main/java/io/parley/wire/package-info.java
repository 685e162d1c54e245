/**
 * Frames between instances, over mutual TLS. It carries bytes and knows nothing of dialogs. It touches no other part
 * of Parley.
 */
@NullMarked
package io.parley.wire;

import org.jspecify.annotations.NullMarked;
