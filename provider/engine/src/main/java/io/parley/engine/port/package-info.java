/** What a client asks of a broker and gets back, wherever that broker runs. */
@NullMarked
package io.parley.engine.port;

import org.jspecify.annotations.NullMarked;
