package io.parley.broker.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.jms.client.Client;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's walk-through as it is printed. */
class WalkThroughTest {
    @Test
    void givesWhatThePageShows(@TempDir Path directory) throws IOException {
        Map<String, String> variables = Map.of(
                "KEYS", directory.toString(), "PORT_A", "" + Loopback.freePort(), "PORT_B", "" + Loopback.freePort());
        List<MatchResult> blocks = Pattern.compile("(?s)```sql\n-- On ([AB])\n(.*?)```")
                .matcher(Files.readString(Path.of("../../docs/walk-through.md")))
                .results()
                .toList();
        assertThat(blocks).hasSize(8);

        try (Client a = Client.open(Client.urlOf(directory.resolve("a")));
                Client b = Client.open(Client.urlOf(directory.resolve("b")))) {
            for (MatchResult block : blocks) {
                String script = block.group(2);
                for (Map.Entry<String, String> variable : variables.entrySet()) {
                    script = script.replace("$(" + variable.getKey() + ")", variable.getValue());
                }
                Scripted session = new Scripted((block.group(1).equals("A") ? a : b).port());
                assertThat(session.runLast(script))
                        .as("%s%s", script, session.failures)
                        .isEqualTo(TranscriptTest.expectedOf(script));
            }
        }
    }
}
