package io.parley.broker.instance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.broker.lines.Line;
import io.parley.broker.lines.LineReader;
import io.parley.broker.lines.LineSender;
import io.parley.broker.lines.LineWriter;
import io.parley.jms.message.Header;
import io.parley.protocol.Content;
import io.parley.protocol.EndpointView;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.OperatorRequest.Found;
import io.parley.protocol.Output;
import io.parley.protocol.Output.Form;
import io.parley.protocol.Place;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Plural;
import io.parley.sql.run.MessageStatement;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Dates;
import io.parley.sql.value.Type;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs one of an operator's statements on messages, with the rights of its session, and gives its rows. */
final class MessageOperator {
    private static final int GLIMPSE_CHARS = 100;

    private final ScriptBackend backend;
    private final MessageStatement statement;
    private final MessageStatement.Runner runner;
    private final ChosenMessages chosen;
    private boolean begun;

    private record Field(String name, Form form, Function<Found, @Nullable Object> value) {}

    MessageOperator(
            Instance instance, ScriptBackend backend, MessageStatement statement, MessageStatement.Runner runner) {
        this.backend = backend;
        this.statement = statement;
        this.runner = runner;
        this.chosen = new ChosenMessages(instance, backend, statement, runner);
    }

    long run() {
        return switch (statement.verb()) {
            case LIST -> statement.preview() ? count() : list();
            case EXPORT -> export();
            case IMPORT -> importLines();
            default -> {
                MessageShifter shifter = new MessageShifter(backend, statement, runner, chosen);
                shifter.check();
                yield statement.preview() ? count() : summary("left", shifter.run(), shifter.done());
            }
        };
    }

    private long count() {
        AtomicLong last = new AtomicLong();
        long count = chosen.walk(
                statement.after(),
                statement.through(),
                sofar -> Plural.of(sofar, "message") + " counted so far.",
                page -> last.set(page.get(page.size() - 1).delivery().queuingOrder()));
        return summary("through", last.get(), count);
    }

    private long list() {
        List<Field> fields = fields();
        List<Output.Column> columns = fields.stream()
                .map(each -> new Output.Column(each.name, each.form))
                .toList();
        long count = chosen.walk(
                statement.after(),
                statement.through(),
                null,
                page -> page.forEach(found -> {
                    begin(columns);
                    row(fields.stream()
                            .<@Nullable Object>map(each -> each.value.apply(found))
                            .toList());
                }));
        begin(columns);
        return count;
    }

    private List<Field> fields() {
        List<Field> fields = new ArrayList<>(List.of(
                new Field("message", Form.INTEGER, found -> found.delivery().queuingOrder()),
                new Field("state", Form.TEXT, Found::standing),
                new Field(
                        "arrived",
                        Form.TIME,
                        found -> Casts.show(Dates.ofMillis(found.delivery().enqueuedAtMillis()), Type.DATETIME)),
                new Field("key", Form.TEXT, found -> found.delivery().key()),
                new Field("type", Form.TEXT, this::typeOf),
                new Field("dialog", Form.GUID, ofDialog(dialog -> Casts.show(dialog.handle(), Type.GUID))),
                new Field("deliveries", Form.INTEGER, found -> found.delivery().deliveries()),
                new Field("bytes", Form.INTEGER, Found::lengthBytes),
                new Field("body", Form.TEXT, found -> LineWriter.glimpse(startOf(found), GLIMPSE_CHARS))));
        if (statement.from().equals(Place.TRANSMISSION)) {
            fields.add(new Field("from_service", Form.TEXT, ofDialog(EndpointView::service)));
            fields.add(new Field("to_service", Form.TEXT, ofDialog(EndpointView::farService)));
            fields.add(new Field("reason", Form.TEXT, ofDialog(EndpointView::transmissionStatus)));
        } else if (statement.from().name().equalsIgnoreCase(BuiltIns.DEAD_LETTERS)) {
            fields.add(new Field("destination", Form.TEXT, Found::destination));
            fields.add(new Field("reason", Form.TEXT, found -> found.delivery().deadLetterReason()));
        }
        return fields;
    }

    private static Function<Found, @Nullable Object> ofDialog(Function<EndpointView, Object> getter) {
        return found -> found.delivery().dialog() == null
                ? null
                : getter.apply(found.delivery().dialog());
    }

    private String typeOf(Found found) {
        String type = found.delivery().type();
        Header header = type.equals(BuiltIns.DEFAULT) ? Header.of(startOf(found)) : null;
        return header == null ? type : requireNonNullElse(header.type(), type);
    }

    private Content startOf(Found found) {
        List<Long> pieces = found.delivery().pieces();
        byte[] head = pieces.isEmpty() ? null : backend.peek(pieces.get(0));
        return head == null ? Content.NONE : Content.decode(head);
    }

    private long export() {
        List<Output.Column> columns =
                List.of(new Output.Column("json", Form.TEXT), new Output.Column("ends_line", Form.INTEGER));
        LineWriter writer = new LineWriter(backend::peek, (part, last) -> {
            runner.pulse();
            begin(columns);
            row(List.of(part, last ? 1 : 0));
        });
        AtomicLong written = new AtomicLong();
        chosen.walk(
                statement.after(),
                statement.through(),
                null,
                page -> page.forEach(found -> written.addAndGet(
                        (statement.preview() ? writer.preview(found) : writer.write(found)) ? 1 : 0)));
        begin(columns);
        return written.get();
    }

    private long importLines() {
        Place to = requireNonNull(statement.to());
        LineSender sender = new LineSender(backend::submit, statement.database(), to);
        byte[] text = statement.lines().getBytes(UTF_8);
        try {
            long count = sender.check(new LineReader("The text", new ByteArrayInputStream(text)), runner::pulse);
            long sent = runner.within(transaction ->
                    send(sender, new LineReader("The text", new ByteArrayInputStream(text)), transaction));
            backend.call(new OperatorRequest.Audit(
                    statement.database(), "sent " + Plural.of(sent, "message") + " to " + to + " by IMPORT."));
            return summary("expired", count - sent, sent);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long send(LineSender sender, LineReader lines, long transaction) {
        long sent = 0;
        try {
            for (Line line = lines.next(); line != null; line = lines.next()) {
                sent += sender.send(line, transaction) ? 1 : 0;
                sender.await();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sent;
    }

    private long summary(String other, long value, long messages) {
        begin(List.of(new Output.Column("messages", Form.INTEGER), new Output.Column(other, Form.INTEGER)));
        row(List.of(messages, value));
        return messages;
    }

    private void begin(List<Output.Column> columns) {
        if (!begun) {
            begun = true;
            runner.say(new Output.Columns(columns));
        }
    }

    private void row(List<? extends @Nullable Object> values) {
        runner.say(new Output.Values(values.stream()
                .map(value -> new Output.Cell(value == null ? null : value.toString(), null))
                .toList()));
    }
}
