package io.parley.sql.value;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class XmlValuesTest {
    @Test
    void textIsSpeltAsSqlServerSpellsIt() {
        String text = "<&>\"'\r\n\té😀";
        assertThat(XmlValues.escape(text, false)).isEqualTo("&lt;&amp;&gt;\"'&#x0D;\n\té😀");
        assertThat(XmlValues.escape(text, true)).isEqualTo("&lt;&amp;&gt;&quot;'&#x0D;&#x0A;&#x09;é😀");
    }
}
