package io.parley.console;

import io.parley.console.diagnose.Diagnosis;
import io.parley.console.diagnose.Finding;
import io.parley.engine.codec.Json;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Execution;
import io.parley.engine.port.Output;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.engine.port.TraceEvent;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the page asks. Each answer is made with the rights of the visitor's port. */
final class Api {
    private static final int MAX_ROWS = 1000;
    private static final int MAX_CELL = 64 << 10;
    private static final long MAX_CHARS = 8 << 20;
    private static final long SCRIPT_SECONDS = 60;

    private final Visitors visitors;
    private final Sampler sampler;
    private final ScheduledExecutorService timer;

    Api(Visitors visitors, Sampler sampler, ScheduledExecutorService timer) {
        this.visitors = visitors;
        this.sampler = sampler;
        this.timer = timer;
    }

    @Nullable
    Object answer(String route, String token, Map<String, String> form) {
        UnaryOperator<String> field = name -> form.getOrDefault(name, "");
        if (route.equals("login")) {
            return form.containsKey("key")
                    ? visitors.enter(field.apply("key"))
                    : visitors.enter(field.apply("user"), field.apply("password"));
        }
        Port port = visitors.portOf(token);
        return switch (route) {
            case "logout" -> {
                visitors.leave(token);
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
                List<TraceEvent> events = port.call(new Request.Trace(0, false));
                yield plain(events.subList(Math.max(0, events.size() - MAX_ROWS), events.size()));
            }
            case "story" -> plain(port.call(new Request.GetStory(UUID.fromString(field.apply("handle")))));
            case "sql" -> run(port, Execution.alone(field.apply("database"), "The statement", field.apply("text")));
            default -> throw new BrokerException(Errors.BAD_ARGUMENT, "There is no route " + route + ".");
        };
    }

    /** Past a limit the script is cancelled, so that a RECEIVE rolls back what the page would not show. */
    private List<@Nullable Object> run(Port port, Execution execution) {
        List<@Nullable Object> outputs = new ArrayList<>();
        AtomicLong chars = new AtomicLong();
        Future<?> timeout = timer.schedule(() -> port.cancel(execution.session()), SCRIPT_SECONDS, TimeUnit.SECONDS);
        try {
            port.execute(execution, output -> {
                if (output instanceof Output.Failure || (outputs.size() <= MAX_ROWS && chars.get() < MAX_CHARS)) {
                    Object shown = plain(output);
                    chars.addAndGet(Json.of(shown).length());
                    outputs.add(shown);
                } else {
                    port.cancel(execution.session());
                }
            });
        } finally {
            timeout.cancel(false);
        }
        return outputs;
    }

    /** Records as maps, and bytes in hex. */
    private static @Nullable Object plain(@Nullable Object value) {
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
            return HexFormat.of().withUpperCase().formatHex(bytes, 0, Math.min(bytes.length, MAX_CELL));
        }
        return value instanceof TraceEvent.Kind kind
                ? kind.label
                : value instanceof String text && text.length() > MAX_CELL ? text.substring(0, MAX_CELL) + "…" : value;
    }
}
