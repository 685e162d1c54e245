/** The store's log on Apache Ratis, and its checkpoints as Raft snapshots. It stores bytes, and touches only the store. */
@NullMarked
package io.parley.cluster;

import org.jspecify.annotations.NullMarked;
