package io.parley.sql;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTextTest {
    /** Detectors that go by statistics misread most of these. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "GO",
                "SELECT 'é'",
                "SELECT\u00a01",
                "PRINT N'Größe Ångström'",
                "SELECT '£5 – “x”'",
                "PRINT '„Gruß“'"
            })
    void aShortScriptIsReadInEachEncoding(String text) throws IOException {
        for (String encoding : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252")) {
            assertThat(ScriptText.decode("a.sql", text.getBytes(encoding)))
                    .as(encoding)
                    .isEqualTo(text);
        }
        for (String encoding : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
            assertThat(ScriptText.decode("a.sql", ('\uFEFF' + text).getBytes(encoding)))
                    .as(encoding)
                    .isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRINT 'Zoë Ångström'\n-- ?", "\uFEFFPRINT 1\n-- ?"})
    void aStrayByteInUtf8IsNamedByItsLine(String text) {
        byte[] file = text.getBytes(UTF_8);
        file[file.length - 1] = (byte) 0xE9;
        assertThatThrownBy(() -> ScriptText.decode("a.sql", file))
                .hasMessageContainingAll("a.sql, line 2", "not valid UTF-8", "save the file as UTF-8");
    }

    @Test
    void utf16ThatIsCutShortIsRefused() {
        byte[] file = "PRINT 12".getBytes(UTF_16);
        assertThatThrownBy(() -> ScriptText.decode("a.sql", Arrays.copyOf(file, file.length - 1)))
                .hasMessageContaining("not valid UTF-16");
    }
}
