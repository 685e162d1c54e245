/** The joined commit's side in the application's database, over plain JDBC. It knows the broker only by its requests. */
@NullMarked
package io.parley.database;

import org.jspecify.annotations.NullMarked;
