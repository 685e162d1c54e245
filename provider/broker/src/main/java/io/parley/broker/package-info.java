/** The running instance: the threads that join engine, store and wire. */
@NullMarked
package io.parley.broker;

import org.jspecify.annotations.NullMarked;
