package io.parley.broker.options;

import io.parley.protocol.catalog.Address;
import io.parley.protocol.client.Locator;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * How a broker serves clients over the network.
 *
 * @param anonymous whether one that gives no name gets in, with full rights
 * @param timeoutMillis how long one may be silent before its transactions are rolled back
 */
public record ClientOptions(@Nullable Address listen, boolean anonymous, int timeoutMillis, int max) {
    private static final int DEFAULT_PORT = 4020;

    /** About twice what a connection's buffers can reach. */
    private static final long HEAP_PER_CLIENT = 4 << 20;

    static ClientOptions of(Locator options, boolean hasCertificate) {
        Address listen = BrokerOptions.address(options, "listen", DEFAULT_PORT);
        boolean anonymous = options.isOn("anonymous", false, Errors.BAD_ARGUMENT);
        if (listen != null && (anonymous || !hasCertificate) && !isLoopback(listen.host())) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    (anonymous ? "Anonymous clients have full rights" : "A broker in memory has no certificate for TLS")
                            + ", so it cannot listen on " + listen.host() + ". Listen on 127.0.0.1"
                            + (anonymous ? ", or create logins instead." : ", or use file:DIR."));
        }
        long timeoutMillis = Math.max(100, Math.min(options.millis("clientTimeout", 20_000), Integer.MAX_VALUE));
        int max = options.count("maxClients", (int)
                Math.max(64, Math.min(4096, Runtime.getRuntime().maxMemory() / HEAP_PER_CLIENT)));
        return new ClientOptions(listen, anonymous, (int) timeoutMillis, max);
    }

    private static boolean isLoopback(String host) {
        try {
            return InetAddress.getByName(host).isLoopbackAddress();
        } catch (UnknownHostException e) {
            return false;
        }
    }
}
