package io.parley.itests.tablesync;

import java.nio.file.Path;

/** Where the built example is. */
final class Example {
    private static final Path DIRECTORY =
            Path.of(System.getProperty("tableSync.dir")).normalize();

    static final Path RUN = DIRECTORY.resolve("run");
    static final Path BUILD = DIRECTORY.resolve("launcher/target");

    private Example() {}
}
