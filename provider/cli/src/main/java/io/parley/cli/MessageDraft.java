package io.parley.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.broker.lines.Line;
import io.parley.broker.lines.LineReader;
import io.parley.broker.lines.LineSender;
import io.parley.console.json.Json;
import io.parley.protocol.Place;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The message that {@code parley messages send} is given. */
final class MessageDraft {
    @Option(names = "--text", paramLabel = "TEXT", description = "The body.")
    private @Nullable String text;

    @Option(
            names = "--from",
            paramLabel = "FILE",
            description = "Or a file with the body, in UTF-8. With neither, standard input is read.")
    private @Nullable Path file;

    @Option(names = "--bytes", description = "Send that as a BytesMessage, whatever it holds.")
    private boolean bytes;

    @Option(names = "--type", paramLabel = "NAME", description = "Its JMSType, which is its message type on a dialog.")
    private @Nullable String type;

    @Option(
            names = "--property",
            paramLabel = "NAME=TEXT",
            description = "A text property. For other types, and headers, use import.")
    private Map<String, String> properties = new LinkedHashMap<>();

    void send(Port port, String database, Place to, @Nullable String key) throws IOException {
        LineSender sender = new LineSender(port::submit, database, to);
        byte[] body = body();
        String json = Json.of(Json.object(
                "key",
                key,
                "type",
                type,
                "properties",
                properties,
                bytes ? "bytes" : "text",
                bytes ? Base64.getEncoder().encodeToString(body) : textOf(body)));
        Line line =
                requireNonNull(new LineReader("The message", new ByteArrayInputStream(json.getBytes(UTF_8))).next());
        long transaction = port.call(new Request.Begin(Request.NO_TRANSACTION, false));
        sender.send(line, transaction);
        sender.await();
        port.call(new Request.Commit(transaction));
    }

    private byte[] body() {
        if (text != null && file != null) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "Give either --text or --from.");
        } else if (text != null) {
            return text.getBytes(UTF_8);
        }
        try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
            byte[] body = in.readNBytes(Limits.VALUE_SIZE + 1);
            Limits.check("The body", body.length, Limits.VALUE_SIZE, "bytes or more", Errors.LIMIT);
            return body;
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "Cannot read " + requireNonNullElse(file, "the input") + ": " + e + ".", e);
        }
    }

    private static String textOf(byte[] body) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString().replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "The body is not valid UTF-8. Save it as that, or give --bytes.", e);
        }
    }
}
