package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Call;
import java.io.IOException;
import java.time.Duration;

/**
 * Requests to the admin API and to a workspace of a link server in this process. An input is a
 * method and a target, header lines, an empty line and a body.
 */
final class AdminProperties {
  private static final String PRIVATE_TITLE = "Only in the workspace";
  private static final Served SERVER =
      Served.with()
          .policy(
              """
              plans: [free, pro]
              responses: {usage-path: /v1/usage}
              rules:
                wrong-proofs: {on-demand: true, limit: unlimited}
                all: {limit: unlimited, record: true}
                pdf: {path: /pdf, per: [tenant, "header:X-Token"], limit: 1000000/day, ban: {after: 9/min, for: 1min}}
              """)
          .start("--links=open");
  private static final String KEY_ID =
      post("/admin/keys").json("{\"tenant\": \"acme\"}").send().json().findValue("id").asText();
  private static final String LINK_ID = makeLink("", "Anyone's").at("/link/id").asText();
  private static String workspaceToken = makeWorkspace();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(SERVER::close));
  }

  private AdminProperties() {}

  /** {@code $KEY} and {@code $LINK} stand for ids. It is sent without the token, and with it. */
  static void admin(byte[] input) throws IOException {
    String request =
        new String(input, ISO_8859_1).replace("$KEY", KEY_ID).replace("$LINK", LINK_ID);
    FuzzResponse stranger = FuzzResponse.to(request, SERVER.adminPort());
    if (stranger == null) {
      return;
    }
    require(
        stranger.status() >= 400 || !request.matches("(?s)\\S+ /admin/.*"),
        "nothing is served without a token",
        stranger);
    String authorized =
        request.replaceFirst("\n", "\nAuthorization: Bearer " + SERVER.adminToken() + "\n");
    FuzzResponse answer = FuzzResponse.allowingConflict(authorized, SERVER.adminPort());
    if (answer.status() >= 400 && !answer.body().isEmpty()) {
      same(answer.json().path("status").asInt(), answer.status(), "an error is a problem body");
    }
  }

  /** {@code $TOKEN} stands for a workspace's token. */
  static void workspaces(byte[] input) throws IOException {
    String request = new String(input, ISO_8859_1);
    String token = workspaceToken;
    FuzzResponse answer =
        FuzzResponse.allowingConflict(request.replace("$TOKEN", token), SERVER.port());
    if (answer == null) {
      return;
    }
    if (!request.lines().findFirst().orElseThrow().contains("$TOKEN")) {
      require(!answer.toString().contains(token), "only its holder is shown a token", answer);
      require(!answer.body().contains(PRIVATE_TITLE), "only a token opens a workspace", answer);
    } else if (answer.status() < 300) {
      same(answer.headers().get("cache-control"), "no-store", "no cache keeps a workspace's page");
    }
    if (answer.status() < 300 && request.contains("/rotate")) {
      workspaceToken = makeWorkspace();
    }
  }

  private static Call post(String path) {
    return SERVER.admin("POST", path).header("Authorization", "Bearer " + SERVER.adminToken());
  }

  private static String makeWorkspace() {
    SERVER.clock().advance(Duration.ofDays(1)); // An address may make only so many.
    String url =
        SERVER
            .post("/api/workspaces")
            .json("{\"name\": \"shop\"}")
            .send()
            .json()
            .get("url")
            .asText();
    String token = url.substring(url.indexOf('~') + 1);
    same(
        makeLink("/~" + token, PRIVATE_TITLE).at("/link/title").asText(),
        PRIVATE_TITLE,
        "it is made");
    return token;
  }

  private static JsonNode makeLink(String prefix, String title) {
    return SERVER
        .post(prefix + "/api/links")
        .json("{\"destination_url\": \"https://example.com/\", \"title\": \"" + title + "\"}")
        .send()
        .json();
  }
}
