package io.parley.jms.message;

import io.parley.jms.client.Client;
import io.parley.jms.message.Header.BodyType;
import io.parley.protocol.Content;
import io.parley.protocol.codec.ByteReader;
import io.parley.protocol.codec.Codec;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of each kind of message as stored bytes, and back. Other providers' messages are read through JMS. */
public final class MessageBodies {
    private static final Codec<Items> ITEMS = Codec.of(Items.class);
    private static final byte[] NO_BYTES = new byte[0];

    /** The body of a map or stream message. A stream's items have no names. */
    record Items(List<Header.Property> items) {}

    /** A body on its way out: text, bytes, a stream of bytes, or none. */
    record Body(
            BodyType type,
            @Nullable String text,
            byte @Nullable [] bytes,
            @Nullable Spool spool) {
        boolean isPresent() {
            return text != null || bytes != null || spool != null;
        }

        Content with(byte[] header) {
            return text == null
                    ? new Content(Content.Format.BYTES, header, bytes == null ? NO_BYTES : bytes)
                    : Content.ofText(header, text);
        }
    }

    private MessageBodies() {}

    /** The items in the body of a map or stream message. */
    public static List<Header.Property> itemsOf(byte[] body) {
        return ITEMS.read(new ByteReader(body)).items;
    }

    public static byte[] bodyOf(List<Header.Property> items) {
        return ITEMS.encode(new Items(items));
    }

    static Body of(Message message) throws JMSException {
        if (message instanceof TextMessage text) {
            return new Body(BodyType.TEXT, text.getText(), null, null);
        } else if (message instanceof BytesMessage bytes) {
            return new Body(
                    BodyType.BYTES, null, null, (bytes instanceof ParleyBytesMessage own ? own : copy(bytes)).spool());
        } else if (message instanceof ObjectMessage object) {
            return new Body(
                    BodyType.OBJECT,
                    null,
                    object instanceof ParleyObjectMessage own
                            ? own.serialised
                            : ParleyObjectMessage.serialise(object.getObject()),
                    null);
        }
        List<Header.Property> items = new ArrayList<>();
        if (message instanceof MapMessage map) {
            for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
                String name = (String) names.nextElement();
                items.add(Header.Property.of(name, map.getObject(name)));
            }
        } else if (message instanceof StreamMessage stream) {
            for (Object value : stream instanceof ParleyStreamMessage own ? own.values : valuesOf(stream)) {
                items.add(Header.Property.of("", value));
            }
        } else {
            return new Body(BodyType.NONE, null, null, null);
        }

        return new Body(message instanceof MapMessage ? BodyType.MAP : BodyType.STREAM, null, bodyOf(items), null);
    }

    /** @param rest gives the other pieces of a large body */
    static ParleyMessage read(
            Header header, Content first, Iterator<byte[]> rest, Client client, @Nullable MessageOwner session) {
        if (header.bodyType() == BodyType.BYTES) {
            Spool spool = new Spool(first.body());
            append(rest, spool);
            return new ParleyBytesMessage(session, spool);
        }
        Content content = first;
        if (rest.hasNext()) {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            whole.writeBytes(first.body());
            append(rest, whole);
            content = new Content(first.format(), first.header(), whole.toByteArray());
        }
        return switch (header.bodyType()) {
            case TEXT -> new ParleyTextMessage(session, header.hasBody() ? content.text() : null);
            case OBJECT -> new ParleyObjectMessage(session, client.classes(), header.hasBody() ? content.body() : null);
            case MAP -> {
                ParleyMapMessage map = new ParleyMapMessage(session);
                itemsOf(content.body()).forEach(item -> map.values.put(item.name(), item.value()));
                yield map;
            }
            case STREAM -> {
                ParleyStreamMessage stream = new ParleyStreamMessage(session);
                itemsOf(content.body()).forEach(item -> stream.values.add(item.value()));
                yield stream;
            }
            default -> new ParleyMessage(session);
        };
    }

    private static void append(Iterator<byte[]> pieces, OutputStream out) {
        try {
            while (pieces.hasNext()) {
                out.write(pieces.next());
            }
        } catch (IOException e) {
            throw ParleyBytesMessage.spoolFailure(e);
        }
    }

    private static ParleyBytesMessage copy(BytesMessage foreign) throws JMSException {
        ParleyBytesMessage own = new ParleyBytesMessage(null);
        foreign.reset();
        byte[] buffer = new byte[8192];
        for (int count = foreign.readBytes(buffer); count > 0; count = foreign.readBytes(buffer)) {
            own.writeBytes(buffer, 0, count);
        }
        foreign.reset();
        return own;
    }

    private static List<@Nullable Object> valuesOf(StreamMessage foreign) throws JMSException {
        List<@Nullable Object> values = new ArrayList<>();
        foreign.reset();
        try {
            while (true) {
                values.add(foreign.readObject());
            }
        } catch (MessageEOFException end) {
            foreign.reset();
            return values;
        }
    }
}
