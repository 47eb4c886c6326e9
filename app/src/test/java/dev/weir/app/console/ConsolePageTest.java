package dev.weir.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weir.app.gateway.FakeApi;
import dev.weir.app.telemetry.ModelCalls;
import dev.weir.http.Identity;
import dev.weir.testing.Browser;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.interactions.Actions;

class ConsolePageTest {
  private static final String HOSTILE =
      "<img src=x onerror=alert(1)>\"'</td><script>alert(2)</script>";

  private static Browser browser;
  private AdminClient admin;

  @BeforeAll
  static void startBrowser() {
    browser = Browser.start();
  }

  @AfterAll
  static void stopBrowser() {
    browser.close();
  }

  @AfterEach
  void stop() {
    // A new tab, since the next node may get this one's port, and so find its token.
    WebDriver driver = browser.driver();
    String used = driver.getWindowHandle();
    String fresh = driver.switchTo().newWindow(WindowType.TAB).getWindowHandle();
    driver.switchTo().window(used).close();
    driver.switchTo().window(fresh);
    browser.desktop().dark(false).complaints();
    if (admin != null) {
      admin.close();
    }
  }

  @Test
  void anOperatorSignsInFindsARefusedCallerAndResetsItByKeyboardAlone() {
    admin = new AdminClient(AdminClient.POLICY);
    browser.open(admin.served.adminUrl());
    browser.shown("#sign-in");
    press("wrong", Keys.ENTER);
    browser.awaitText("#sign-in .error", "not this node's admin token");
    browser.screenshot("console-sign-in");
    press(Keys.BACK_SPACE.toString().repeat(5), " " + admin.served.adminToken() + " ", Keys.ENTER);
    browser.awaitText("#refused-callers", "Nobody was refused");

    assertThat(admin.visit(3, "/v1/x")).isEqualTo(429);
    browser.awaitText("#refused-callers", "reads over 2/min");
    tabTo("ip:127.0.0.1");
    press(Keys.ENTER);
    browser.awaitText("#standing", "2 of 2");
    tabTo("Reset reads");
    press(Keys.ENTER);
    browser.awaitText("#standing", "0 of 2");
    assertThat(focused()).isEqualTo("Reset reads");
    assertThat(admin.visit(1, "/v1/x")).isEqualTo(404);

    browser.find("#sign-out").click();
    browser.shown("#sign-in");
    assertThat(browser.driver().executeScript("return sessionStorage.length + localStorage.length"))
        .isEqualTo(0L);
  }

