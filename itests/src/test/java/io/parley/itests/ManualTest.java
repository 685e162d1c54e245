package io.parley.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles and runs the manual's Java, and follows its links. {@code PackageIT} runs the README's bean. */
class ManualTest {
    private static final String DEFINITIONS = """
   CREATE MESSAGE TYPE [Order] CREATE MESSAGE TYPE Receipt CREATE MESSAGE TYPE [//tax/Return] CREATE MESSAGE TYPE [//tax/Assessment]
   CREATE CONTRACT Ordering ([Order] SENT BY INITIATOR, Receipt SENT BY TARGET)
   CREATE CONTRACT [//tax/Filing] ([//tax/Return] SENT BY INITIATOR, [//tax/Assessment] SENT BY TARGET)
   CREATE QUEUE Orders CREATE QUEUE Payer
   CREATE SERVICE Shop ON QUEUE Orders (Ordering, [DEFAULT])
   CREATE SERVICE [//tax/Office] ON QUEUE Orders ([//tax/Filing]) CREATE SERVICE [//tax/Payer] ON QUEUE Payer
   """;

    /** What a fragment takes for granted. Where a comment turns to the far side, that receives. */
    private static final String FRAGMENT = """
   import io.parley.api.*; import jakarta.jms.*; import java.time.Duration;
   public class Fragment {
       public static EmbeddedBroker broker;
       static ConnectionFactory factory; static JMSContext context; static Dialogs dialogs;
       static Message message, request, receipt, assessment; static String xml = "<x/>";
       static void arrive() { message = request = dialogs.from("Orders").top(1).receive().get(0).jms(); }
       static String advance(String state, Message any) { return state + "+"; }
       public static void main(String[] arguments) throws Exception {
           factory = broker.connectionFactory(); context = factory.createContext(); dialogs = Dialogs.of(context);
           receipt = assessment = context.createTextMessage(xml);
           context.createProducer().send(context.createQueue("service:Shop"), xml);
           arrive();
           try { %s } finally { Fragment.context.close(); }
       }
   }
   """;

    static Stream<String> blocks() throws IOException {
        List<String> blocks = new ArrayList<>();
        for (Path page : Manual.pages()) {
            blocks.addAll(Manual.javaIn(page));
        }
        return blocks.stream().filter(block -> !block.startsWith("@MessageDriven"));
    }

    @ParameterizedTest
    @MethodSource("blocks")
    void theCodeRuns(String block, @TempDir Path directory) throws Exception {
        String classPath = System.getProperty("java.class.path");
        if (block.startsWith("@")) {
            Path example = Path.of("../examples/spring-boot/src/main/java/io/parley/examples/spring");
            assertThat(Files.readString(example.resolve("Checkout.java"))
                            + Files.readString(example.resolve("Warehouse.java")))
                    .as("the example that ShopIT runs")
                    .containsIgnoringWhitespaces(block.split("\n\n"));
        } else if (block.contains("void main")) {
            Process run = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            classPath,
                            Files.writeString(directory.resolve("Hello.java"), block)
                                    .toString())
                    .directory(directory.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            assertThat(run.inputReader().lines()).containsExactly(block.replaceAll("(?s).*// prints (.*?)\n.*", "$1"));
            assertThat(run.waitFor()).isZero();
        } else {
            Manual.compile(
                    Files.writeString(
                            directory.resolve("Fragment.java"),
                            FRAGMENT.formatted(block.replaceAll("(?m)^// (At|In) the .*", "arrive();"))),
                    classPath,
                    directory);
            try (URLClassLoader loader =
                            new URLClassLoader(new URL[] {directory.toUri().toURL()});
                    EmbeddedBroker broker = EmbeddedBroker.inMemory()) {
                broker.execute(DEFINITIONS);
                loader.loadClass("Fragment").getField("broker").set(null, broker);
                loader.loadClass("Fragment").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
                assertThat(broker.execute("SELECT dead_letter_reason FROM ParleyDeadLetters")
                                .rows())
                        .isEmpty();
            }
        }
    }

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Manual.pages()) {
            for (MatchResult link : Pattern.compile("]\\((?!http)([\\w./-]*)(?:#([\\w-]+))?\\)")
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null
                                && Files.readAllLines(target).stream()
                                        .filter(line -> line.startsWith("#"))
                                        .noneMatch(line -> line.toLowerCase(Locale.ROOT)
                                                .replaceAll("[^\\w -]", "")
                                                .strip()
                                                .replace(' ', '-')
                                                .equals(link.group(2))))) {
                    broken.add(page + " " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }
}
