package io.parley.console;

import io.parley.console.diagnose.Diagnosis;
import io.parley.console.diagnose.Finding;
import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Place;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.lang.reflect.RecordComponent;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the page asks. Each answer is made with the rights of the visitor's port. */
final class Api {
    private static final int MAX_ROWS = 1000;
    private static final int MAX_CELL = 64 << 10;
    private static final int MAX_SCRIPTS = 32;

    private final Visitors visitors;
    private final Sampler sampler;
    private final Map<String, ScriptRun> scripts = new ConcurrentHashMap<>();
    private final Semaphore running = new Semaphore(MAX_SCRIPTS);

    Api(Visitors visitors, Sampler sampler) {
        this.visitors = visitors;
        this.sampler = sampler;
    }

    @Nullable
    Object answer(String route, String token, String host, Map<String, String> form) {
        UnaryOperator<String> field = name -> form.getOrDefault(name, "");
        if (route.equals("login")) {
            return form.containsKey("key")
                    ? visitors.enter(field.apply("key"), host)
                    : visitors.enter(field.apply("user"), field.apply("password"), host);
        }
        if (route.equals("logout")) {
            visitors.leave(token);
            scripts.values().stream()
                    .filter(script -> script.token.equals(token))
                    .forEach(script -> script.cancel("You have logged out."));
            return null;
        }
        Port port = visitors.portOf(token);
        return switch (route) {
            case "status" -> {
                port.call(new Request.Use(BuiltIns.MASTER));
                yield port.generation();
            }
            case "message" ->
                message(port, field.apply("database"), field.apply("queue"), Long.parseLong(field.apply("message")));
            case "cancel" -> {
                scriptOf(token, field.apply("script")).cancel("You cancelled the script.");
                yield null;
            }
            case "health" -> plain(port.call(new Request.GetHealth()));
            case "history" -> {
                port.call(new Request.GetHealth());
                yield sampler.historyOf(field.apply("database"), field.apply("queue"));
            }
            case "findings" ->
                new Diagnosis(port, null)
                        .checkInstance(Diagnosis.PATIENCE).findings().stream()
                                .map(Finding::toJson)
                                .toList();
            case "events" -> {
                List<TraceEvent> events = port.call(new Request.Trace(Long.parseLong(field.apply("after")), true));
                yield plain(Stream.of(false, true)
                        .map(routine -> events.stream()
                                .filter(each -> each.routine() == routine)
                                .toList())
                        .flatMap(kind -> kind.stream().skip(Math.max(0, kind.size() - MAX_ROWS)))
                        .toList());
            }
            case "story" ->
                plain(Diagnosis.storiesOf(
                        port, Stream.of(field.apply("database")), UUID.fromString(field.apply("id"))));
            case "sql" ->
                begin(new ScriptRun(
                        token,
                        port,
                        Execution.alone(field.apply("database"), "The statement", field.apply("text"))
                                .goingOn()));
            case "more" -> next(scriptOf(token, field.apply("script")));
            default -> throw new BrokerException(Errors.BAD_ARGUMENT, "There is no route " + route + ".");
        };
    }

    /** One message as a line of JSON, or null if it has gone. With no queue, it is in the transmission queue. */
    private static @Nullable String message(Port port, String database, String queue, long number) {
        Place place = queue.isEmpty() ? Place.TRANSMISSION : Place.of(Place.Sort.QUEUE, queue);
        return Diagnosis.rows(
                        port,
                        database,
                        "EXPORT MESSAGES FROM " + place.written() + " WITH MESSAGE = " + number + ", PREVIEW = ON")
                .stream()
                .map(row -> row.get(0))
                .findFirst()
                .orElse(null);
    }

    private List<@Nullable Object> begin(ScriptRun script) {
        if (!running.tryAcquire()) {
            throw new BrokerException(
                    Errors.LIMIT, "The console is running " + MAX_SCRIPTS + " other scripts. Try again.");
        }
        scripts.put(script.id().toString(), script);
        Thread thread = new Thread(
                () -> {
                    try {
                        script.run();
                    } finally {
                        running.release();
                    }
                },
                "parley-console-script");
        thread.setDaemon(true);
        thread.start();
        return next(script);
    }

    private List<@Nullable Object> next(ScriptRun script) {
        List<@Nullable Object> outputs = script.next();
        if (outputs.isEmpty()
                || !(outputs.get(outputs.size() - 1) instanceof Map<?, ?> last && last.containsKey("more"))) {
            scripts.remove(script.id().toString());
        }
        return outputs;
    }

    private ScriptRun scriptOf(String token, String id) {
        ScriptRun script = scripts.get(id);
        if (script == null || !script.token.equals(token)) {
            throw new BrokerException(
                    Errors.CANCELLED,
                    "The script has ended, or was cancelled because this page did not ask for it in time.");
        }
        return script;
    }

    /** Cancels the scripts whose pages have gone. */
    void tend() {
        scripts.values().removeIf(ScriptRun::tend);
    }

    void close() {
        scripts.values().forEach(script -> script.cancel("The console is closing."));
    }

    /** Whether {@link #plain} leaves a part of it out. */
    static boolean isCut(Output output) {
        return output instanceof Output.Values row
                ? row.cells().stream()
                        .anyMatch(cell -> (cell.text() != null && cell.text().length() > MAX_CELL)
                                || (cell.bytes() != null && cell.bytes().length > MAX_CELL))
                : output instanceof Output.Notice notice && notice.text().length() > MAX_CELL;
    }

    /** Records as maps, and bytes in hex. */
    static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Record record) {
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            for (RecordComponent component : record.getClass().getRecordComponents()) {
                try {
                    map.put(component.getName(), plain(component.getAccessor().invoke(record)));
                } catch (ReflectiveOperationException e) {
                    throw new LinkageError("The port's records are public.", e);
                }
            }
            return map;
        } else if (value instanceof List<?> items) {
            return items.stream().<@Nullable Object>map(Api::plain).toList();
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().withUpperCase().formatHex(bytes, 0, Math.min(bytes.length, MAX_CELL))
                    + (bytes.length > MAX_CELL ? "…" : "");
        }
        return value instanceof TraceEvent.Kind kind
                ? kind.label
                : value instanceof String text && text.length() > MAX_CELL ? text.substring(0, MAX_CELL) + "…" : value;
    }
}
