/** Runs the example: two WildFly servers, a CSV file in and out, and a page. An application needs none of this. */
@NullMarked
package io.parley.examples.tablesync.launcher;

import org.jspecify.annotations.NullMarked;
