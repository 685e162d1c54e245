/** {@code parley install}: works out from a server's configuration what is missing, and adds only that. */
@NullMarked
package io.parley.cli.install;

import org.jspecify.annotations.NullMarked;
