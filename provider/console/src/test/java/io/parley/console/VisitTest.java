package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A visit through logins, databases, outages and TLS. */
class VisitTest extends InBrowser {
    @Test
    void whatALoginMayNotSeeNeverReadsAsNone() {
        a.broker.execute(
                "CREATE LOGIN owner WITH PASSWORD = 'p' GRANT CONTROL TO owner CREATE LOGIN guest WITH PASSWORD = 'p' CREATE QUEUE W"
                        + PARKING
                        + "SEND TO QUEUE W WITH KEY = 'stuck' ('bad'); BEGIN TRAN; RECEIVE * FROM W ROLLBACK");
        visit("queues");
        logIn("owner", "p");
        expect("[aria-label='Failing groups']").containsText("stuck");
        press("Log out");
        logIn("guest", "p");
        follow("Queues");
        expect("[aria-label='Failing groups']").containsText("Not shown.");
        expect("[aria-label=Queues]").containsText("Your login may see no queues.");
        follow("Transmission");
        expect(".WARNING").containsText(new String[] {"Not shown.", "Not shown."});
        follow("Clients");
        expect(".WARNING").containsText(new String[] {"Not shown.", "Not shown."});
    }

    @Test
    void aVisitEndsWithItsLoginAndLeavesNothingBehind() {
        a.broker.execute("CREATE LOGIN clerk WITH PASSWORD = 'old'");
        enter();
        follow("Statements");
        page.fill("textarea", "ALTER LOGIN clerk WITH PASSWORD = 'new'");
        press("Log out");
        logIn("clerk", "old");
        follow("Statements");
        expect("textarea").isEmpty();
        a.broker.execute("ALTER LOGIN clerk WITH PASSWORD = 'new'");
        expect(".login").containsText("parley console");
        logIn("clerk", "new");
        expect("textarea").isVisible();
        a.broker.execute("ALTER LOGIN clerk DISABLE");
        expect(".login").isVisible();
        page.setViewportSize(320, 600);
        assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(320);
        page.navigate(EntryLink.read(a.directory));
        expect("[aria-label=Findings]").containsText("Nothing is wrong.");
    }

    @Test
    void anAddressKeepsItsDatabase() {
        a.broker.execute(
                "CREATE QUEUE Orders; SEND TO QUEUE Orders ('default') CREATE DATABASE Other USE Other CREATE QUEUE Orders; SEND TO QUEUE Orders ('chosen')");
        enter();
        page.selectOption("#database", "Other");
        expect("main").containsText("There are no services or routes yet.");
        follow("Queues");
        follow("Orders");
        page.reload();
        expect("[aria-label=Messages] tbody").containsText("chosen");
    }

    @Test
    void aPageSaysThatItIsOldAndRecoversAndLogOutAlwaysWorks() {
        enter();
        page.context().setOffline(true);
        expect("#alert").containsText("This page is as of");
        follow("Queues");
        expect("#alert").containsText("This page tries again.");
        page.context().setOffline(false);
        expect("[aria-label=Queues]").containsText("Receipts");
        expect("#alert").isHidden();

        Object token = page.evaluate("localStorage.getItem('token')");
        page.context().setOffline(true);
        press("Log out");
        expect(".login").isVisible();
        page.context().setOffline(false);
        page.waitForCondition(() -> page.evaluate(
                        "token => fetch('/api/status', {method: 'POST', headers: {Authorization: 'Bearer ' + token}}).then(answer => answer.status)",
                        token)
                .equals(401));
    }

    @Test
    void withTlsItAnswersUnderAnyName() {
        console.close();
        console = Console.start(a.port, "https://127.0.0.1:0");
        assertThat(console.url()).startsWith("https://");
        page.navigate(console.newLink().replace("127.0.0.1", "broker.localhost"));
        expect("[aria-label=Findings]").containsText("Nothing is wrong.");
    }
}
