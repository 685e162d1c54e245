/**
 * The binary encoding of records, for the disk and the network. It uses nothing else of Parley.
 */
@NullMarked
package io.parley.protocol.codec;

import org.jspecify.annotations.NullMarked;
