package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.Caller;
import io.parley.engine.host.EngineSettings;
import io.parley.protocol.EndpointView;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import io.parley.protocol.codec.Codec;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client can send any request with any values. The engine may refuse each, and must never fail. */
@Tag("slow")
class AnyRequestTest {
    private static final List<Class<?>> REQUESTS = Codec.membersOf(Request.class).stream()
            // It needs a database, so the instance answers it.
            .filter(type -> type != JoinRequest.OpenSource.class)
            .toList();

    private final List<Long> numbers = new ArrayList<>();
    private final List<UUID> ids = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final Set<Class<?>> succeeded = new HashSet<>();
    private Random random;

    @Test
    void noRequestStopsTheEngineOrOutlivesItsConnection() {
        SimulationTest.forEachSeed(40, this::run);
        if (Long.getLong("seed") == null) {
            assertThat(succeeded)
                    .as("kinds of request that got past their checks")
                    .hasSizeGreaterThan(REQUESTS.size() - 6);
        }
    }

    private void run(long seed) {
        World world = new World(seed);
        random = world.random;
        Stream.of(numbers, ids, names).forEach(List::clear);
        names.addAll(List.of("Q", "P", "S", "DEFAULT", "text = 'm'", "", "#", "ParleyClientQueue"));
        ids.add(new UUID(0, 0));
        numbers.add(0L);
        Node node = world.node("a", new EngineSettings(500, 500));
        node.execute(
                "CREATE QUEUE Q CREATE SERVICE S ON QUEUE Q ([DEFAULT]) CREATE LOGIN user WITH PASSWORD = 'p' GRANT SEND, RECEIVE TO user");
        List<Caller> callers = List.of(new Caller(1, null, 0), node.login(2, "user"));
        for (int step = 0; step < 4000; step++) {
            node.caller = callers.get(random.nextInt(5) / 4);
            Request<?> request = step % 25 == 0
                    ? new Request.Begin(0, false)
                    : (Request<?>) make(
                            random.nextInt(3) == 0
                                    ? any(List.of(Request.Send.class, Request.Receive.class))
                                    : any(REQUESTS),
                            "");
            node.submit(request, result -> {
                succeeded.add(request.getClass());
                learn(result);
            });
            world.pass(random.nextInt(40) == 0 ? 700 : 0);
        }
        for (Caller caller : callers) {
            node.caller = caller;
            node.call(new Request.Disconnect());
        }
        node.caller = Caller.LOCAL;
        assertThat(node.totals().transactions())
                .isEqualTo(node.call(new OperatorRequest.ListInDoubt()).stream()
                        .filter(each -> each.committed() == null)
                        .count());
        node.restart();
    }

    private void learn(Object result) {
        if (result instanceof Long number) {
            numbers.add(number);
        } else if (result instanceof String name) {
            names.add(name);
        } else if (result instanceof EndpointView dialog) {
            ids.addAll(List.of(dialog.group(), dialog.handle()));
        } else if (result instanceof Request.Received got && got.group() != null) {
            ids.add(got.group());
            got.messages().forEach(message -> ids.add(message.subqueue()));
            if (got.lease() != 0) {
                numbers.add(got.lease());
            }
        }
    }

    private Object make(java.lang.reflect.Type generic, String field) {
        if (generic instanceof ParameterizedType list) {
            return Stream.generate(() -> make(list.getActualTypeArguments()[0], field))
                    .limit(
                            field.equals("rest")
                                    ? random.nextInt(9) / 8
                                    : (random.nextInt(9) + 7) / 8 + random.nextInt(9) / 8)
                    .toList();
        }
        Class<?> type = (Class<?>) generic;
        boolean odd = random.nextInt(12) == 0;
        if (type == long.class || type == Long.class) {
            return odd
                    ? any(List.of(Long.MIN_VALUE, -1L, Long.MAX_VALUE))
                    : field.endsWith("Millis") ? any(List.of(0L, 0L, 600L)) : field.equals("id") ? 0L : recent(numbers);
        } else if (type == int.class) {
            return odd ? any(List.of(Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE)) : 1 + random.nextInt(2);
        } else if (type == boolean.class) {
            return random.nextBoolean();
        } else if (type == String.class) {
            return odd
                    ? any(names)
                    : Map.of(
                                    "database",
                                    "parley",
                                    "from",
                                    "S",
                                    "to",
                                    "S",
                                    "service",
                                    "S",
                                    "contract",
                                    "DEFAULT",
                                    "type",
                                    "DEFAULT",
                                    "selector",
                                    "text = 'm'")
                            .getOrDefault(field, any(List.of("P", "Q")));
        } else if (type == UUID.class) {
            return odd || field.equals("claim") && random.nextBoolean() ? new UUID(1, random.nextInt(9)) : recent(ids);
        } else if (type == byte[].class) {
            return odd ? new byte[0] : Tx.content("m");
        } else if (type.isEnum()) {
            return any(List.of(type.getEnumConstants()));
        }
        return type.isRecord() ? construct(type) : construct(any(Codec.membersOf(type)));
    }

    private Object construct(Class<?> type) {
        RecordComponent[] fields = type.getRecordComponents();
        Object[] values = Stream.of(fields)
                .map(field -> field.getAnnotatedType().isAnnotationPresent(Nullable.class)
                                && random.nextInt(6) >= (field.getName().equals("queue") ? 5 : 1)
                        ? null
                        : make(field.getGenericType(), field.getName()))
                .toArray();
        try {
            return type.getConstructor(
                            Stream.of(fields).map(RecordComponent::getType).toArray(Class<?>[]::new))
                    .newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private <T> T recent(List<T> all) {
        return all.get(Math.max(0, all.size() - 1 - random.nextInt(4)));
    }

    private <T> T any(List<T> all) {
        return all.get(random.nextInt(all.size()));
    }
}
