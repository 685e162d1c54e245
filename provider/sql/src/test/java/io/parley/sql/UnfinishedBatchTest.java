package io.parley.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnfinishedBatchTest {
    @ParameterizedTest
    @ValueSource(strings = {"BEGIN PRINT 1;", "PRINT 'a;", "SELECT [a;", "PRINT 1 /* a;"})
    void moreTextCouldMendThese(String text) {
        assertThat(Syntax.isUnfinished(new Execution.Part("test", 1, text))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRINT 1;", "PRINT );", "PRINT ) 'the end of the batch is never closed';"})
    void butNotTheseWhateverTheirErrorQuotes(String text) {
        assertThat(Syntax.isUnfinished(new Execution.Part("test", 1, text))).isFalse();
    }
}
