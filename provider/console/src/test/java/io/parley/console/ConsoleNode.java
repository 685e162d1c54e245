package io.parley.console;

import io.parley.api.EmbeddedBroker;
import io.parley.jms.client.Client;
import io.parley.protocol.Port;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Path;

/** A real instance with a free port for its endpoint. */
final class ConsoleNode implements AutoCloseable {
    final Path directory;
    final int endpoint = Loopback.freePort();
    final EmbeddedBroker broker;
    final Port port;

    ConsoleNode(Path directory) throws IOException {
        this.directory = directory;
        broker = EmbeddedBroker.open(directory);
        port = Client.open(Client.urlOf(directory)).port();
    }

    Object value(String query) {
        return broker.execute(query).rows().get(0).get(0);
    }

    ConsoleNode listen() {
        broker.execute(
                "USE master CREATE MASTER KEY CREATE CERTIFICATE Own WITH SUBJECT = 'Own' CREATE ENDPOINT Link STATE = STARTED AS TCP (LISTENER_PORT = "
                        + endpoint
                        + ", LISTENER_IP = (127.0.0.1)) FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE Own)");
        return this;
    }

    /** The public part of a database's certificate Own, as a literal. */
    String certificate(String database) {
        return (String) value("USE " + database + " SELECT CONVERT(varchar(max), CERTENCODED(CERT_ID('Own')), 1)");
    }

    void trust(ConsoleNode peer, String name) {
        broker.execute(
                "USE master CREATE CERTIFICATE %1$s FROM BINARY = %2$s CREATE LOGIN %1$s FROM CERTIFICATE %1$s GRANT CONNECT ON ENDPOINT::Link TO %1$s"
                        .formatted(name, peer.certificate("master")));
    }

    String address() {
        return "'TCP://127.0.0.1:" + endpoint + "'";
    }

    @Override
    public void close() {
        port.close();
        broker.close();
    }
}
