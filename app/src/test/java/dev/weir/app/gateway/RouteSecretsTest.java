package dev.weir.app.gateway;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.Logged;
import dev.weir.app.server.Reply;
import dev.weir.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RouteSecretsTest extends RouteCase {
  private static final String SECRET = "sk-hunter2";
  private static final String ROUTES =
      """
      routes:
        ai: {path: /ai/**, to: $ONE, headers: {Authorization: "Bearer ${AI_KEY}", X_Tier: "$${a}"}}
        open: {path: /open/**, to: $ONE, headers: {X-Token: "${AI_KEY}"}, anonymous: true}
        plain: {to: $TWO}
      """;

  @BeforeEach
  void setSecret() {
    builder.env("AI_KEY", SECRET + "\n");
  }

  @Test
  void theUpstreamSeesTheRoutesSecretAndNoneOfTheClientsCredentials() {
    start(OPEN + ROUTES);
    Reply reply =
        ask(
            "GET /ai/a?key=mine&alt=%73se&K%65y&monkey=1",
            "X-API-Key: " + newKey(),
            "Authorization: Basic mine",
            "api_key: mine",
            "x-goog-api-key: mine",
            "Cookie: mine",
            "OpenAI-Organization: mine",
            "OpenAI-Project: mine",
            "X-Tier: mine",
            "Connection: Authorization",
            "OpenAI-Beta: kept");
    assertThat(reply.status()).isEqualTo(200);
    assertThat(one.lastHead())
        .startsWith("GET /ai/a?alt=%73se&monkey=1 HTTP/1.1")
        .contains("Authorization: Bearer " + SECRET, "X_Tier: ${a}", "OpenAI-Beta: kept")
        .noneMatch(line -> line.contains("mine") || line.contains("weir_"));
  }

  @Test
  void aWeirKeyIsAcceptedAndRemovedWhereverAnSdkPutsIt() {
    start(OPEN + ROUTES);
    String key = newKey();
    for (String name :
        List.of("Authorization: Bearer", "X-API-Key:", "api-key:", "x-goog-api-key:")) {
      assertThat(ask("GET /ai/a", name + " " + key).status()).as(name).isEqualTo(200);
      assertThat(ask("GET /ai/a", name + " weir_wrong").problem()).isEqualTo("401 invalid_key");
      ask("GET /plain?key=own", name + " " + key, "Cookie: own");
      assertThat(two.lastHead())
          .startsWith("GET /plain?key=own HTTP/1.1")
          .contains("Cookie: own")
          .noneMatch(line -> line.contains("weir_"));
    }
    ask("GET /plain", "Authorization: Bearer \t" + key);
    assertThat(two.lastHead()).noneMatch(line -> line.contains("weir_"));
    ask("GET /plain", "api-key: own");
    assertThat(two.lastHead()).contains("api-key: own");
  }

  @Test
  void theCredentialThatWasLookedUpIsDroppedToo() {
    two.answers((head, wire) -> wire.send(FakeApi.ok("{\"user\": \"ann\"}")));
    start(OPEN + ROUTES + "callers: {lookup: {header: X-Session, url: $TWO/who}}");
    assertThat(ask("GET /ai/a", "X-Session: mine").status()).isEqualTo(200);
    assertThat(one.lastHead())
        .contains("X-Weir-Caller: user:ann")
        .noneMatch(line -> line.contains("mine"));
  }

  @Test
  void onlyVerifiedCallersAreServedWhateverIsExempt() {
    start(OPEN + ROUTES + "exempt: {paths: /ai/**, addresses: 127.0.0.1}");
    Reply refused = ask("GET /ai/a", "Authorization: Bearer sk-own");
    assertThat(refused.problem()).isEqualTo("401 key_required");
    assertThat(refused.header("WWW-Authenticate")).isEqualTo("Bearer");
    assertThat(ask("OPTIONS /ai/a", "Origin: a", "Access-Control-Request-Method: GET").status())
        .isEqualTo(401);
    String key = "api-key: " + newKey();
    assertThat(ask("TRACE /ai/a", key).problem()).isEqualTo("405 method_not_allowed");
    assertThat(ask("TRACE /open/a").problem()).isEqualTo("405 method_not_allowed");
    assertThat(ask("GET /ai/b/../a", key).problem()).isEqualTo("400 bad_request");
    assertThat(one.heads()).isEmpty();
    assertThat(ask("GET /ai/a", key).status()).isEqualTo(200);
    assertThat(ask("GET /open/a").status()).isEqualTo(200);
    assertThat(one.lastHead()).contains("X-Token: " + SECRET);
  }

  @Test
  void aStrangerSpendsItsOwnAllowanceAndNotTheSharedOne() {
    start(ROUTES + "rules: {shared: {per: all, limit: 1/day}, own: {limit: 4/day}}");
    assertThat(ask("GET /ai/a", "api-key: weir_wrong").problem()).isEqualTo("401 invalid_key");
    assertThat(ask("GET /ai/a").status()).isEqualTo(401);
    assertThat(ask("GET /open//a").status()).isEqualTo(400);
    assertThat(ask("GET /ai//b", "api-key: weir_wrong").status()).isEqualTo(401);
    assertThat(ask("GET /ai/a").status()).isEqualTo(429);
    assertThat(ask("GET /ai/a", "api-key: " + newKey()).status()).isEqualTo(200);
  }

  @Test
  void aSecretIsInNoLogResponseOrPageOfTheConsole() throws IOException {
    try (var log = new Logged("dev.weir")) {
      String pasted = "  pasted: {to: 'h2c://127.0.0.1:%d/hunter2/a', headers: {X-Key: hunter2}}";
      start(OPEN + ROUTES + pasted.formatted(two.port()));
      one.close();
      List<String> shown = new ArrayList<>();
      Reply failed = ask("GET /open/a");
      assertThat(failed.status()).isEqualTo(502);
      shown.add(failed.body());
      for (String route : weir.adminRoutes()) {
        if (route.matches("GET [^{]*")) {
          String bearer = "Bearer " + weir.adminToken();
          shown.add(
              weir.admin("GET", route.substring(4)).header("Authorization", bearer).send().body());
        }
      }
      assertThat(shown).anyMatch(text -> text.contains("${AI_KEY}"));
      assertThat(log.lines()).anyMatch(line -> line.contains("127.0.0.1:" + one.port()));
      shown.addAll(log.lines());
      assertThat(shown).noneMatch(text -> text.contains("hunter2"));
    }
  }

  @Test
  void aSecretThatCannotBeUsedIsNamedAndNotShown(@TempDir Path folder) throws IOException {
    builder.env("EMPTY", " ").env("TWO_LINES", SECRET + "\r\nX-More: 1");
    Path large = Files.writeString(folder.resolve("large"), SECRET.repeat(2000));
    assertRejected("${ABSENT}", "The environment variable ABSENT is not set.");
    assertRejected("${EMPTY}", "The environment variable EMPTY is empty.");
    assertRejected("${TWO_LINES}", "TWO_LINES must hold one line");
    assertRejected("${file:absent.key}", "/absent.key does not exist.");
    assertRejected("${file:" + folder + "}", "is not a regular file.");
    assertRejected("${file:" + large + "}", "holds more than 16 KiB");
  }

  @Test
  void aRotatedFileIsFollowedAndABrokenOneKeepsItsLastValue(@TempDir Path folder)
      throws IOException {
    Files.writeString(folder.resolve("ai.key"), "first\r\n", UTF_16);
    String route = "routes: {a: {to: $ONE, anonymous: true, headers: {X-Key: '${file:ai.key}'}}}";
    Path policy = Files.writeString(folder.resolve("weir.yaml"), withUrls(OPEN + route));
    weir = builder.start("--policy", policy);
    assertThat(sentHead()).contains("X-Key: first");
    try (var log = new Logged("dev.weir.app.gateway")) {
      Files.delete(folder.resolve("ai.key"));
      Eventually.until("the loss is logged", () -> !log.lines().isEmpty());
      assertThat(log.lines().get(0)).contains("The last good secret stays", "weir.yaml:2");
    }
    assertThat(sentHead()).contains("X-Key: first");
    Files.writeString(folder.resolve("ai.key"), "\uFEFFsecond\n");
    Eventually.until("the new secret is sent", () -> sentHead().contains("X-Key: second"));
    assertThat(one.connections()).isOne();
  }

  private List<String> sentHead() {
    assertThat(ask("GET /").status()).isEqualTo(200);
    return one.lastHead();
  }

  private void assertRejected(String value, String message) {
    String routes = "routes:\n  a:\n    to: $ONE\n    headers:\n      X-Key: " + value;
    assertThatThrownBy(() -> start(OPEN + routes))
        .hasMessageContaining("policy.yaml:6: routes.a.headers.X-Key: ")
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }
}
