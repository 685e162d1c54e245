package io.parley.cli.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A server's own command line, run on a script. */
final class AdminTool {
    private static final long LIMIT_MINUTES = 10;
    private static final int SHOWN_LINES = 30;

    private AdminTool() {}

    static String quote(String value) {
        return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    static void show(List<String> script) {
        script.forEach(line -> System.out.println(line.replaceAll(
                "(?i)(password(?::add\\(value|:write-attribute\\(name=value,value)?=)(?!unused)(\"(?:[^\"\\\\]|\\\\.)*\"|.*)",
                "$1...")));
    }

    /** @param arguments for the JVM; the script's path is appended to the last */
    static void run(Path home, List<String> arguments, List<String> script) throws IOException, InterruptedException {
        // A temporary file is its owner's alone, and the script may hold a password.
        Path file = Files.createTempFile("parley-install", ".txt");
        Path log = Files.createTempFile("parley-install", ".log");
        try {
            Files.write(file, script);
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-Dfile.encoding=UTF-8"));
            command.addAll(arguments);
            command.add(command.remove(command.size() - 1) + file);
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
            builder.environment().put("JBOSS_HOME", home.toString());
            Process tool = builder.start();
            try {
                tool.getOutputStream().close();
                if (!tool.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES) || tool.exitValue() != 0) {
                    List<String> lines =
                            new String(Files.readAllBytes(log), UTF_8).lines().toList();
                    throw new IOException("the server's own tool failed.\n"
                            + String.join("\n", lines.subList(Math.max(0, lines.size() - SHOWN_LINES), lines.size())));
                }
            } finally {
                tool.destroy();
            }
        } finally {
            Files.delete(file);
            Files.delete(log);
        }
    }
}
