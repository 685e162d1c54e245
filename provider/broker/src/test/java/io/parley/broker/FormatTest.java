package io.parley.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.log.Batches;
import io.parley.engine.log.Change;
import io.parley.protocol.Content;
import io.parley.protocol.Execution;
import io.parley.protocol.Request;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.codec.Codec;
import io.parley.protocol.link.Packet;
import io.parley.store.DamageHandler;
import io.parley.store.ProgressListener;
import io.parley.store.Survey;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stored and transmitted formats change only by addition, and what an earlier release stored still opens. */
class FormatTest {
    @Test
    void layoutsAreAsPinned() throws Exception {
        Map<String, String> layouts = new TreeMap<>();
        for (Class<?> root : List.of(
                Change.class,
                Packet.class,
                ClientFrame.class,
                ClientFrame.Outputs.class,
                Execution.class,
                Content.Format.class,
                Class.forName("io.parley.jms.message.Header"),
                Class.forName("io.parley.jms.message.MessageBodies$Items"))) {
            describe(root, layouts);
        }
        Codec.membersOf(Request.class)
                .forEach(request -> layouts.put(
                        request.getSimpleName() + " answers", describe(ClientCodec.resultOf(request), layouts)));
        String actual = layouts.entrySet().stream()
                .map(layout -> layout.getKey() + ": " + layout.getValue() + "\n")
                .collect(Collectors.joining());
        Path copy = Files.writeString(Path.of("target/layouts.txt"), actual);
        try (InputStream pinned = getClass().getResourceAsStream("/formats/layouts.txt")) {
            assertThat(actual)
                    .as("If you have only appended, copy %s over the pinned file", copy)
                    .isEqualTo(new String(pinned.readAllBytes(), UTF_8));
        }
    }

    @Test
    void aDirectoryOfFormat1OpensWhole(@TempDir Path directory) throws Exception {
        Sample.assertWhole(Sample.unpack(1, directory));
    }

    @Test
    void aDirectoryOfFormat2OpensWhole(@TempDir Path directory) throws Exception {
        Sample.assertJoined(Sample.unpack(2, directory));
        Sample.assertWhole(directory);
    }

    @Test
    void theLatestDirectoryHoldsEveryKindOfRecord(@TempDir Path directory) throws IOException {
        Set<Class<?>> kinds = new HashSet<>();
        try (Survey survey =
                new Survey(Sample.unpack(Change.FORMAT, directory), DamageHandler.REFUSE, ProgressListener.NONE)) {
            survey.records(chunk -> Batches.decode(chunk).forEach(change -> kinds.add(change.getClass())));
        }
        assertThat(kinds).containsAll(Codec.membersOf(Change.class));
    }

    private static String describe(java.lang.reflect.Type type, Map<String, String> layouts) {
        if (type instanceof ParameterizedType generic) {
            return generic.getRawType() == List.class
                    ? "List<" + describe(generic.getActualTypeArguments()[0], layouts) + ">"
                    : describe(generic.getRawType(), layouts);
        }
        Class<?> raw = (Class<?>) type;
        String name = raw.getName().startsWith("io.parley")
                ? raw.getName().substring(raw.getPackageName().length() + 1).replace('$', '.')
                : raw.getSimpleName();
        Stream<String> parts = raw.isEnum()
                ? Stream.of(raw.getEnumConstants()).map(Object::toString)
                : raw.isRecord()
                        ? Stream.of(raw.getRecordComponents())
                                .map(field -> describe(field.getGenericType(), layouts)
                                        + (field.getAnnotatedType().isAnnotationPresent(Nullable.class) ? "? " : " ")
                                        + field.getName())
                        : Codec.membersOf(raw).stream()
                                .sorted(Comparator.comparingInt(
                                        member -> member.getAnnotation(io.parley.protocol.codec.Tag.class)
                                                .value()))
                                .map(member -> member.getAnnotation(io.parley.protocol.codec.Tag.class)
                                                .value() + " " + describe(member, layouts));
        String layout = parts.collect(Collectors.joining(", "));
        if (!layout.isEmpty()) {
            layouts.put(name, layout);
        }
        return name;
    }
}
