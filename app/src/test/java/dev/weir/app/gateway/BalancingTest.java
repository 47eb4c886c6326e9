package dev.weir.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Served;
import dev.weir.app.server.Wire;
import dev.weir.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which endpoint of a route gets a call, and when a call moves to another. */
class BalancingTest extends EndpointsCase {
  private static final String TWO = "routes: {api: {to: [$A, $B]}}";
  private static final String THREE = "routes: {api: {to: [$A, $B, $C]}}";

  @Test
  void idleEndpointsTakeTurnsAndABusyOneIsPassedOver() throws IOException {
    start(THREE);
    assertThat(letters(6)).isEqualTo("abcabc");

    var finish = new CountDownLatch(1);
    try (Wire slow = holdAt(a, finish)) {
      assertThat(letters(4)).isEqualTo("bcbc");
      assertThat(endpoint(0).path("in_flight").asInt()).isOne();
      finish.countDown();
      assertThat(slow.reply().body()).isEqualTo("late");
    }
    assertThat(endpoint(0).path("in_flight").asInt()).isZero();
  }

  @Test
  void aClientThatLeavesIsNoLongerInFlightAndIsNoFaultOfTheEndpoint() throws IOException {
    start(TWO);
    holdAt(a, new CountDownLatch(1)).close();
    Eventually.until("the call has ended", () -> endpoint(0).path("in_flight").asInt() == 0);
    assertThat(isUp(0)).isTrue();
  }

  @Test
  void aWriteThatWasNeverSentMovesAndTheDeadEndpointIsLeftOutUntilItIsBack() throws IOException {
    start(THREE);
    a.close();
    String body = "x".repeat(200_000);
    assertThat(send("POST /pay", body).body()).isEqualTo("b");
    assertThat(received).containsExactly("b POST /pay " + body);
    assertThat(letters(4)).isEqualTo("cbcb");
    assertThat(status().at("/routes/0/failures").asInt()).isOne();
    assertThat(endpoint(0).path("cause").asText())
        .isEqualTo("it does not accept connections (connection refused)");
    assertThat(status().path("problems")).as("no call was lost").isEmpty();

    FakeApi again = server("a", a.port());
    passTimeUntil("it is back", () -> isUp(0));
    assertThat(again.heads()).as("no request is spent on finding out").isEmpty();
    assertThat(letters(3)).isEqualTo("acb");
  }

  @Test
  void aRequestThatWasSentMovesOnlyIfItIsSafeToRepeat() {
    start(
        "routes: {get: {path: /get, to: [$A, $B]}, put: {path: /put, to: [$A, $B]},"
            + " keyed: {path: /keyed, to: [$A, $B]}, post: {path: /post, to: [$A, $B]},"
            + " large: {path: /large, to: [$A, $B]}}");
    a.answers(crashing("a"));

    assertThat(ask("GET /get").body()).isEqualTo("b");
    assertThat(send("PUT /put", "1").body()).isEqualTo("b");
    assertThat(send("POST /keyed", "2", "Idempotency-Key: k").body()).isEqualTo("b");
    assertThat(send("POST /post", "3").problem()).isEqualTo("502 upstream_unreachable");
    assertThat(received)
        .containsExactly(
            "a GET /get",
            "b GET /get",
            "a PUT /put 1",
            "b PUT /put 1",
            "a POST /keyed 2",
            "b POST /keyed 2",
            "a POST /post 3");
    assertThat(send("PUT /large", "x".repeat(Failover.MAX_REPLAY_BYTES + 1)).status())
        .isEqualTo(502);
    assertThat(status().path("problems").findValuesAsText("summary"))
        .map(summary -> summary.substring(0, summary.indexOf(" failed to answer")))
        .containsExactly("Route post", "Route large");
  }

  @Test
  void aReadMovesIfItsEndpointDiesBetweenTheHeadAndTheBody() {
    start(TWO);
    a.answers((head, wire) -> wire.send("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n").close());
    assertThat(ask("GET /x").body()).isEqualTo("b");
  }

  @Test
  void aRequestThatCrashesServersReachesAtMostThree() {
    FakeApi d = server("d", 0);
    start("routes: {api: {to: [$A, $B, $C, " + d.url() + "]}}");
    a.answers(crashing("a"));
    b.answers(crashing("b"));
    c.answers(crashing("c"));
    assertThat(ask("GET /poison").status()).isEqualTo(502);
    assertThat(d.heads()).isEmpty();
  }

  @Test
  void aSilentEndpointIsLeftOutAndItsCallIsNotRepeated() {
    start("routes: {api: {to: [$A, $B], timeout: 500ms}}");
    a.answers((head, wire) -> wire.rest());
    assertThat(ask("GET /x").problem()).isEqualTo("504 upstream_timeout");
    assertThat(b.heads()).isEmpty();
    assertThat(endpoint(0).path("cause").asText()).isEqualTo("it was silent for too long");
  }

