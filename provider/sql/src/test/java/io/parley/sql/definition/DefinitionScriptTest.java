package io.parley.sql.definition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.PoisonAction;
import io.parley.protocol.catalog.PoisonHandling;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Limits;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionScriptTest {
    private static final String CLEAN = """
            -- Orders, don't lose them
            CREATE MESSAGE TYPE [//café/Order] VALIDATION = WELL_FORMED_XML;
            CREATE CONTRACT Ordering ([//café/Order] SENT BY INITIATOR);
            CREATE QUEUE Orders WITH RETENTION = ON, POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 3);
            CREATE SERVICE Shop ON QUEUE dbo.Orders (Ordering);
            CREATE ROUTE Away WITH SERVICE_NAME = 'Far', ADDRESS = 'TCP://Far.example:4023';
            """;

    private static List<io.parley.protocol.catalog.Statement> deployed(byte[] file) {
        return DefinitionScript.parseDeployed("parley.sql", file, "parley", Map.of("peer", "it's")::get, String::concat)
                .stream()
                .map(Step::statement)
                .toList();
    }

    private static List<Definition> definitions(String text) {
        return deployed(text.getBytes(UTF_8)).stream()
                .map(each -> ((io.parley.protocol.catalog.Statement.Deploy) each).definition())
                .toList();
    }

    @Test
    void readsEachDefinition() {
        assertThat(definitions(CLEAN))
                .containsExactly(
                        new Definition.MessageType("//café/Order", Definition.Validation.WELL_FORMED_XML, null),
                        new Definition.Contract(
                                "Ordering", List.of(new Definition.Usage("//café/Order", Definition.SentBy.INITIATOR))),
                        new Definition.Queue("Orders", true, true, new PoisonHandling(PoisonAction.PARK, 3, 500)),
                        new Definition.Service("Shop", "Orders", List.of("Ordering")),
                        new Definition.Route("Away", "Far", null, 0, 0, "TCP://far.example:4023"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252"})
    void anyCommonEncodingGivesTheSameResult(String name) {
        Charset charset = Charset.forName(name);
        assertThat(deployed(CLEAN.getBytes(charset))).isEqualTo(deployed(CLEAN.getBytes(UTF_8)));
        if (name.startsWith("UTF")) {
            assertThat(deployed(('\uFEFF' + CLEAN).getBytes(charset))).isEqualTo(deployed(CLEAN.getBytes(UTF_8)));
        }
    }

    @Test
    void layoutAndTheCaseOfKeywordsDoNotMatter() {
        assertThat(Stream.of(
                        CLEAN.replace("\n", "\r\n"),
                        CLEAN.replace("\n", "\r"),
                        CLEAN.replace(";", ""),
                        CLEAN.replace(";", "\nGO"),
                        CLEAN.replace(' ', '\u00a0'),
                        CLEAN.replace("CREATE", "/* a /* nested */ note */ create")
                                .replace("SENT BY INITIATOR", "Sent By initiator")))
                .allSatisfy(text -> assertThat(definitions(text)).isEqualTo(definitions(CLEAN)));
    }

    @Test
    void aVariableCannotCloseItsString() {
        assertThat(definitions("CREATE ROUTE r WITH SERVICE_NAME = '$(peer)', ADDRESS = 'LOCAL'"))
                .containsExactly(new Definition.Route("r", "it's", null, 0, 0, "LOCAL"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE QUEU Orders | 102 | column 8: Found 'QUEU' | Did you mean QUEUE?
            CREATE CONTRACT c (t SENT BY NOBODY) | 102 | column 30 | INITIATOR
            CREATE QUEUE [Orders | 102 | column 14 | never closed
            /* CREATE QUEUE Orders | 102 | column 1 | never closed
            CREATE ROUTE r WITH ADDRESS = 'far:4022' | 9744 | column 21 | TCP://host:port
            CREATE ROUTE r WITH ADDRESS = '$(unset)' | 102 | $(unset) | system property
            CREATE ROUTE r WITH SERVICE_NAME = 's' | 102 | Route 'r' | needs an ADDRESS
            CREATE BROKER PRIORITY p FOR CONVERSATION SET (PRIORITY_LEVEL = 11) | 33302 | PRIORITY_LEVEL | 1 to 10
            CREATE QUEUE First | 2714 | queue 'First' twice | Remove one
            """)
    void aMalformedDefinitionNamesFileLineAndCause(String line, int number, String where, String advice) {
        BrokerException error =
                catchThrowableOfType(BrokerException.class, () -> definitions("CREATE QUEUE First\n" + line));
        assertThat(error.number()).isEqualTo(number);
        assertThat(error.getMessage()).startsWith("parley.sql, line 2, ").contains(where, advice);
    }

    @Test
    void aHugeFileIsRefusedUnread() {
        assertThatThrownBy(() -> deployed(new byte[Limits.SCRIPT_SIZE + 1]))
                .hasMessageContaining("the limit is 16777216");
    }

    @Test
    void damagedScriptsFailOnlyWithTheParsersOwnError() {
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 3000; round++) {
            StringBuilder text = new StringBuilder(CLEAN);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                text.replace(
                        at,
                        at + random.nextInt(8),
                        List.of("", "'", "[", "(", ")", ".", ",", "-1", "\0", " ON ")
                                .get(random.nextInt(10)));
            }
            Throwable failure = catchThrowable(() -> deployed(text.toString().getBytes(UTF_8)));
            if (failure != null) {
                assertThat(failure).as(text.toString()).isInstanceOf(BrokerException.class);
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(1500);
    }
}
