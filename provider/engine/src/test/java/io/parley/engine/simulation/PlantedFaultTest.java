package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the simulations can fail: each fault is planted in the engine's source, compiled, and must be caught. */
@Tag("slow")
class PlantedFaultTest {
    private static final Path SOURCES = Path.of("src/main/java/io/parley/engine");

    record Edit(String file, String right, String wrong) {}

    record Fault(String simulation, String promise, List<Edit> edits) {
        Fault(String simulation, String promise, String file, Map<String, String> edits) {
            this(
                    simulation,
                    promise,
                    edits.entrySet().stream()
                            .map(edit -> new Edit(file, edit.getKey(), edit.getValue()))
                            .toList());
        }
    }

    static Stream<Fault> faults() {
        // Without the engine's own check, which would come before the simulation's.
        List<Edit> sharedGroups = List.of(
                new Edit("state/Group", "owner == null ? queue.offers : owner.offers(queue)", "queue.offers"),
                new Edit("table/Invariant", "!holds", "false"));
        return Stream.of(
                new Fault(
                        "Network",
                        "delivered in order",
                        "commit/Committer",
                        Map.of("state.hasPlaces(sendOrder)", "false")),
                new Fault(
                        "Network",
                        "delivered in order",
                        "transmission/Intake",
                        Map.of("sequence == endpoint.progress.received()", "true")),
                new Fault("Network", "one holder per group", sharedGroups),
                new Fault(
                        "Network",
                        "delivered once",
                        List.of(
                                new Edit("transmission/Arrivals", "frame.sequence() < expected", "false"),
                                new Edit(
                                        "transmission/Intake",
                                        "sequence == endpoint.progress.received()",
                                        "sequence <= endpoint.progress.received()"))),
                new Fault(
                        "Network",
                        "delivered once",
                        "transmission/Arrivals",
                        Map.of("frame.stamp() < state.floors.getOrDefault(inbound.link().peer, 0L)", "false")),
                new Fault(
                        "Network",
                        "delivered",
                        "turn/RecordBuffer",
                        Map.of("after(state.stamp, output)", "output.run()")),
                new Fault(
                        "Joined",
                        "counted once",
                        "transaction/JoinedCommits",
                        Map.of("return !commit;", "return false;")),
                new Fault(
                        "Joined",
                        "counted once",
                        "transaction/JoinedCommits",
                        Map.of("point(), inDoubt)", "point(), List.of())")),
                new Fault(
                        "Joined",
                        "counted once",
                        "transaction/JoinedCommits",
                        Map.of("((Join.Xa) joined.join()).sources().isEmpty()", "true")),
                new Fault("Model", "one holder per group", sharedGroups),
                new Fault(
                        "Model",
                        "one holder per group",
                        "group/Locks",
                        Map.of("lock.owner == null || lock.owner == transaction.owner", "true")),
                new Fault(
                        "Model",
                        "delivered in order",
                        "state/Subqueue",
                        Map.of(
                                "RowKind.TIMER, RowKind.ERROR, RowKind.READY",
                                "RowKind.READY, RowKind.ERROR, RowKind.TIMER")));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void isCaught(Fault fault, @TempDir Path directory) throws Exception {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", directory.toString()));
        for (Edit edit : fault.edits) {
            Path original = SOURCES.resolve(edit.file + ".java");
            String source = Files.readString(original);
            assertThat(source).containsOnlyOnce(edit.right);
            arguments.add(
                    Files.writeString(directory.resolve(original.getFileName()), source.replace(edit.right, edit.wrong))
                            .toString());
        }
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new));
        assertThat(status).isZero();

        Method run = new FaultyLoader(directory)
                .loadClass("io.parley.engine.simulation." + fault.simulation + "Simulation")
                .getMethod("run", long.class);
        List<String> failures = new ArrayList<>();
        for (long seed = 1; seed <= 20 && failures.stream().noneMatch(each -> each.contains(fault.promise)); seed++) {
            try {
                run.invoke(null, seed);
            } catch (InvocationTargetException e) {
                failures.add(e.getCause().toString());
            }
        }
        assertThat(failures).anyMatch(each -> each.contains(fault.promise));
    }

    /** Loads Parley afresh, preferring the faulty classes. */
    private static final class FaultyLoader extends ClassLoader {
        private final Path faulty;

        FaultyLoader(Path faulty) {
            super(PlantedFaultTest.class.getClassLoader());
            this.faulty = faulty;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("io.parley.") || name.startsWith("io.parley.sql.BrokerSql")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            String path = name.replace('.', '/') + ".class";
            try (InputStream in = Files.exists(faulty.resolve(path))
                    ? Files.newInputStream(faulty.resolve(path))
                    : getResourceAsStream(path)) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