  @Test
  void theOverviewShowsEachRouteAndWhyAnEndpointIsDown() throws IOException {
    try (var first = new FakeApi();
        var second = new FakeApi();
        var spare = new FakeApi()) {
      String dead = "127.0.0.1:" + Ports.free();
      String policy =
          """
          routes:
            pdf: {path: /pdf/**, to: [%s, "http://%s", %s]}
            openai: {path: /ai/**, to: "http://%s", fallback: openai-spare}
            openai-spare: {on-demand: true, to: %s}
            orders: {path: /orders/**, to: %s}
            short: {host: go.example.com, to: links}
          rules: {all: {limit: 100/min}}
          """;
      admin =
          new AdminClient(
              policy.formatted(first.url(), dead, second.url(), dead, spare.url(), first.url()));
      assertThat(admin.visit(6, "/pdf/1")).isEqualTo(200);
      assertThat(admin.visit(2, "/ai/models")).isEqualTo(200);
      assertThat(
              AdminClient.rows(
                  admin.get("/admin/status").path("routes"), "name fallbacks endpoints/0/up"))
          .containsExactly("pdf 0 true", "openai 2 false", "openai-spare 0 true", "orders 0 true");

      signIn();
      browser.awaitText("#health", "2 down");
      assertThat(browser.find("#health").getText()).contains("1 counter key,");
      assertThat(browser.find("#routes").getText())
          .contains(dead + " Down\nIt does not accept connections", "Up", "Not called yet")
          .containsPattern("short\\s+This node's link service");
      browser.screenshot("console-routes");
      browser.phone().screenshot("console-routes-phone");
      assertThat(browser.scrollsSideways()).isFalse();

      admin.served.editPolicy(
          "routes: {rest: {to: %s}}\nrules: {all: {limit: 100/min}}".formatted(first.url()));
      browser.awaitText("#health", "None down");
      assertThat(browser.find("#routes").getText()).contains("rest").doesNotContain("pdf", "short");
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @Test
  void anAdminMovesALinkAndHandsItToAWorkspace() {
    admin = new AdminClient(AdminClient.POLICY);
    admin.link("lost", "Manual", "https://example.com/old");
    String workspace =
        admin
            .served
            .post("/api/workspaces")
            .json("{\"name\":\"a\"}")
            .send()
            .json()
            .path("id")
            .asText();
    signIn();
    go("links", "#link-list table");

    browser.find("[aria-label='Move /lost']").click();
    browser.shown("#link-mover input").sendKeys("https://example.com/new", Keys.ENTER);
    browser.awaitText("#link-list .found", "https://example.com/new");

    browser.find("[aria-label='Hand over /lost']").click();
    browser.shown("#link-transfer input").sendKeys("wrong", Keys.ENTER);
    browser.awaitText("#link-transfer .error", "names no workspace");
    browser.screenshot("console-hand-over");
    browser.find("#link-transfer input").clear();
    browser.find("#link-transfer input").sendKeys(workspace, Keys.ENTER);
    browser.awaitText("#link-list .found", "Workspace " + workspace);
    browser.screenshot("console-links");
  }

  @Test
  void keysAndLinksAreManagedAndHostileTextStaysText() {
    admin = new AdminClient(AdminClient.POLICY);
    admin.link("prize", HOSTILE, "https://example.com/<b>");
    for (int i = 0; i < 4; i++) {
      admin.ask("GET", "/v1/<svg onload=alert(3)>", "192.0.2.1", Identity.user(HOSTILE));
    }
    admin.visit(2, "/partners", "X-Token", "hush-hush-hush-hush-1234");
    signIn();
    browser.awaitText("#refused-callers", "user:" + HOSTILE);
    browser.awaitText("#refused-routes", "/v1/<svg onload=alert(3)>");
    assertThat(browser.find("#refused-callers").getText())
        .contains("header:x-token=#")
        .doesNotContain("hush");
    browser.findAll("#refused-callers button").get(1).click();
    browser.awaitText("#standing h2", HOSTILE);

    go("keys", "#key-list .empty");
    browser.find("#key-form [name=name]").sendKeys(HOSTILE, Keys.ENTER);
    browser.awaitText("#key-list .found", HOSTILE);
    String key = browser.find("#issued-key").getText();
    browser.find("#key-list select").sendKeys("pro");
    browser.shown("#key-list .plan button").click();
    Eventually.until(
        "the plan changes",
        () -> browser.find("#done").getDomProperty("textContent").endsWith("is on pro."));
    assertThat(admin.visit(10, "/v1/x", "X-API-Key", key)).isEqualTo(404);
    browser.screenshot("console-hostile");
    browser.find("#key-list .danger").click();
    browser.driver().switchTo().alert().accept();
    browser.awaitText("#key-list .found", "revoked");
    assertThat(admin.visit(1, "/v1/x", "X-API-Key", key)).isEqualTo(401);

    go("links", "#link-list table");
    browser.awaitText("#link-list .found", HOSTILE);
    browser.find("[aria-label='Pin /prize']").click();
    browser.awaitText("#link-list .found", "pinned");
    browser.find("[aria-label='Disable /prize']").click();
    browser.awaitText("#link-list .found", "disabled");
    assertThat(admin.visit(1, "/prize")).isEqualTo(410);
    browser.find("#link-list [name=q]").sendKeys("nothing", Keys.ENTER);
    browser.awaitText("#link-list .found", "No link matches");

    assertThat(browser.findAll("main :is(img, script, svg)")).isEmpty();
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void tokensAndMoneyAreShownByTenantPlanAndModelAndMoneyReadsAsDollars() {
    admin =
        new AdminClient(
            ModelCalls.POLICY
                + "  account: {path: /x, per: all, limit: 9/s, wait: 30s, queue: {priority: [interactive, batch], fair: tenant}}");
    signIn();
    assertThat(browser.find("#spend-card").isDisplayed()).isFalse();
    admin.spend(ModelCalls.member("acme", "batch"), "gpt-4o", ModelCalls.used(0, 1_234_000));
    admin.spend(ModelCalls.member("acme", "batch"), HOSTILE, ModelCalls.used(5, 5));
    admin.spend(ModelCalls.member(HOSTILE, "interactive"), "gpt-4o", ModelCalls.used(0, 54));
    browser.awaitText("#spend", "$0.00054");
    assertThat(browser.find("#spend").getText())
        .contains("acme", "$12.34", "and 1 call with no price", HOSTILE);
    browser.awaitText("#spend-total", "$12.34 for 1,234,064 tokens in 3 calls");
    browser.screenshot("console-spend");
    browser.find("#spend-by").sendKeys(Keys.ARROW_DOWN);
    browser.awaitText("#spend", "interactive");
    browser.find("#spend-by").sendKeys(Keys.ARROW_DOWN);
    browser.awaitText("#spend", "No price");
    browser.find("#spend-by").sendKeys(Keys.ARROW_DOWN);
    browser.awaitText("#spend", "acme");
    assertThat(browser.findAll("#spend tbody tr")).hasSize(3);
    assertThat(browser.find("#spend tbody tr").getText()).contains("acme", "gpt-4o", "$12.34");
    browser.screenshot("console-spend-models");
    assertThat(browser.findAll("main :is(img, script)")).isEmpty();
    browser.phone().dark(true);
    browser.screenshot("console-spend-phone");
    assertThat(browser.scrollsSideways()).isFalse();
    browser.desktop();

    go("caller", "#caller-form");
    browser.find("#caller-form [name=caller]").sendKeys("tenant:acme", Keys.ENTER);
    browser.awaitText("#standing", "$12.34 of $500.00");
    go("advice", "#advice-list .peaks");
    browser.awaitText("#advice-list", "$500.00");
    go("policy", "#policy-rules table");
    assertThat(browser.find("#policy-rules").getText())
        .contains(
            "Models: gpt-*",
            "Cost: price",
            "Queues for up to 30s",
            "Priority: interactive, then batch",
            "Takes turns by tenant");
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aPageOnAnotherOriginCannotUseASignedInBrowser() throws IOException {
    admin = new AdminClient(AdminClient.POLICY);
    admin.visit(3, "/v1/x");
    signIn();
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, 0);
          exchange.close();
        });
    other.start();
    try {
      // The same tab and host. Only the port differs, and cookies are shared across ports.
      browser.open("http://127.0.0.1:" + other.getAddress().getPort());
      Object seen =
          browser
              .driver()
              .executeAsyncScript(
                  """
          const [admin, done] = arguments;
          const blind = {method: "POST", mode: "no-cors", credentials: "include"};
          const read = (init) => fetch(admin + "/admin/keys", init).then(() => "read", () => "blocked");
          const frame = Object.assign(document.createElement("iframe"), {src: admin});
          Promise.all([
            read({credentials: "include"}),
            read({method: "POST", headers: {Authorization: "Bearer guess"}}),
            fetch(admin + "/admin/keys", {...blind, body: "{}"}).then((answer) => answer.type),
            fetch(admin + "/admin/callers/reset", {...blind, body: '{"rule":"reads","key":"ip:127.0.0.1"}'})
              .then((answer) => answer.type),
            new Promise((loaded) => document.body.appendChild(frame).onload = () => loaded("framed")),
            document.cookie + sessionStorage.length + localStorage.length,
          ]).then(done);
          """,
                  admin.served.adminUrl());
      assertThat(seen).isEqualTo(List.of("blocked", "blocked", "opaque", "opaque", "framed", "00"));
      Eventually.until(
          "the frame is reported as blocked",
          () -> browser.complaints().stream().anyMatch(said -> said.contains("frame-ancestors")));
    } finally {
      other.stop(0);
    }
    assertThat(admin.get("/admin/keys").path("keys")).isEmpty();
    assertThat(admin.visit(1, "/v1/x")).isEqualTo(429);
    browser.open(admin.served.adminUrl());
    browser.awaitText("#refused-callers", "ip:127.0.0.1");
  }

  /** {@code console-overview.png} is the picture in the manual. */
  @Test
  void everyViewFitsADesktopAndADarkPhone() throws IOException {
    admin = new AdminClient(GeneratedTraffic.POLICY, "--node-name", "api-1");
    GeneratedTraffic.play(admin);
    admin.send("POST", "/admin/keys", "name", "Billing sync", "tenant", "acme", "plan", "pro");
    admin.send("POST", "/admin/keys", "name", "Mobile app");
    admin.link("launch", "Launch notes", "https://example.com/blog/launch");
    admin.link("long", "W".repeat(100), "https://example.com/" + "w".repeat(900));
    signIn();
    browser.awaitText("#charts", "Too tight");
    browser
        .driver()
        .executeCdpCommand(
            "Emulation.setDeviceMetricsOverride",
            Map.of("width", 1200, "height", 1012, "deviceScaleFactor", 1, "mobile", false));
    browser.screenshot("console-overview");
    Rectangle signOut = browser.find("#sign-out").getRect();
    assertThat(browser.findAll("#tabs a"))
        .as("the tabs and Sign out share one row")
        .allMatch(tab -> Math.abs(tab.getRect().y - signOut.y) < signOut.height / 2);
    // Not a click, which would miss if a note appeared above and moved the button.
    browser.find("#refused-callers button").sendKeys(Keys.ENTER);
    browser.awaitText("#standing", "Refusing");
    List<String> tooWide = new ArrayList<>();
    for (String view : List.of("caller", "advice", "keys", "links", "policy", "overview")) {
      browser.desktop().dark(false);
      go(view, "#" + view + "-view :is(table, .peaks)");
      if (browser.scrollsSideways()) {
        tooWide.add(view);
      }
      browser.screenshot("console-wide-" + view);
      browser.phone().dark(true);
      browser.screenshot("console-phone-" + view);
      if (browser.scrollsSideways()) {
        tooWide.add(view + " on a phone");
      }
    }
    assertThat(tooWide).isEmpty();
    assertThat(browser.complaints()).isEmpty();

    admin.served.editPolicy("rules: {reads: {limt: 5/min}}");
    browser.awaitText("#problems", "limt");
    browser.screenshot("console-bad-edit");
    admin.close();
    admin = null;
    browser.awaitText("#problems", "This node does not answer");
  }

  private void signIn() {
    browser.open(admin.served.adminUrl());
    browser.shown("#sign-in input").sendKeys(admin.served.adminToken(), Keys.ENTER);
    browser.shown("#charts canvas");
  }

  private static void go(String view, String awaited) {
    browser.find("#tabs [href='#" + view + "']").click();
    browser.shown(awaited);
  }

  private static void press(CharSequence... keys) {
    new Actions(browser.driver()).sendKeys(keys).perform();
  }

  private static void tabTo(String name) {
    for (int i = 0; i < 30 && !focused().equals(name); i++) {
      press(Keys.TAB);
    }
    assertThat(focused()).isEqualTo(name);
  }

  private static String focused() {
    return browser.driver().switchTo().activeElement().getAccessibleName();
  }
}
