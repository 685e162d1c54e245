package io.parley.itests.benchmark;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A JVM that holds one broker at a time. It outlives them, so that each round has a fresh directory and compiled code.
 * All have the same heap, and the benchmark's own flags and environment.
 */
final class BrokerJvm {
    private static final String HEAP = System.getProperty("brokerHeap", "1g");
    private static final Map<String, BrokerJvm> RUNNING = new HashMap<>();

    private final Process process;
    private final ObjectOutputStream orders;
    private final DataInputStream answers;
    private long compiledMillis;

    /** Runs in the other JVM, and returns once the broker is ready. */
    interface Starter extends Serializable {
        AutoCloseable start() throws Exception;
    }

    private BrokerJvm(String name) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-Xms" + HEAP, "-Xmx" + HEAP, "-cp", System.getProperty("java.class.path")));
        // These would reach the answers.
        command.addAll(List.of("-XX:+DisplayVMOutputToStderr", "-Xlog:all=off:stdout", "-Xlog:all=warning:stderr"));
        command.addAll(List.of(BrokerJvm.class.getName(), name));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        orders = new ObjectOutputStream(process.getOutputStream());
        answers = new DataInputStream(process.getInputStream());
    }

    /** Starts a broker in the JVM of this name, and returns what stops it. */
    static AutoCloseable start(String name, Starter starter) throws IOException {
        if (!RUNNING.containsKey(name)) {
            RUNNING.put(name, new BrokerJvm(name));
        }
        BrokerJvm jvm = RUNNING.get(name);
        jvm.replace(starter);
        return () -> jvm.replace(() -> () -> {});
    }

    /** The time that the compilers of these JVMs and the caller's have taken. */
    static long compiledMillis() {
        return ownCompiledMillis()
                + RUNNING.values().stream().mapToLong(jvm -> jvm.compiledMillis).sum();
    }

    static void endAll() throws IOException, InterruptedException {
        for (BrokerJvm jvm : RUNNING.values()) {
            jvm.orders.close();
            jvm.process.waitFor();
        }
        RUNNING.clear();
    }

    /** Ends with its input, and so with the benchmark. The argument is only for lists of processes. */
    public static void main(String[] arguments) {
        DataOutputStream answers = new DataOutputStream(new BufferedOutputStream(System.out));
        System.setOut(System.err);
        try (ObjectInputStream orders = new ObjectInputStream(System.in)) {
            AutoCloseable broker = () -> {};
            while (true) {
                Starter next = (Starter) orders.readObject();
                broker.close();
                System.gc();
                broker = next.start();
                answers.writeLong(ownCompiledMillis());
                answers.flush();
            }
        } catch (EOFException e) {
            System.exit(0);
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static long ownCompiledMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    private void replace(Starter starter) throws IOException {
        orders.writeObject(starter);
        orders.reset();
        orders.flush();
        compiledMillis = answers.readLong();
    }
}
