package dev.weir.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.BadInput;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Reply;
import dev.weir.testing.Eventually;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutingTest extends RouteCase {
  @Test
  void aPolicyWithRoutesMakesAGatewayWhoseRulesSeeThePathBeforeStrip() {
    start(
        """
        routes:
          pdf: {path: /pdf/**, strip: /pdf, to: $ONE/v2}
          shop: {host: shop.example, path: /cart/**, to: $TWO}
        rules:
          pdf: {path: /pdf/**, limit: 1/min}
        """);
    assertThat(ask("GET /pdf/a%20b?c").status()).isEqualTo(200);
    assertThat(one.lastHead()).startsWith("GET /v2/a%20b?c HTTP/1.1");
    assertThat(ask("GET /pdf/a").status()).isEqualTo(429);
    assertThat(ask("GET /cart//1").status()).isEqualTo(200);
    assertThat(two.lastHead()).startsWith("GET /cart//1 HTTP/1.1");
    assertThat(ask("GET /api/links").problem()).isEqualTo("404 no_route");
    assertThat(two.heads()).hasSize(1);
  }

  @Test
  void theUpstreamFlagTakesWhatNoRouteMatchesButNoPathThatMightMatchOne() {
    start(
        OPEN + "routes: {a: {path: /a/**, to: $ONE}}", "--upstream", two.url(), "--preserve-host");
    ask("GET /a/1");
    ask("GET /b/1");
    assertThat(one.lastHead()).startsWith("GET /a/1 HTTP/1.1", "Host: 127.0.0.1:" + one.port());
    assertThat(two.lastHead()).startsWith("GET /b/1 HTTP/1.1", "Host: shop.example");
    assertThat(ask("GET /b/../a/1").problem()).isEqualTo("400 bad_request");
    assertThat(two.heads()).hasSize(1);
  }

  @Test
  void theFlagsAreDefaultsThatARouteOverrides() {
    start(
        OPEN
            + """
            routes:
              own: {path: /own, to: $ONE, hide-caller: false, max-body: 1KiB, preserve-host: true}
              plain: {to: $TWO}
            """,
        "--hide-caller",
        "--max-body=4");
    assertThat(post("/own", "12345").status()).isEqualTo(200);
    assertThat(one.lastHead()).contains("Host: shop.example", "X-Weir-Caller: ip:127.0.0.1");
    assertThat(post("/own", "x".repeat(1025)).problem()).isEqualTo("413 body_too_large");
    assertThat(post("/plain", "12345").problem()).isEqualTo("413 body_too_large");
    assertThat(post("/plain", "1234").status()).isEqualTo(200);
    assertThat(two.lastHead()).noneMatch(line -> line.startsWith("X-Weir"));
  }

  @Test
  void aRouteHasItsOwnTimeout() {
    start(OPEN + "routes: {a: {to: $ONE, timeout: 50ms}}", "--upstream-timeout=1h");
    one.answers((head, wire) -> new CountDownLatch(1).await());
    assertThat(ask("GET /").problem()).isEqualTo("504 upstream_timeout");
  }

  @Test
  void theStrippedPrefixIsPutBackInRedirectsAndCookies() {
    start(OPEN + "routes: {a: {path: /app/**, strip: /app, to: $ONE}}");
    one.answers(
        (head, wire) ->
            wire.send(
                FakeApi.response(
                    302,
                    "",
                    "Location: " + one.url() + "/login?next=/",
                    "Link: </a>; rel=next, <https://else.example/b>, <//else.example/c>",
                    "Set-Cookie: a=1; Path=/admin",
                    "Set-Cookie: b=1; Path=/",
                    "Set-Cookie: __Host-c=1; Path=/")));
    Reply reply = ask("GET /app");
    assertThat(one.lastHead()).startsWith("GET / HTTP/1.1");
    assertThat(reply.header("Location")).isEqualTo("/app/login?next=/");
    assertThat(reply.header("Link"))
        .isEqualTo("</app/a>; rel=next, <https://else.example/b>, <//else.example/c>");
    assertThat(reply.headers("Set-Cookie"))
        .containsExactly("a=1; Path=/app/admin", "b=1; Path=/app", "__Host-c=1; Path=/");
  }

  @Test
  void thePrefixIsPutBackOnceInAUrlOfThePreservedHost() {
    start(
        OPEN
            + """
            routes:
              app: {path: /app/**, strip: /app, to: $ONE, preserve-host: true}
              plain: {path: /plain/**, strip: /plain, to: $ONE}
            """);
    String unchanged =
        "<http://shop.example/app/a>, <http://shop.example:81/a>, <//else.example/a>";
    one.answers(
        (head, wire) ->
            wire.send(
                FakeApi.response(
                    302,
                    "",
                    "Location: https://shop.example/login?next=/",
                    "Link: <http://SHOP.example:80>, <//shop.example/apple>, " + unchanged)));

    Reply reply = ask("GET /app");
    assertThat(reply.header("Location")).isEqualTo("https://shop.example/app/login?next=/");
    assertThat(reply.header("Link"))
        .isEqualTo("<http://SHOP.example:80/app>, <//shop.example/app/apple>, " + unchanged);
    assertThat(ask("GET /plain").header("Location")).isEqualTo("https://shop.example/login?next=/");
  }

  @Test
  void aPathThatTheAppWroteWithThePrefixDoesNotGetItTwice() {
    start(
        OPEN
            + """
            routes:
              app: {path: /app/**, strip: /app, to: $ONE}
              based: {path: /based/**, strip: /based, to: $ONE/based}
            """);
    one.answers(
        (head, wire) ->
            wire.send(
                FakeApi.response(
                    302,
                    "",
                    "Location: /app/login",
                    "Link: </apple>, </based/a>",
                    "Set-Cookie: a=1; Path=/app")));

    Reply reply = ask("GET /app/a");
    assertThat(reply.header("Location")).isEqualTo("/app/login");
    assertThat(reply.header("Link")).isEqualTo("</app/apple>, </app/based/a>");
    assertThat(reply.header("Set-Cookie")).isEqualTo("a=1; Path=/app");
    assertThat(ask("GET /app/app/a").header("Location")).isEqualTo("/app/app/login");
    assertThat(ask("GET /based/b").header("Link")).isEqualTo("</apple>, </based/a>");
  }

  @Test
  void aFallbackGetsTheStrippedPathAndThenAppliesItsOwnStrip() {
    start(
        OPEN
            + """
            routes:
              a: {path: /ai/**, strip: /ai, to: $ONE, headers: {X-Own: a}, fallback: b}
              b: {on-demand: true, strip: /v1, to: $TWO/beta}
            """);
    one.answers((head, wire) -> wire.send(FakeApi.response(529, "")));
    two.answers((head, wire) -> wire.send(FakeApi.ok("", "Location: /beta/files/1")));
    assertThat(ask("GET /ai/v1/files").header("Location")).isEqualTo("/ai/v1/files/1");
    assertThat(one.lastHead()).startsWith("GET /v1/files HTTP/1.1").contains("X-Own: a");
    assertThat(two.lastHead()).startsWith("GET /beta/files HTTP/1.1").doesNotContain("X-Own: a");
  }

  @Test
  void http2FalseKeepsAnHttpsUpstreamOnHttp11AndAReloadChangesIt(@TempDir Path folder)
      throws Exception {
    TestCertificate pem = TestCertificate.make(folder, "api", TestCertificate.EC, "localhost");
    try (var api =
        Served.start("--upstream", one.url(), "--tls-cert", pem.chain(), "--tls-key", pem.key())) {
      String policy =
          OPEN
              + "routes: {a: {to: 'https://localhost:%d', ca: %s, http2: false}}"
                  .formatted(api.port(), pem.chain());
      start(policy, "--hide-caller");
      assertThat(ask("GET /").status()).isEqualTo(200);
      assertThat(one.lastHead()).contains("Via: 1.1 weir");

      weir.editPolicy(policy.replace("false", "true"));
      Eventually.until(
          "it speaks HTTP/2",
          () -> ask("GET /").status() == 200 && one.lastHead().contains("Via: 2 weir"));
    }
  }

  @Test
  void aRouteTrustsItsOwnCertificatesAndNotThoseOfTheFlag(@TempDir Path folder) throws Exception {
    TestCertificate pem = TestCertificate.make(folder, "api", TestCertificate.EC, "localhost");
    try (var api =
        Served.start("--upstream", one.url(), "--tls-cert", pem.chain(), "--tls-key", pem.key())) {
      String url = "https://localhost:" + api.port();
      start(
          OPEN
              + "routes: {own: {path: /own, to: %s, ca: %s}, none: {path: /none, to: %1$s}}"
                  .formatted(url, pem.chain()),
          "--upstream=" + url,
          "--upstream-ca=" + pem.chain());
      assertThat(ask("GET /own").status()).isEqualTo(200);
      assertThat(ask("GET /flag").status()).isEqualTo(200);
      assertThat(ask("GET /none").problem()).isEqualTo("502 upstream_unreachable");
    }
  }

  @Test
  void whatOnlyTheServerCanJudgeIsAnErrorWithItsLine() {
    assertRejected("to:\n      - $ONE\n      - $ONE/", "6: routes.a.to: This URL is listed twice");
    assertRejected("to: http://ann:hunter2@app", "4: routes.a.to: \"to\" takes a host");
    assertRejected("to: http://app:70000", "4: routes.a.to: The port of \"to\" must be");
    assertRejected("to: https://app\n    ca: absent.pem", "5: routes.a.ca: ");
    assertRejected("to: http://localhost:1", "4: routes.a.to: This is Weir's own port", "--port=1");
    assertRejected("to: $ONE", "A route takes preserve-host instead", "--preserve-host");
    String proxy = "--upstream-proxy=" + two.url();
    assertRejected("to: $ONE\n    headers: {Host: a}", "5: routes.a.headers: A Host of its", proxy);
  }

  private void assertRejected(String route, String message, Object... flags) {
    assertThatThrownBy(() -> start(OPEN + "routes:\n  a:\n    " + route, flags))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }
}
