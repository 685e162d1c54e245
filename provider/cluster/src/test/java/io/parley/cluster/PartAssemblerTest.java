package io.parley.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.store.Log;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartAssemblerTest {
    private final PartAssembler chain = new PartAssembler(new Log.Point(1, 10));

    private String accept(long index, long epoch, long previous, int offset, String text) {
        byte[] whole = chain.accept(
                index,
                BatchPart.decode(new BatchPart(
                                BatchPart.BATCH, epoch, previous, offset, 4, ByteBuffer.wrap(text.getBytes(UTF_8)))
                        .encode()));
        return whole == null ? null : new String(whole, UTF_8);
    }

    @Test
    void aBatchThatDoesNotChainIsRefused() {
        assertThat(accept(11, 1, 9, 0, "skip")).isNull();
        assertThat(accept(12, 2, 10, 0, "else")).isNull();
        assertThat(accept(13, 1, 10, 0, "next")).isEqualTo("next");
        assertThat(accept(14, 1, 10, 0, "next")).isNull();
        assertThat(chain.last()).isEqualTo(new Log.Point(1, 13));
    }

    @Test
    void aNewEpochDropsHalfABatchAndAllThatComesLate() {
        assertThat(accept(11, 1, 10, 0, "ha")).isNull();
        chain.accept(12, BatchPart.empty(BatchPart.START, 2));
        assertThat(accept(13, 1, 10, 2, "lf")).isNull();
        assertThat(accept(14, 2, 12, 0, "bo")).isNull();
        chain.accept(15, BatchPart.empty(BatchPart.PROBE, 2));
        assertThat(accept(16, 2, 12, 2, "th")).isEqualTo("both");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a=127.0.0.1|is not NAME=HOST:PORT",
                "a=127.0.0.1:1,a=127.0.0.1:2|repeats",
                "b=127.0.0.1:1|not among",
                "a=127.0.0.1:1,b=192.0.2.1:1|--cluster-key"
            })
    void aBadListOfNodesIsRefused(String list, String reason) {
        assertThatThrownBy(() -> new Membership("a", Membership.parse(list), false, null, null, null, null))
                .hasMessageContaining(reason);
    }
}
