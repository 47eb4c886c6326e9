package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.fitsAHeader;
import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Json;
import java.io.IOException;
import java.time.Duration;

/** Requests to the decision API and the hooks of a server in this process. */
final class DecisionProperties {
  private static final Served SERVER =
      Served.with()
          .policy(
              """
              plans: [free, pro]
              callers: {trusted-proxies: [10.0.0.0/8], headers: {user: User, tenant: Tenant, plan: Plan}}
              rules:
                pdf:
                  on-demand: true
                  limit: {anonymous: 0/s, free: [10/min, 2 concurrent], pro: 9/s burst 20, "user:big": unlimited}
                  max-pause: 30s
                  max-hold: 30s
                  record: true
                trial: {on-demand: true, limit: 0/min, shadow: true, max-pause: 30s}
                login: {host: api.example, path: /login, methods: POST, limit: 1/min fixed, max-pause: 30s}
                items: {path: "/items/{id}", per: "header:X-Token", limit: {pro: 5/s, default: 0/s}, max-pause: 30s}
              """)
          .start("--links=off");

  private static final String CLIENT = "203.0.113.7";
  private static long tickets;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(SERVER::close));
  }

  private DecisionProperties() {}

  /** A body, sent to each route. {@code $TICKET} stands for a fresh ticket. */
  static void decisions(byte[] input) throws IOException {
    String body = new String(input, ISO_8859_1);
    letEverythingExpire();
    FuzzResponse decided = post("", body);
    if (decided.status() == 200) {
      checkDecision(decided.json(), Json.read(input).path("peek").asBoolean());
    }
    FuzzResponse paused = post("/pause", body);
    require(paused.json().path("seconds").asLong() <= 30, "a pause keeps to max-pause", paused);
    if (body.contains("$TICKET")) {
      String claim = "{\"claims\": [{\"rule\": \"pdf\", \"key\": \"own-" + tickets++ + "\"}]}";
      body = body.replace("$TICKET", post("", claim).json().get("ticket").asText());
    }
    post("/settle", body);
  }

  /** Header lines, sent to both hooks. */
  static void hooks(byte[] input) throws IOException {
    String headers = new String(input, ISO_8859_1);
    if (headers.contains("\n\n")
        || headers.startsWith("\n")
        || headers.endsWith("\n")
        || headers.isEmpty()) {
      return;
    }
    FuzzResponse whole = hook("forward-auth", headers);
    if (whole == null) {
      return;
    }
    FuzzResponse folded = hook("auth-request", headers);
    String refusal = folded.headers().get("x-weir-status");
    int status =
        folded.status() == 204
            ? 200
            : refusal == null ? folded.status() : Integer.parseInt(refusal);
    same(whole.status(), status, "both hooks decide alike");
    same(
        whole.headers().get("x-weir-caller"),
        folded.headers().get("x-weir-caller"),
        "both hooks name one caller");
    if (refusal != null) {
      same(
          Json.MAPPER.readTree(
              folded
                  .headers()
                  .get("x-weir-body")
                  .replace(
                      folded.headers().get("x-request-id"), whole.headers().get("x-request-id"))),
          whole.json(),
          "a header carries the whole refusal, with its own request id");
    }

    FuzzResponse direct = hook("forward-auth", headers + "\nX-Forwarded-For: " + CLIENT);
    if (direct.status() == 200) {
      same(
          direct.headers().get("x-weir-caller"),
          "ip:" + CLIENT,
          "an untrusted client cannot choose who it is");
    }
  }

  private static void checkDecision(JsonNode answer, boolean peek) throws IOException {
    boolean allowed = answer.get("allowed").asBoolean();
    same(answer.has("body"), !allowed, "only a refusal has a body to pass on");
    same(answer.has("ticket"), allowed && !peek, "only a grant has a ticket");
    answer.get("headers").forEach(value -> fitsAHeader(value.asText()));
    for (JsonNode usage : answer.get("usages")) {
      long remaining = usage.path("remaining").asLong();
      require(
          remaining >= 0 && remaining <= usage.path("capacity").asLong(),
          "what remains is within the limit",
          usage);
    }
    if (answer.has("ticket")) {
      String settle = "{\"ticket\": " + answer.get("ticket") + "}";
      require(
          post("/settle", settle).json().path("settled").asBoolean(), "a ticket settles", settle);
      require(
          !post("/settle", settle).json().get("settled").asBoolean(),
          "a ticket settles once",
          settle);
    }
  }

  private static FuzzResponse post(String route, String body) throws IOException {
    FuzzResponse answer =
        FuzzResponse.to("POST /v1/decisions" + route + "\n\n" + body, SERVER.adminPort());
    if (answer.status() != 200) {
      same(answer.json().path("status").asInt(), answer.status(), "an error is a problem body");
    }
    return answer;
  }

  private static FuzzResponse hook(String name, String headers) throws IOException {
    letEverythingExpire();
    return FuzzResponse.to("GET /v1/" + name + "\n" + headers + "\n\n", SERVER.adminPort());
  }

  /**
   * Keeps inputs independent of each other, and stops a request from waiting for ever on the fake
   * clock.
   */
  private static void letEverythingExpire() {
    SERVER.clock().advance(Duration.ofMinutes(2));
  }
}
