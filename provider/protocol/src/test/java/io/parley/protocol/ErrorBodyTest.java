package io.parley.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ErrorBodyTest {
    @Test
    void aDescriptionHasOneSpelling() {
        assertThat(ErrorBody.escape("<&>\"'\r\n\té😀\u0085\0\ud800\uffff"))
                .isEqualTo("&lt;&amp;&gt;\"'&#13;\n\té😀\u0085\ufffd\ufffd\ufffd");
    }

    @Test
    void aDescriptionIsReadBackAsItWas() {
        ErrorBody error = new ErrorBody(-7, " <&amp;> ]]> \r\n\t😀\u0085\u2028 ");
        assertThat(ErrorBody.parse(String.valueOf(error.toContent().text()))).isEqualTo(error);
    }
}
