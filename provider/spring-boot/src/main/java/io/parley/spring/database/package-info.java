/** Writes and probes the markers of joined commits in a Spring application's data sources. */
@NullMarked
package io.parley.spring.database;

import org.jspecify.annotations.NullMarked;
