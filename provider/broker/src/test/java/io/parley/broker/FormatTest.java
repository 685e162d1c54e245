package io.parley.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.engine.client.ClientCodec;
import io.parley.engine.client.ClientFrame;
import io.parley.engine.codec.Codec;
import io.parley.engine.link.Packet;
import io.parley.engine.log.Change;
import io.parley.engine.port.Content;
import io.parley.engine.port.Execution;
import io.parley.engine.port.Request;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.InputStream;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.transaction.xa.XAResource;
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
                Class.forName("io.parley.jms.Header"),
                Class.forName("io.parley.jms.MessageBodies$Items"))) {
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

    /** The directory has a snapshot, body files and later log records. It was stopped with a branch in doubt. */
    @Test
    void aDirectoryOfFormat1OpensWhole(@TempDir Path directory) throws Exception {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/formats/directory-1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
        try (Served served = new Served(directory, "")) {
            JMSContext context = served.keep(Parley.connectionFactory(served.url("tcp"), "app", "example")
                    .createContext());
            assertThat(Fixtures.drain(context, "Plain"))
                    .containsExactly("in the snapshot", "x".repeat(300_000), "in the log");
            assertThat(Fixtures.drain(
                            context.createSharedDurableConsumer(context.createTopic("News"), "kept", "n > 0")))
                    .containsExactly("news");
            Message map = context.createConsumer(context.createQueue("Typed")).receiveNoWait();
            assertThat(map.getBody(Map.class)).isEqualTo(Map.of("price", 2.5, "letter", 'é'));
            assertThat(List.of(map.getJMSPriority(), map.getObjectProperty("n"), map.getJMSReplyTo()))
                    .containsExactly(7, 1L, context.createTopic("News"));

            DialogMessage order =
                    Dialogs.of(context).from("ShopQueue").receive().get(0);
            assertThat(List.of(order.type(), order.text(), order.group().state().orElseThrow()))
                    .containsExactly("Order", "<order/>", "half done");
            order.dialog().send("Receipt", "paid");
            assertThat(Fixtures.drain(context, "BuyerQueue")).containsExactly("paid");

            JMSContext owner = served.keep(((XAConnectionFactory) served.broker.connectionFactory()).createXAContext());
            XAResource resource = ((XAJMSContext) owner).getXAResource();
            resource.commit(resource.recover(XAResource.TMSTARTRSCAN)[0], false);
            assertThat(Fixtures.drain(context, "Plain")).containsExactly("in doubt");
        }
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
                                        member -> member.getAnnotation(io.parley.engine.codec.Tag.class)
                                                .value()))
                                .map(member -> member.getAnnotation(io.parley.engine.codec.Tag.class)
                                                .value() + " " + describe(member, layouts));
        String layout = parts.collect(Collectors.joining(", "));
        if (!layout.isEmpty()) {
            layouts.put(name, layout);
        }
        return name;
    }
}
