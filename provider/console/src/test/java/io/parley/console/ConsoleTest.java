package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import io.parley.protocol.Listing;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Finding what is stuck, and running scripts. */
class ConsoleTest extends InBrowser {
    @Test
    void anOperatorFindsAndMendsWhatIsStuckByKeyboard() {
        a.broker.execute("""
                CREATE QUEUE Invoices CREATE SERVICE Billing ON QUEUE Invoices ([DEFAULT])
                CREATE QUEUE Parcels CREATE SERVICE Shipping ON QUEUE Parcels ([DEFAULT]) ALTER QUEUE Parcels WITH STATUS = OFF
                CREATE QUEUE Payments WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1);
                SEND TO QUEUE Payments WITH KEY = 'account-7' ('bad') BEGIN TRAN; RECEIVE * FROM Payments ROLLBACK
                DECLARE @d uniqueidentifier, @i int = 0 BEGIN DIALOG @d FROM SERVICE Buyer TO SERVICE 'Billing' BEGIN TRAN
                WHILE @i < 1240 BEGIN SEND ON CONVERSATION @d ('invoice') SET @i += 1 END COMMIT""");
        assertFlows();
        b.broker.execute("ALTER ENDPOINT Link STATE = STOPPED");
        await().until(() ->
                a.port.call(new Request.GetHealth()).links().stream().noneMatch(Listing.LinkRow::up));
        a.broker.execute(ORDER);
        page.navigate(console.newLink());
        expect(".drawing a.bad").containsText(new String[] {"Shipping", "is down"});
        expect(".finding strong").containsText(new String[] {"queue-disabled", "group-parked"});
        shoot("overview");

        follow("Queues");
        expect("[aria-label='Failing groups']").containsText("account-7");
        shoot("queues");
        press("Enable");
        expect("main").not().containsText("disabled");
        press("Retry");
        expect("main").containsText("No group is failing.");
        a.broker.execute("BEGIN TRAN; RECEIVE * FROM Payments ROLLBACK");
        press("Skip");
        expect("dialog").containsText("Delete the failing message of key account-7 on Payments?");
        answer("Skip");
        expect("main").containsText("No group is failing.");
        assertThat(a.value("SELECT COUNT(*) FROM Payments")).isEqualTo(0L);

        follow("Invoices");
        expect("[aria-label=Messages] tbody tr").hasCount(25);
        String first = page.locator("[aria-label=Messages] td").first().textContent();
        press("Next");
        expect("[aria-label=Messages] td >> nth=0").not().hasText(first);
        press("Last");
        expect("[aria-label=Messages] .pager").containsText("1,226 to 1,240");
        a.broker.execute("PURGE MESSAGES FROM QUEUE Invoices WITH LIMIT = 100");
        expect("[aria-label=Messages] .pager").containsText("1,126 to 1,140");
        expect("canvas").hasCount(2);
        page.locator("[aria-label=Messages] td a").first().press("Enter");
        expect("main").containsText("Only the first 50 are drawn.");

        follow("Transmission");
        expect("[aria-label='Transmission queue']").containsText("is down");
        page.locator("main td a").first().press("Enter");
        expect("[aria-label='Sequence diagram']").containsText("#0 Ask: waits to go");
        shoot("dialog");
        follow("Dialogs");
        expect("tbody tr").hasCount(4);
        page.fill("[name=service]", "bill");
        press("Find");
        expect("tbody tr").hasCount(2);
        visit("dialog/"
                + a.value("SELECT conversation_id FROM sys.conversation_endpoints WHERE far_service = 'Billing'"));
        expect("[aria-label='Sequence diagram']").containsText("Billing");
        follow("Events");
        expect("main").containsText("Connect Failed");
    }

    @Test
    void namesAndBodiesAreOnlyText() {
        String markup = "<script>document.title='run'</script><img src=x onerror=document.title='run'>";
        page.navigate(console.newLink());
        expect("[aria-label=Findings]").containsText("Nothing is wrong.");
        page.selectOption("#database", "msdb");
        expect("main").containsText("There are no services or routes yet.");
        shoot("empty");
        follow("Statements");
        page.fill(
                "textarea",
                "CREATE QUEUE [<b>]]'q]; SEND TO QUEUE [<b>]]'q] (N'" + markup.replace("'", "''")
                        + "') SELECT 6 * 7 AS [<i>]");
        page.press("textarea", "Control+Enter");
        expect("table").hasText("<i>42");
        follow("Queues");
        follow("<b>]'q");
        page.locator("[aria-label=Messages] td button").press("Enter");
        answer("Text");
        expect("dialog pre").hasText(markup);
        shoot("queue");
        answer("Hex");
        expect("dialog pre").containsText("000000 3C 00 73 00");
        expect(":is(main, dialog) :is(script, img, b, i)").hasCount(0);
        assertThat(page.title()).isEqualTo("Parley");
    }

