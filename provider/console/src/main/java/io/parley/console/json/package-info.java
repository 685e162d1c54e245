/**
 * The JSON of the console and the command line, on Gson. It uses nothing else of Parley's.
 */
@NullMarked
package io.parley.console.json;

import org.jspecify.annotations.NullMarked;
