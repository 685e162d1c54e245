package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialog;
import io.parley.api.Dialogs;
import io.parley.broker.Site;
import io.parley.broker.TwoSites;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** XMT-10: each fault leaves the message safe and explained, and mending it is all that it takes. */
@Tag("slow")
class MendingTest extends TwoSites {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            no route | a | DROP ROUTE ToShop DROP SERVICE Shop | no route leads to it | CREATE {route}
            no service | b | DROP SERVICE Shop | Service 'Shop' does not exist | CREATE SERVICE Shop ON QUEUE ShopQueue ([DEFAULT]) GRANT SEND ON SERVICE::Shop TO public
            far queue off | b | ALTER QUEUE ShopQueue WITH STATUS = OFF | Queue 'ShopQueue' is disabled | ALTER QUEUE ShopQueue WITH STATUS = ON
            own broker disabled | a | ALTER DATABASE parley SET DISABLE_BROKER | SET ENABLE_BROKER | ALTER DATABASE parley SET ENABLE_BROKER
            far broker disabled | b | ALTER DATABASE parley SET DISABLE_BROKER | far instance does not take them yet: The broker of | ALTER DATABASE parley SET ENABLE_BROKER
            tse1 own endpoint stopped | a | ALTER ENDPOINT link STATE = STOPPED | This instance's endpoint is STOPPED | ALTER ENDPOINT link STATE = STARTED
            tse1 far endpoint stopped | b | ALTER ENDPOINT link STATE = STOPPED | has a started endpoint on that port | ALTER ENDPOINT link STATE = STARTED
            tse1 far endpoint disabled | b | ALTER ENDPOINT link STATE = DISABLED | its endpoint is disabled | ALTER ENDPOINT link STATE = STARTED
            tse3 unknown there | b | USE master DROP CERTIFICATE a | it does not know this instance's certificate 'own' | USE master CREATE CERTIFICATE a AUTHORIZATION a FROM FILE = '{a.cer}'
            tse3 unknown here | a | USE master DROP CERTIFICATE b | is unknown here | USE master CREATE CERTIFICATE b AUTHORIZATION b FROM FILE = '{b.cer}'
            tse3 public lets strangers in | b | USE master DROP CERTIFICATE a | it does not know | GRANT CONNECT ON ENDPOINT::link TO public
            tse3 no CONNECT | b | REVOKE CONNECT ON ENDPOINT::link FROM a | gives it no CONNECT permission | GRANT CONNECT ON ENDPOINT::link TO a
            login disabled | b | ALTER LOGIN a DISABLE | gives it no CONNECT permission | ALTER LOGIN a ENABLE
            """)
    void theStatusNamesTheFault(String fault, String side, String breaking, String status, String mending) {
        connect();
        Site site = side.equals("a") ? a : b;
        site.execute(breaking);
        a.order("first", "second");
        a.awaitStatus(status);

        site.execute(mending.replace("{route}", a.routeTo(b.port))
                .replace("{a.cer}", a.certificate().toString())
                .replace("{b.cer}", b.certificate().toString()));
        long mendedNanos = System.nanoTime();
        assertThat(b.orders(2)).containsExactly("first", "second");
        System.out.printf("Mended %s: %d ms%n", fault, (System.nanoTime() - mendedNanos) / 1_000_000);
    }

    @Test
    void tse3AnExpiredCertificateIsNamedAndItsSuccessorWorks() {
        connect();
        LocalDateTime expiry = LocalDateTime.now(ZoneOffset.UTC).withNano(0).plusSeconds(4);
        a.execute("USE master CREATE CERTIFICATE brief WITH SUBJECT = 'brief', EXPIRY_DATE = '"
                + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(expiry) + "'"
                + " ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE brief)");
        await().until(() -> LocalDateTime.now(ZoneOffset.UTC).isAfter(expiry));
        a.order("waiting");
        a.awaitStatus("certificate 'brief'", "expired");

        a.execute("ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE own)");
        assertThat(b.orders(1)).containsExactly("waiting");
    }

    @Test
    void xmt11AWrongContractComesBackAsAnError() {
        connect();
        b.execute("ALTER SERVICE Shop (DROP CONTRACT Ordering)");
        Dialog order = Dialogs.of(a.context)
                .begin("Buyer")
                .to("Shop")
                .contract("Ordering")
                .open();
        order.send("Order", "<order/>");
        assertThat(order.receive(Duration.ofSeconds(30))
                        .orElseThrow()
                        .failure()
                        .orElseThrow()
                        .code())
                .isEqualTo(-8408);
    }
}
