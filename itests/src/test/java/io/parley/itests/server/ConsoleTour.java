package io.parley.itests.server;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import java.io.IOException;
import java.nio.file.Path;

/** An operator's usual way through the console, wherever that runs. */
public final class ConsoleTour {
    private ConsoleTour() {}

    /** Enters by the link that the command line prints, dead-letters a parked message, and replays it. */
    public static void take(Page page, Path data) throws IOException {
        page.navigate(ServerProcess.run(data.getParent(), "console", "--data", data.toString())
                .strip());
        click(page, AriaRole.LINK, "Statements");
        page.fill("textarea", """
                CREATE QUEUE Toured WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1);
                SEND TO QUEUE Toured WITH KEY = 'k' (N'東京'); BEGIN TRAN; RECEIVE status FROM Toured ROLLBACK""");
        click(page, AriaRole.BUTTON, "Run");
        expect(page, "table", "status");
        click(page, AriaRole.LINK, "Queues");
        click(page, AriaRole.BUTTON, "Dead-letter");
        page.click("dialog .primary");
        click(page, AriaRole.LINK, "ParleyDeadLetters");
        page.click("[aria-label=Messages] td button");
        expect(page, "dialog pre", "東京");
        page.click("dialog button:text-is('Replay')");
        page.click("dialog .primary");
        expect(page, "dialog", "Replayed 1 message.");
        page.keyboard().press("Escape");
        click(page, AriaRole.LINK, "Queues");
        click(page, AriaRole.LINK, "Toured");
        expect(page, "[aria-label=Messages] tbody", "ready");
    }

    static void expect(Page page, String selector, String text) {
        PlaywrightAssertions.assertThat(page.locator(selector)).containsText(text);
    }

    static void click(Page page, AriaRole role, String name) {
        page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true))
                .first()
                .click();
    }
}
