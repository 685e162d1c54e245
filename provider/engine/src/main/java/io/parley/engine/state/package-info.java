/**
 * The state in memory: groups, endpoints, queues, locks and transactions. It decides nothing. It may use {@code host},
 * {@code log} and {@code table}, and the module {@code protocol}.
 */
@NullMarked
package io.parley.engine.state;

import org.jspecify.annotations.NullMarked;
