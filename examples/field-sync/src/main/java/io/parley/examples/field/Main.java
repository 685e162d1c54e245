package io.parley.examples.field;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs a head office and three laptops, each with a data directory of its own, over TLS on loopback. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        run(Files.createTempDirectory(Path.of("examples/field-sync/target"), "run"), System.out::println);
    }

    static void run(Path directory, Consumer<String> out) throws IOException {
        try (Office office = new Office(directory.resolve("office"), freePort())) {
            List<Laptop> laptops = Stream.of("north", "south", "west")
                    .map(name -> new Laptop(directory.resolve(name), name, office))
                    .toList();
            laptops.forEach(office::enrol);
            for (int day = 1; day <= laptops.size(); day++) {
                office.publish("price list " + day);
                Laptop visitor = laptops.get(day - 1);
                out.accept("Day " + day + ": " + visitor.name + " dials in and gets " + visitor.sync(office));
            }
            out.accept("The office still holds " + office.backlog());
            laptops.forEach(laptop -> out.accept(laptop.name + " dials in and gets " + laptop.sync(office)));
            out.accept("The office still holds " + office.backlog());
        }
    }

    static String quote(Path file) {
        return "'" + file.toString().replace("'", "''") + "'";
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