  @Test
  void fiveGatewayErrorsInARowTakeAnEndpointOutButOtherErrorsDoNot() {
    start(TWO);
    a.answers(answering("a", 503));
    b.answers(answering("b", 500));
    assertThat(letters(14)).isEqualTo("ababababab" + "bbbb");
  }

  @Test
  void whenEveryEndpointIsDownTheyAreStillTried() throws IOException {
    start(TWO);
    a.close();
    b.close();
    assertThat(ask("GET /x").problem()).isEqualTo("502 upstream_unreachable");
    server("b", b.port());
    assertThat(letters(2)).isEqualTo("bb");
    assertThat(isUp(1)).isTrue();
  }

  @Test
  void aHealthCheckTakesAnEndpointOutBeforeAnyCallAndBringsItBack() {
    b.answers(answering("b", 500));
    start("routes: {api: {to: [$A/v1, $B/v1], health: /healthz}}");
    passTimeUntil(
        "only b is out", () -> isUp(0) && endpoint(1).path("cause").asText().endsWith("500"));
    assertThat(letters(3)).isEqualTo("aaa");
    assertThat(received).contains("a GET /healthz", "a GET /v1/x");

    b.answers((head, wire) -> wire.rest());
    passTimeUntil(
        "it hangs", () -> endpoint(1).path("cause").asText().endsWith("no answer in 3 s"));

    b.answers(answering("b", 200));
    passTimeUntil("both are in", () -> isUp(0) && isUp(1));
    assertThat(letters(2)).isEqualTo("ba");
  }

  @Test
  void aHealthCheckCarriesTheRoutesHeadersWithTheLatestSecret(@TempDir Path folder)
      throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "first");
    start(
        "routes: {api: {to: $A, health: /healthz, headers: {X-Key: '${file:%s}'}}}"
            .formatted(secret));
    Eventually.until("it is checked", () -> !a.heads().isEmpty());
    assertThat(a.heads().get(0)).contains("X-Key: first");

    Files.writeString(secret, "second");
    passTimeUntil("a check has the new secret", () -> a.lastHead().contains("X-Key: second"));
  }

  @Test
  void aResetConnectionIsDescribedInPlainWords() {
    start(TWO);
    a.answers(
        (head, wire) -> {
          wire.socket().setSoLinger(true, 0);
          wire.socket().close();
        });
    assertThat(letters(1)).isEqualTo("b");
    assertThat(endpoint(0).path("cause").asText())
        .matches("the connection broke \\(connection reset( by peer)?\\)");
  }

  @Test
  void anHttp2EndpointIsCheckedOverHttp2() {
    a.answers(answering("a", 500));
    String open = "rules: {all: {limit: 1000/s}}";
    try (Served inner = Served.with().policy(open).start("--upstream", a.url())) {
      start("routes: {api: {to: ['h2c://127.0.0.1:" + inner.port() + "', $B], health: /ready}}");
      passTimeUntil(
          "only a is out", () -> isUp(1) && endpoint(0).path("cause").asText().endsWith("500"));
      assertThat(a.lastHead()).contains("GET /ready HTTP/1.1", "Via: 2 weir");
      assertThat(letters(2)).isEqualTo("bb");

      a.answers(answering("a", 200));
      passTimeUntil("both are in", () -> isUp(0) && isUp(1));
      assertThat(letters(2)).isEqualTo("ab");
    }
  }

  @Test
  void aConnectionThatIsLoggedInKeepsItsEndpoint() throws IOException {
    start(TWO);
    try (Wire client = Wire.to(weir.port())) {
      client.send(GatewayCase.head("GET /", "Authorization: NTLM abc")).reply();
      assertThat(client.send(GatewayCase.head("GET /")).reply().body()).isEqualTo("a");
    }
    assertThat(a.connections()).isOne();
  }

  @Test
  void aReloadKeepsConnectionsAndHealthAndClosesWhatIsGoneOnceItsCallsEnd() throws IOException {
    start(THREE, "--event-loops", 1);
    c.close();
    assertThat(letters(4)).isEqualTo("abab");
    var finish = new CountDownLatch(1);
    try (Wire slow = holdAt(a, finish)) {
      reload("routes: {api: {to: [$C, $B], timeout: 9s}}");
      assertThat(isUp(0)).isFalse();
      assertThat(letters(2)).isEqualTo("bb");
      assertThat(b.connections()).isOne();

      finish.countDown();
      assertThat(slow.reply().body()).isEqualTo("late");
    }
    Eventually.until("a's connection is closed", () -> a.endedConnections() == 1);

    reload("routes: {other: {to: $A}}");
    Eventually.until("b's connection is closed", () -> b.endedConnections() == 1);
  }

  /** Sends a request that this server, whose turn it must be, answers at {@code finish}. */
  private Wire holdAt(FakeApi server, CountDownLatch finish) throws IOException {
    int before = server.heads().size();
    server.answers(
        (head, wire) -> {
          finish.await();
          wire.send(FakeApi.ok("late"));
        });
    Wire client = Wire.to(weir.port()).send(GatewayCase.head("GET /slow"));
    Eventually.until("it has arrived", () -> server.heads().size() > before);
    return client;
  }
}
