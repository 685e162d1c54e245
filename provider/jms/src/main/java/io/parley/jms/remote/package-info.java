/**
 * The port over TCP and TLS. It uses the JDK's sockets, so that a client needs no other library. It may touch the port
 * and the clients' protocol.
 */
@NullMarked
package io.parley.jms.remote;

import org.jspecify.annotations.NullMarked;
