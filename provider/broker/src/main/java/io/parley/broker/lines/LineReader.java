package io.parley.broker.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import io.parley.jms.message.Spool;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads JSON Lines in UTF-8, a message at a time. */
public final class LineReader {
    /** Of a line, but for the pieces of a stored body, each of which counts alone. */
    private static final int MAX_BYTES = 64 << 20;

    private static final TypeAdapter<JsonElement> ELEMENTS = new Gson().getAdapter(JsonElement.class);
    private static final Pattern COLUMN = Pattern.compile("column (\\d+)");

    private final String origin;
    private final InputStream in;
    private final byte[] buffer = new byte[64 << 10];
    private int position;
    private int limit;
    private long number;
    private long heldBytes;
    private boolean blank;

    /** @param origin names the input in errors */
    public LineReader(String origin, InputStream in) {
        this.origin = origin;
        this.in = in;
    }

    /** The number of the line that was read last. */
    public long number() {
        return number;
    }

    /** The next message, or null at the end. Blank lines are passed over. */
    public @Nullable Line next() throws IOException {
        while (hasMore()) {
            number++;
            heldBytes = 0;
            blank = true;
            JsonReader json = new JsonReader(new InputStreamReader(new OneLine(), UTF_8.newDecoder()));
            json.setStrictness(Strictness.STRICT);
            try {
                return read(json);
            } catch (EOFException e) {
                if (!blank) {
                    throw fault("It ends inside its JSON. Each message is one object, on one line.", e);
                }
            } catch (CharacterCodingException e) {
                throw fault("It is not valid UTF-8. Save the file as UTF-8.", e);
            } catch (MalformedJsonException | IllegalStateException e) {
                Matcher column = COLUMN.matcher(String.valueOf(e.getMessage()));
                throw fault(
                        "It is not one JSON object" + (column.find() ? ": see column " + column.group(1) : "")
                                + ". Each message is one object, on one line, in UTF-8.",
                        e);
            } catch (BadLine | BrokerException e) {
                throw fault(String.valueOf(e.getMessage()), e);
            }
        }
        return null;
    }

    /** An error that names the line that was read last. */
    public BrokerException fault(String why, Throwable cause) {
        return new BrokerException(Errors.BAD_ARGUMENT, origin + ", line " + number + ": " + why, cause);
    }

    private Line read(JsonReader json) throws IOException {
        JsonObject fields = new JsonObject();
        Spool stored = null;
        json.beginObject();
        while (json.hasNext()) {
            String name = json.nextName();
            if (fields.has(name)) {
                throw new BadLine("It has '" + name + "' twice.", null);
            } else if (name.equals("stored")) {
                stored = new Spool(new byte[0]);
                fields.add(name, readStored(json, stored));
            } else {
                fields.add(name, ELEMENTS.read(json));
            }
        }
        json.endObject();
        if (json.peek() != JsonToken.END_DOCUMENT) {
            throw new BadLine("More follows its object. Put each message on a line of its own.", null);
        }
        return new LineParser(fields).parse(stored);
    }

    private JsonObject readStored(JsonReader json, Spool body) throws IOException {
        JsonObject form = new JsonObject();
        json.beginObject();
        while (json.hasNext()) {
            String name = json.nextName();
            if (name.equals("pieces")) {
                json.beginArray();
                while (json.hasNext()) {
                    body.write(LineParser.base64(name, json.nextString()));
                    heldBytes = 0;
                }
                json.endArray();
            } else {
                form.add(name, ELEMENTS.read(json));
            }
        }
        json.endObject();
        return form;
    }

    private boolean hasMore() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(0, in.read(buffer));
        }
        return position < limit;
    }

    /** The bytes up to the next line end. */
    private final class OneLine extends InputStream {
        private boolean ended;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = 0;
            while (!ended && count < length && hasMore()) {
                byte next = buffer[position++];
                ended = next == '\n';
                // Bytes above 127 are negative, so a byte order mark alone is blank too.
                blank &= next <= ' ';
                into[offset + count++] = next;
            }
            heldBytes += count;
            Limits.check("The line", heldBytes, MAX_BYTES, "bytes or more", Errors.LIMIT);
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
