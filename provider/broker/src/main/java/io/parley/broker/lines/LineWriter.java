package io.parley.broker.lines;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonArray;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import io.parley.jms.message.Header;
import io.parley.jms.message.MessageBodies;
import io.parley.protocol.Content;
import io.parley.protocol.Delivery;
import io.parley.protocol.EndpointView;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.catalog.BuiltIns;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a message as a line of JSON. A large body goes out piece by piece, so it is never in memory whole. */
public final class LineWriter {
    /** A body of more pieces than this is written as it is stored. */
    private static final int WHOLE_PIECES = 16;

    private static final int PREVIEW_BYTES = 64 << 10;

    /** JSON allows these as they are, but a terminal obeys the controls, and UTF-8 cannot hold half a pair. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    private final LongFunction<byte @Nullable []> pieces;
    private final Parts out;

    /** Takes a line, in one part or several. */
    public interface Parts {
        void add(String part, boolean last);
    }

    /** @param pieces gives null for one that has gone */
    public LineWriter(LongFunction<byte @Nullable []> pieces, Parts out) {
        this.pieces = pieces;
        this.out = out;
    }

    /** False, with nothing written, if the message has gone. */
    public boolean write(OperatorRequest.Found found) {
        List<Long> ids = found.delivery().pieces();
        boolean whole = ids.size() <= WHOLE_PIECES;
        Content content = read(whole ? ids : ids.subList(0, 1));
        if (content == null) {
            return false;
        }
        Header header = Header.of(content);
        JsonObject line = describe(found, header);
        if (whole && addBody(line, header, content)) {
            out.add(textOf(line), true);
            return true;
        }
        String start = textOf(line);
        out.add(
                start.substring(0, start.length() - 1) + ",\"stored\":{\"kind\":\"" + kindOf(header, content)
                        + "\",\"encoding\":\"" + content.format() + "\",\"pieces\":[\"" + base64(content.body()) + "\"",
                false);
        for (long id : whole ? List.<Long>of() : ids.subList(1, ids.size())) {
            byte[] piece = pieces.apply(id);
            if (piece == null) {
                out.add("]},\"cut\":true}", true);
                return true;
            }
            out.add(",\"" + base64(piece) + "\"", false);
        }
        out.add("]}}", true);
        return true;
    }

    /** For a person to look at: the start of its body, also as bytes. No import takes such a line. */
    public boolean preview(OperatorRequest.Found found) {
        List<Long> ids = found.delivery().pieces();
        Content content = read(ids.subList(0, Math.min(2, ids.size())));
        if (content == null) {
            return false;
        }
        Header header = Header.of(content);
        JsonObject line = describe(found, header);
        boolean cut = ids.size() > 2 || content.body().length > PREVIEW_BYTES;
        byte[] start = Arrays.copyOf(content.body(), Math.min(content.body().length, PREVIEW_BYTES));
        if (cut) {
            line.addProperty("text", new Content(content.format(), content.header(), start).text());
        } else {
            addBody(line, header, content);
        }
        line.addProperty("kind", kindOf(header, content));
        line.addProperty("start", base64(start));
        line.addProperty("cut", cut);
        out.add(textOf(line), true);
        return true;
    }

    /** A few words of its body. */
    public static String glimpse(Content start, int maxChars) {
        Header header = Header.of(start);
        String text = new Content(
                        start.format(),
                        start.header(),
                        Arrays.copyOf(start.body(), Math.min(start.body().length, 4 * maxChars)))
                .text();
        if (text == null) {
            String kind = kindOf(header, start);
            return kind.equals("none") ? "" : "(" + kind + ")";
        }
        return text.length() > maxChars ? text.substring(0, maxChars - 1) + "…" : text;
    }

