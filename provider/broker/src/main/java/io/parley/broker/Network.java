package io.parley.broker;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Check;
import io.parley.engine.Check.Verdict;
import io.parley.engine.catalog.Address;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.codec.FormatException;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Content;
import io.parley.engine.port.Errors;
import io.parley.wire.Credentials;
import io.parley.wire.Link;
import io.parley.wire.Transport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins the engine to the wire: bodies are read, and arrivals validated, outside the writer's turn. */
final class Network implements Transport.Listener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Network.class);

    private final Writer writer;
    private final Reading reading;
    private final Validator validator;
    private final Map<Long, Link> links = new ConcurrentHashMap<>();
    private final Transport transport;

    Network(Credentials credentials, Writer writer, Reading reading, Validator validator) {
        this.writer = writer;
        this.reading = reading;
        this.validator = validator;
        this.transport = Transport.start(credentials, this);
    }

    void listen(Address address) {
        try {
            LOG.info(
                    "Parley accepts links from other instances on {}.",
                    transport.listen(address.host(), address.port()));
        } catch (IOException e) {
            throw new BrokerException(Errors.PORT_IN_USE, String.valueOf(e.getMessage()), e);
        }
    }

    void dial(String text) {
        Address address = requireNonNull(Address.parse(text));
        transport.dial(address.host(), address.port(), text);
    }

    void hangUp(long id) {
        Link link = links.get(id);
        if (link != null) {
            link.close("it was idle");
        }
    }

    void transmit(long id, Frame frame, List<Long> pieces) {
        Link link = links.get(id);
        if (link != null) {
            link.send(() -> encode(frame, pieces));
        }
    }

    @Override
    public void up(Link link) {
        links.put(link.id(), link);
        writer.run(false, (engine, nowMillis) -> engine.linkUp(nowMillis, link.id(), link.tag()));
    }

    @Override
    public void received(Link link, byte[] bytes) {
        Packet packet;
        Content content;
        try {
            packet = Packet.decode(bytes);
            content = Content.decode(packet.content());
        } catch (FormatException e) {
            LOG.warn("The link to {} is closed, because {}.", link.peer(), e.getMessage());
            link.close("it sent what this release cannot read: " + e.getMessage());
            return;
        }
        Check check = packet.frame() instanceof Frame.Transfer transfer
                        && !transfer.type().equals(BuiltIns.DEFAULT)
                ? writer.check(engine -> engine.checkFor(transfer))
                : null;
        Verdict verdict = check == null ? null : validator.validate(check, content);
        writer.run(
                packet.content().length > 0,
                (engine, nowMillis) -> engine.received(nowMillis, link.id(), packet, verdict));
    }

    @Override
    public void down(Link link, String reason) {
        links.remove(link.id());
        writer.run(false, (engine, nowMillis) -> engine.linkDown(nowMillis, link.id(), reason));
    }

    @Override
    public void dialFailed(String address, String reason) {
        writer.run(false, (engine, nowMillis) -> engine.dialFailed(nowMillis, address, reason));
    }

    @Override
    public void close() {
        transport.close();
    }

    private byte @Nullable [] encode(Frame frame, List<Long> pieces) {
        try {
            return new Packet(frame, reading.whole(pieces)).encode();
        } catch (BrokerException e) {
            if (e.number() != Errors.MESSAGE_GONE) {
                LOG.error("A message cannot be read for transmission, so its dialog waits: {}", e.getMessage());
            }
            return null;
        }
    }
}
