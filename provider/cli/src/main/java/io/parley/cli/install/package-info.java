/**
 * {@code parley install}: works out from a server's configuration what is missing, and adds only that. It touches a
 * server only through that server's own tool.
 */
@NullMarked
package io.parley.cli.install;

import org.jspecify.annotations.NullMarked;
