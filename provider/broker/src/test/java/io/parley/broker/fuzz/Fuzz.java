package io.parley.broker.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.Backups;
import io.parley.broker.Fixtures;
import io.parley.broker.Sample;
import io.parley.engine.host.Caller;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.log.Batches;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.engine.simulation.Validations;
import io.parley.engine.simulation.World;
import io.parley.jms.ParleyQueue;
import io.parley.jms.message.Messages;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.link.Packet;
import io.parley.sql.definition.DefinitionScript;
import io.parley.sql.definition.Step;
import io.parley.store.ProgressListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Jazzer's targets; see {@code itests/fuzz}. Bad input may be refused, and anything else that it causes is a finding. */
public final class Fuzz {
    static final Map<String, Consumer<byte[]>> TARGETS = new TreeMap<>(Map.of(
            "clients",
            Fuzz::client,
            "links",
            Fuzz::link,
            "records",
            Batches::decode,
            "files",
            Fuzz::file,
            "statements",
            Fuzz::statements,
            "names",
            Fuzz::names));

    private static final List<Step> SHOP = Node.parse(Fixtures.SHOP, "parley");
    private static final List<Step> ROUTE =
            Node.parse("CREATE ROUTE r WITH SERVICE_NAME = 'Shop', ADDRESS = 'TCP://b'", "parley");
    private static final List<String> FILES = List.of("manifest", "snapshot", "bodies/1.bodies", "log/parley-1.log");
    private static Path scratch;

    private Fuzz() {}

    public static void fuzzerTestOneInput(byte[] input) {
        run(System.getProperty("target"), input);
    }

    /** Writes a target's first inputs to a directory. */
    public static void main(String[] arguments) throws IOException {
        for (byte[] seed : seeds(arguments[0])) {
            Files.write(Path.of(arguments[1], "seed" + Arrays.hashCode(seed)), seed);
        }
    }

    static void run(String target, byte[] input) {
        try {
            TARGETS.get(target).accept(input);
        } catch (FormatException | BrokerException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }

    static List<byte[]> seeds(String target) throws IOException {
        World world = pair();
        Node node = world.nodes.get("TCP://a:4022");
        Tx tx = node.begin();
        UUID handle = node.endpoints().get(0).handle();
        return switch (target) {
            case "links" -> world.history.stream().map(World.Flying::bytes).toList();
            case "clients" ->
                Stream.<Request<?>>of(
                                tx.sending(handle, "text"),
                                tx.sending(new Target.ToQueue("Q", "key", 4, true), "DEFAULT", "text"),
                                tx.receiving(Tx.queue("BuyerQueue"), 1, 0),
                                new Request.End(tx.id(), "parley", handle, null, false),
                                new Request.Commit(tx.id()))
                        .map(request -> ClientCodec.encode(new ClientFrame.Ask(1, request)))
                        .toList();
            case "records" -> List.of(Batches.chunks(node.engine.snapshot()).next());
            case "files" -> FILES.stream().map(Fuzz::seedOf).toList();
            case "statements" ->
                Stream.of(Files.readString(Path.of("../../docs/walk-through.md"))
                                .split("\n\n|```(sql)?"))
                        .map(text -> text.getBytes(UTF_8))
                        .toList();
            default ->
                Stream.of(
                                "service:Shop?from=Buyer&lifetime=9&broker=" + handle,
                                "dialog:" + handle,
                                "group:" + handle,
                                "a LIKE 'x%' AND n IN ('1')",
                                "TCP://[::1]:4022")
                        .map(text -> text.getBytes(UTF_8))
                        .toList();
        };
    }

    /** Two linked instances, with a dialog that has been answered, and one that has ended. */
    private static World pair() {
        World world = new World(1);
        Node a = world.node("a", EngineSettings.DEFAULTS);
        Node b = world.node("b", EngineSettings.DEFAULTS);
        a.run(tx -> {
            tx.define(SHOP, true);
            tx.define(ROUTE, true);
        });
        b.run(tx -> tx.define(SHOP, true));
        a.run(tx -> {
            tx.send(tx.dialog("Buyer", "Shop"), "order");
            tx.end(tx.send(tx.dialog("Buyer", "Shop"), "last"));
        });
        b.run(tx -> tx.send(tx.take(Tx.queue("ShopQueue"), 1).get(0).dialog().handle(), "reply"));
        return world;
    }

    private static void link(byte[] input) {
        Packet packet = Packet.decode(input);
        World world = pair();
        List<Node> nodes = List.copyOf(world.nodes.values());
        engine(() -> {
            world.inject(nodes.get(0), nodes.get(1), packet);
            world.inject(nodes.get(1), nodes.get(0), packet);
            world.pass(1000);
            nodes.forEach(Node::restart);
        });
    }

    private static void client(byte[] input) {
        if (ClientCodec.decode(input) instanceof ClientFrame.Ask ask) {
            if (ask.request() instanceof Request.Send send) {
                Messages.fieldsOf(send.content(), 0);
            }
            Node node = pair().nodes.get("TCP://a:4022");
            Tx tx = node.begin();
            node.caller = new Caller(1, null, 0);
            engine(() -> {
                node.start(ask.request());
                node.start(new Request.Commit(tx.id()));
                node.restart();
            });
        }
    }

    /** Nothing may come out of a turn, not even a refusal. */
    private static void engine(Runnable turns) {
        try {
            turns.run();
        } catch (FormatException | BrokerException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void statements(byte[] input) {
        DefinitionScript.parseDeployed("fuzz.sql", input, "parley", variable -> "value", String::concat);
    }

    private static void names(byte[] input) {
        String text = new String(input, UTF_8);
        Address.parse(text, 1);
        try {
            ParleyQueue.named(text).getQueueName();
        } finally {
            Validations.selector(text);
        }
    }

    /** The first byte picks the file of the sample directory that the rest replaces. */
    private static void file(byte[] input) {
        try {
            Path file = scratch().resolve(FILES.get(input.length == 0 ? 0 : input[0] & 3));
            byte[] before = Files.readAllBytes(file);
            Files.write(file, Arrays.copyOfRange(input, Math.min(1, input.length), input.length));
            try {
                new Backups(ProgressListener.NONE, finding -> {}).verify(scratch(), null);
            } finally {
                Files.write(file, before);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] seedOf(String name) {
        try {
            byte[] bytes = Files.readAllBytes(scratch().resolve(name));
            return ByteBuffer.allocate(1 + bytes.length)
                    .put((byte) FILES.indexOf(name))
                    .put(bytes)
                    .array();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Its files are cut short, for speed. */
    private static Path scratch() throws IOException {
        if (scratch == null) {
            scratch = Sample.unpack(1, Files.createTempDirectory(Path.of("target"), "fuzz"));
            Files.delete(scratch.resolve("log/parley-2.log"));
            for (String name : FILES) {
                try (FileChannel file = FileChannel.open(scratch.resolve(name), StandardOpenOption.WRITE)) {
                    file.truncate(20_000);
                }
            }
        }
        return scratch;
    }
}
