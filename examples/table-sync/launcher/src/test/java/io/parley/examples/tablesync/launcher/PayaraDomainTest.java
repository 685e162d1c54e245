package io.parley.examples.tablesync.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PayaraDomainTest {
    @Test
    void theCopyGetsAPoolWithItsUrlEscaped(@TempDir Path home) throws IOException {
        Path stock = home.resolve("glassfish/domains/domain1");
        Files.createDirectories(stock.resolve("autodeploy"));
        Files.writeString(
                Files.createDirectory(stock.resolve("config")).resolve("domain.xml"), "<resources></resources>");
        Path base = home.resolve("work/a");

        new PayaraDomain(home, base, 1, 2).setDefaultDatabase("a.Source", true, "jdbc:a?b&c=\"d\"");

        assertThat(base.resolve("autodeploy")).isEmptyDirectory();
        assertThat(base.resolve("config/domain.xml"))
                .hasContent("<resources><jdbc-connection-pool name=\"Default\" res-type=\"javax.sql.XADataSource\""
                        + " steady-pool-size=\"0\" max-pool-size=\"64\" datasource-classname=\"a.Source\">"
                        + "<property name=\"URL\" value=\"jdbc:a?b&amp;c=&quot;d&quot;\"/>"
                        + "<property name=\"user\" value=\"sa\"/><property name=\"password\" value=\"sa\"/>"
                        + "</jdbc-connection-pool></resources>");
    }
}
