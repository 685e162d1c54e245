package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import io.parley.testkit.Chromium;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/** The console of the buyer's instance, in a real browser. Screenshots go to the folder target. */
@Tag("slow")
abstract class InBrowser extends Pair {
    static final String PARKING = " WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1); ";

    private static Chromium browser;

    final List<String> errors = new ArrayList<>();
    Console console;
    Page page;

    @BeforeAll
    static void launch() {
        browser = new Chromium();
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void open() {
        console = Console.start(a.port, "127.0.0.1:0");
        page = browser.newPage();
        page.onPageError(errors::add);
    }

    @AfterEach
    void leave() {
        page.context().close();
        console.close();
        assertThat(errors).isEmpty();
    }

    LocatorAssertions expect(String selector) {
        return PlaywrightAssertions.assertThat(page.locator(selector));
    }

    Locator control(AriaRole role, String name) {
        return page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true))
                .first();
    }

    void press(String button) {
        control(AriaRole.BUTTON, button).press("Enter");
    }

    void follow(String link) {
        control(AriaRole.LINK, link).press("Enter");
    }

    /** Presses a button of the modal window. */
    void answer(String button) {
        page.locator("dialog")
                .getByText(button, new Locator.GetByTextOptions().setExact(true))
                .and(page.locator("button"))
                .press("Enter");
    }

    void enter() {
        page.navigate(console.newLink());
        expect("[aria-label=Findings]").isVisible();
    }

    void visit(String address) {
        page.navigate(console.url() + "#/" + address);
    }

    void logIn(String user, String password) {
        page.fill("[name=user]", user);
        page.fill("[name=password]", password);
        press("Log in");
    }

    void runScript(String text) {
        page.fill("textarea", text);
        press("Run");
    }

    void shoot(String name) {
        page.screenshot(new Page.ScreenshotOptions().setPath(Path.of("target", name + ".png")));
    }
}
