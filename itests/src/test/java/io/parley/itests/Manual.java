package io.parley.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The code in the README and the manual. */
public final class Manual {
    private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```");

    private Manual() {}

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
            return Stream.concat(
                            Stream.of(Path.of("../README.md")),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    static List<String> javaIn(Path page) throws IOException {
        return BLOCK.matcher(Files.readString(page))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** The README's bean, with the imports that it leaves out. */
    public static String bean() throws IOException {
        return "package shop; import jakarta.ejb.*; import jakarta.inject.*; import jakarta.jms.*;\n"
                + javaIn(Path.of("../README.md")).get(0);
    }

    /** Its definitions. */
    public static String definitions() throws IOException {
        return Files.readString(Path.of("../README.md"))
                .split("```sql\n", -1)[1]
                .split("```", -1)[0];
    }

    public static void compile(Path source, String classPath, Path classes) {
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        null,
                        errors,
                        "-proc:none",
                        "--release",
                        "17",
                        "-cp",
                        classPath,
                        "-d",
                        classes.toString(),
                        source.toString());
        assertThat(status).as(errors.toString(UTF_8)).isZero();
    }
}