    private @Nullable Content read(List<Long> ids) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (long id : ids) {
            byte[] piece = pieces.apply(id);
            if (piece == null) {
                return null;
            }
            bytes.writeBytes(piece);
        }
        return Content.decode(bytes.toByteArray());
    }

    private static JsonObject describe(OperatorRequest.Found found, @Nullable Header header) {
        Delivery delivery = found.delivery();
        JsonObject line = new JsonObject();
        line.addProperty("message", delivery.queuingOrder());
        addTime(line, "arrived", delivery.enqueuedAtMillis());
        addText(line, "key", delivery.key());
        addText(line, "type", delivery.type().equals(BuiltIns.DEFAULT) ? null : delivery.type());
        addTime(line, "due", found.dueAtMillis());
        addTime(line, "expires", found.expiresAtMillis());
        EndpointView dialog = delivery.dialog();
        if (dialog != null) {
            boolean outbound = found.standing() == OperatorRequest.Standing.OUTBOUND;
            JsonObject terms = new JsonObject();
            terms.addProperty("handle", dialog.handle().toString());
            terms.addProperty("from", outbound ? dialog.service() : dialog.farService());
            terms.addProperty("to", outbound ? dialog.farService() : dialog.service());
            terms.addProperty("contract", dialog.contract());
            line.add("dialog", terms);
        }
        if (delivery.deadLetterReason() != null) {
            JsonObject letter = new JsonObject();
            letter.addProperty("reason", delivery.deadLetterReason());
            addText(letter, "destination", found.destination());
            line.add("deadLetter", letter);
        }
        if (header != null) {
            JsonObject headers = headersOf(header);
            JsonObject properties = objectOf(header.properties());
            // What stands twice would be edited in one place only.
            if (line.has("type") && line.get("type").equals(headers.get("JMSType"))) {
                headers.remove("JMSType");
            }
            if (line.has("key") && line.get("key").equals(properties.get(Delivery.KEY))) {
                properties.remove(Delivery.KEY);
            }
            line.add("headers", headers);
            line.add("properties", properties);
        }
        return line;
    }

    private static JsonObject headersOf(Header header) {
        JsonObject headers = new JsonObject();
        addText(headers, "JMSMessageID", header.messageId());
        addText(headers, "JMSCorrelationID", header.correlationId());
        addText(headers, "JMSType", header.type());
        addDestination(headers, "JMSDestination", header.destination(), header.toTopic());
        addDestination(headers, "JMSReplyTo", header.replyTo(), header.replyToTopic());
        headers.addProperty("JMSPriority", header.priority());
        headers.addProperty("JMSDeliveryMode", header.persistent() ? "PERSISTENT" : "NON_PERSISTENT");
        headers.addProperty("JMSTimestamp", header.timestampMillis());
        headers.addProperty("JMSDeliveryTime", header.deliveryTimeMillis());
        headers.addProperty("JMSExpiration", header.expirationMillis());
        return headers;
    }

    /** False if JSON's form would not give the same bytes back. */
    private static boolean addBody(JsonObject line, @Nullable Header header, Content content) {
        String kind = kindOf(header, content);
        if (header != null && !header.hasBody() && !kind.equals("none")) {
            line.add(kind, JsonNull.INSTANCE);
        } else if (kind.equals("text")) {
            String text = requireNonNull(content.text());
            line.addProperty("text", text);
            addText(
                    line,
                    "encoding",
                    content.format() == Content.Format.UTF_8
                            ? null
                            : content.format().name());
            if (!Arrays.equals(LineParser.encode(text, content.format()), content.body())) {
                line.remove("text");
                line.remove("encoding");
                return false;
            }
        } else if (kind.equals("map")) {
            line.add(kind, objectOf(MessageBodies.itemsOf(content.body())));
        } else if (kind.equals("stream")) {
            JsonArray items = new JsonArray();
            MessageBodies.itemsOf(content.body()).forEach(item -> items.add(TypedValues.write(item)));
            line.add(kind, items);
        } else if (!kind.equals("none")) {
            line.addProperty(kind, base64(content.body()));
        }
        return true;
    }

    private static String kindOf(@Nullable Header header, Content content) {
        return header != null
                ? header.bodyType().name().toLowerCase(Locale.ROOT)
                : content.format() != Content.Format.BYTES ? "text" : content.body().length > 0 ? "bytes" : "none";
    }

    private static JsonObject objectOf(List<Header.Property> values) {
        JsonObject object = new JsonObject();
        values.forEach(each -> object.add(each.name(), TypedValues.write(each)));
        return object;
    }

    private static void addDestination(JsonObject to, String name, @Nullable String destination, boolean topic) {
        if (destination != null) {
            JsonObject named = new JsonObject();
            named.addProperty(topic ? "topic" : "queue", destination);
            to.add(name, named);
        }
    }

    private static void addText(JsonObject to, String name, @Nullable String text) {
        if (text != null) {
            to.addProperty(name, text);
        }
    }

    private static void addTime(JsonObject to, String name, long millis) {
        addText(to, name, millis == 0 ? null : Instant.ofEpochMilli(millis).toString());
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static String textOf(JsonObject line) {
        return UNPRINTABLE
                .matcher(line.toString())
                .replaceAll(found ->
                        "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
    }
}