    @Test
    void aLinkWorksOnceAndALoginHasItsOwnRights() {
        a.broker.execute(
                "CREATE QUEUE Secret CREATE LOGIN clerk WITH PASSWORD = 'right' GRANT RECEIVE ON Receipts TO clerk");
        String link = console.newLink();
        page.navigate(link);
        press("Log out");
        expect(".login").isVisible();
        page.navigate(link);
        expect("#alert").containsText("has been used");
        page.fill("[name=user]", "clerk");
        page.fill("[name=password]", "wrong");
        press("Log in");
        expect("#alert").containsText("Login failed");
        page.fill("[name=password]", "right");
        press("Log in");
        expect("main").containsText("Diagnosis needs CONTROL SERVER.");
        follow("Queues");
        expect("[aria-label=Queues] tbody a").hasText(new String[] {"Receipts"});
        follow("Statements");
        page.fill("textarea", "DROP QUEUE Secret");
        press("Run");

        expect("pre").containsText("Error 229");
    }

    @Test
    void aScriptEndsWithItsPageAndNothingThatIsCutOffCommits() {
        a.broker.execute(
                "CREATE QUEUE W CREATE QUEUE Large; SEND TO QUEUE Large (CAST(REPLICATE(CAST('x' AS varchar(max)), 100000) AS varbinary(max)))");
        page.navigate(console.newLink());
        follow("Statements");
        page.fill("textarea", "RECEIVE message_body FROM Large");
        press("Run");
        expect("pre").containsText("stay in their queue");
        assertThat(a.value("SELECT COUNT(*) FROM Large")).isEqualTo(1L);

        page.fill("textarea", "WAITFOR (RECEIVE CAST(message_body AS varchar(9)) FROM W)");
        press("Run");
        expect("main").containsText("Running");
        page.reload();
        a.broker.execute("SEND TO QUEUE W ('kept')");
        await().until(() -> a.port.call(new OperatorRequest.ListTransactions()).isEmpty());
        page.fill("textarea", "WAITFOR (RECEIVE CAST(message_body AS varchar(9)) AS body FROM W)");
        press("Run");
        expect("table").hasText("bodykept");
        await().until(() -> a.value("SELECT COUNT(*) FROM W").equals(0L));
    }

    @Test
    void aScriptRunsOnceGoesOnAfterAnErrorAndCanBeCancelled() {
        a.broker.execute("CREATE QUEUE W");
        enter();
        follow("Statements");
        page.fill("textarea", "SEND TO QUEUE W ('once'); RAISERROR ('first', 16, 1); PRINT 'went on'");
        control(AriaRole.BUTTON, "Run").dblclick();
        expect("pre").containsText(new String[] {"first", "went on"});
        assertThat(a.value("SELECT COUNT(*) FROM W")).isEqualTo(1L);
        runScript("WAITFOR DELAY '00:10:00'");
        expect("main").containsText("Running");
        PlaywrightAssertions.assertThat(control(AriaRole.BUTTON, "Run")).isDisabled();
        press("Cancel");
        expect("pre").containsText("You cancelled the script.");
        runScript("WHILE 1 = 1 PRINT 1");
        expect("pre.bad").containsText("more than 1000 rows");
    }

    @Test
    void errorsComeFirstAndAFindingsRowsAreShown() {
        a.broker.execute(
                "CREATE QUEUE W; SEND TO QUEUE W (N'astray'); MOVE MESSAGES FROM QUEUE W TO QUEUE ParleyDeadLetters");
        for (int i = 0; i < 30; i++) {
            a.broker.execute("CREATE QUEUE Q%1$d ALTER QUEUE Q%1$d PAUSE".formatted(i));
        }
        a.broker.execute("CREATE QUEUE Zed WITH STATUS = OFF");
        enter();
        expect(".finding strong >> nth=0").hasText("queue-disabled");
        expect("[aria-label=Findings]").containsText("has 1 message that");
        page.locator(".finding:has-text('dead-letters') button").click();
        answer("Run this");
        expect("dialog table").containsText("astray");
    }

    @Test
    void eventsShowNormalTrafficApartAndAMissingRouteIsDrafted() {
        enter();
        follow("Events");
        expect("[aria-label='Normal traffic']").containsText("none to show");
        a.broker.execute(ORDER.replace("'Shop'", "'Unrouted'"));
        expect("[aria-label='Normal traffic']").containsText("BEGIN DIALOG");
        press("Pause");
        page.fill("[type=search]", "send message");
        expect("[aria-label='Normal traffic'] tbody tr").hasCount(1);
        page.locator("[aria-label='Normal traffic'] a").click();
        follow("Create a route");
        expect("textarea").hasValue(Pattern.compile("CREATE ROUTE[^;]*SERVICE_NAME = N'Unrouted'"));
    }
}
