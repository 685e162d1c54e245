package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import io.parley.protocol.Listing;
import io.parley.protocol.Request;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The console in a real browser. Screenshots go to the folder target. */
@Tag("slow")
class ConsoleTest extends Pair {
    private static final Path CHROMIUM = Path.of("/usr/bin/chromium");
    private static Playwright playwright;
    private static Browser browser;

    private final List<String> errors = new ArrayList<>();
    private Console console;
    private Page page;

    @BeforeAll
    static void launch() {
        Assumptions.assumeTrue(Files.isExecutable(CHROMIUM), "Chromium is not installed");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(CHROMIUM)
                        .setArgs(List.of(
                                "--disable-gpu",
                                "--disable-quic",
                                "--no-first-run",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync")));
        PlaywrightAssertions.setDefaultAssertionTimeout(30_000);
    }

    @AfterAll
    static void quit() {
        if (playwright != null) {
            playwright.close();
        }
    }

    @BeforeEach
    void open() {
        console = Console.start(a.port, "127.0.0.1:0");
        page = browser.newPage(new Browser.NewPageOptions().setViewportSize(1280, 800));
        page.onPageError(errors::add);
        page.onDialog(dialog -> dialog.accept());
    }

    @AfterEach
    void leave() {
        page.close();
        console.close();
        assertThat(errors).isEmpty();
    }

    private LocatorAssertions expect(String selector) {
        return PlaywrightAssertions.assertThat(page.locator(selector));
    }

    private void press(AriaRole role, String name) {
        page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true))
                .first()
                .press("Enter");
    }

    private void shoot(String name) {
        page.screenshot(new Page.ScreenshotOptions().setPath(Path.of("target", name + ".png")));
    }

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

        press(AriaRole.LINK, "Queues");
        expect("[aria-label='Failing groups']").containsText("account-7");
        shoot("queues");
        press(AriaRole.BUTTON, "Enable");
        press(AriaRole.BUTTON, "Retry");
        expect("main").containsText("No group is failing.");
        expect("main").not().containsText("disabled");
        a.broker.execute("BEGIN TRAN; RECEIVE * FROM Payments ROLLBACK");
        press(AriaRole.BUTTON, "Skip");
        expect("main").containsText("No group is failing.");
        assertThat(a.value("SELECT COUNT(*) FROM Payments")).isEqualTo(0L);

        press(AriaRole.LINK, "Invoices");
        expect("[aria-label=Messages] tbody tr").hasCount(25);
        String first = page.locator("[aria-label=Messages] td").first().textContent();
        press(AriaRole.BUTTON, "Next");
        expect("[aria-label=Messages] td >> nth=0").not().hasText(first);
        expect("canvas").hasCount(2);

        press(AriaRole.LINK, "Transmission");
        expect("[aria-label='Transmission queue']").containsText("is down");
        page.locator("main a").first().press("Enter");
        expect("[aria-label='Sequence diagram']").containsText("#0 Ask: waits to go");
        shoot("dialog");
        press(AriaRole.LINK, "Dialogs");
        expect("tbody tr").hasCount(4);
        press(AriaRole.LINK, "Events");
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
        press(AriaRole.LINK, "Statements");
        page.fill(
                "textarea",
                "CREATE QUEUE [<b>]]'q]; SEND TO QUEUE [<b>]]'q] (N'" + markup.replace("'", "''")
                        + "') SELECT 6 * 7 AS [<i>]");
        page.press("textarea", "Control+Enter");
        expect("table").hasText("<i>42");
        press(AriaRole.LINK, "Queues");
        press(AriaRole.LINK, "<b>]'q");
        page.locator("[aria-label=Messages] td button").press("Enter");
        press(AriaRole.BUTTON, "Text");
        expect("pre").hasText(markup);
        shoot("queue");
        press(AriaRole.BUTTON, "Hex");

        expect("pre").containsText("000000 3C 00 73 00");
        expect("main :is(script, img, b, i)").hasCount(0);
        assertThat(page.title()).isEqualTo("Parley");
    }

    @Test
    void aLinkWorksOnceAndALoginHasItsOwnRights() {
        a.broker.execute(
                "CREATE QUEUE Secret CREATE LOGIN clerk WITH PASSWORD = 'right' GRANT RECEIVE ON Receipts TO clerk");
        String link = console.newLink();
        page.navigate(link);
        press(AriaRole.BUTTON, "Log out");
        expect(".login").isVisible();
        page.navigate(link);
        expect("#alert").containsText("has been used");
        page.fill("[name=user]", "clerk");
        page.fill("[name=password]", "wrong");
        press(AriaRole.BUTTON, "Log in");
        expect("#alert").containsText("Login failed");
        page.fill("[name=password]", "right");
        press(AriaRole.BUTTON, "Log in");
        expect("main").containsText("Diagnosis needs CONTROL SERVER.");
        press(AriaRole.LINK, "Queues");
        expect("[aria-label=Queues] tbody a").hasText(new String[] {"Receipts"});
        press(AriaRole.LINK, "Statements");
        page.fill("textarea", "DROP QUEUE Secret");
        press(AriaRole.BUTTON, "Run");

        expect("pre").containsText("Error 229");
    }

    @Test
    void aScriptEndsWithItsPageAndNothingThatIsCutOffCommits() {
        a.broker.execute(
                "CREATE QUEUE W CREATE QUEUE Large; SEND TO QUEUE Large (CAST(REPLICATE(CAST('x' AS varchar(max)), 100000) AS varbinary(max)))");
        page.navigate(console.newLink());
        press(AriaRole.LINK, "Statements");
        page.fill("textarea", "RECEIVE message_body FROM Large");
        press(AriaRole.BUTTON, "Run");
        expect("pre").containsText("stay in their queue");
        assertThat(a.value("SELECT COUNT(*) FROM Large")).isEqualTo(1L);

        page.fill("textarea", "WAITFOR (RECEIVE CAST(message_body AS varchar(9)) FROM W)");
        press(AriaRole.BUTTON, "Run");
        expect("main").containsText("Running");
        page.reload();
        a.broker.execute("SEND TO QUEUE W ('kept')");
        await().until(() -> a.port.call(new Request.ListTransactions()).isEmpty());
        page.fill("textarea", "WAITFOR (RECEIVE CAST(message_body AS varchar(9)) AS body FROM W)");
        press(AriaRole.BUTTON, "Run");
        expect("table").hasText("bodykept");
        await().until(() -> a.value("SELECT COUNT(*) FROM W").equals(0L));
    }
}
