package dev.weir.app.gateway;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.server.Reply;
import dev.weir.app.server.Wire;
import dev.weir.testing.Eventually;
import dev.weir.testing.Race;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LimitsTest extends GatewayCase {
  @Test
  void threeHundredRacingRequestsReachTheUpstreamOneHundredTimes() {
    start("rules: {all: {limit: 100/min}}", "--event-loops", 4);
    List<Reply> replies = Race.of(300, racer -> ask("GET /"));
    assertThat(replies.stream().collect(groupingBy(Reply::status, counting())))
        .isEqualTo(Map.of(200, 100L, 429, 200L));
    assertThat(api.heads()).hasSize(100);

    weir.clock().advance(Duration.ofSeconds(Long.parseLong(ask("GET /").header("Retry-After"))));
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void aSlotIsFreeByTheTimeTheClientHasItsResponse() {
    start(ONE_SLOT, "--event-loops", 2);
    for (int i = 0; i < 100; i++) {
      assertThat(ask("GET /").status()).isEqualTo(200);
    }
  }

  @Test
  void hangingUpReturnsTheSlotAndEndsTheUpstreamsWork() throws IOException {
    start(ONE_SLOT);
    for (String sent : List.of("", CHUNKED + "1\r\na\r\n")) {
      api.answers((head, wire) -> wire.send(sent));
      int before = api.heads().size();
      try (Wire client = open("GET /slow")) {
        Eventually.until("the request arrives", () -> api.heads().size() > before);
        if (!sent.isEmpty()) {
          client.head();
        }
        assertThat(ask("GET /").status()).isEqualTo(429);
      }
      Eventually.until("the upstream is let go", () -> api.endedConnections() == before + 1);
    }
    api.answers((head, wire) -> wire.send(FakeApi.ok("")));
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void aRequestPipelinedBehindAnUnreadBodyStillReturnsItsSlot() throws IOException {
    start("rules: {all: {limit: 1 concurrent}, no: {path: /no, limit: 0/s}}");
    api.answers((head, wire) -> {});
    try (Wire client = Wire.to(weir.port())) {
      client.send(head("POST /no", "Content-Length: 2") + "hi" + head("GET /slow"));
      assertThat(client.reply().status()).isEqualTo(403);
      Eventually.until("the second arrives", () -> api.heads().size() == 1);
    }
    Eventually.until("the upstream is let go", () -> api.endedConnections() == 1);
    api.answers((head, wire) -> wire.send(FakeApi.ok("")));
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void aQueuedRequestKeepsItsBodyAndOneThatLeftIsNeverSent() throws IOException {
    start("rules: {all: {limit: 1/min, wait: 5min}}");
    ask("GET /first");
    api.answers((head, wire) -> wire.send(FakeApi.ok(wire.readThrough("!"))));
    Wire leaver = open("GET /left");
    Eventually.until("one waits", () -> weir.weir().stats().waiters() == 1);
    try (Wire stayer = open("POST /stayed", "Content-Length: 3").send("hi!")) {
      Eventually.until("two wait", () -> weir.weir().stats().waiters() == 2);
      leaver.close();
      Eventually.until("one has left", () -> weir.weir().stats().waiters() == 1);
      weir.clock().advance(Duration.ofMinutes(1));
      assertThat(stayer.reply().body()).isEqualTo("hi!");
    }
    assertThat(api.heads()).hasSize(2);
  }

  @Test
  void onlyTheStatusesThatAreNotRefundedCount() {
    start("rules: {login: {limit: 1/min, refund-on: [2xx]}}");
    assertThat(List.of(ask("GET /"), ask("GET /"))).allMatch(reply -> reply.status() == 200);
    api.answers((head, wire) -> wire.send(FakeApi.response(401, "")));
    assertThat(ask("GET /").status()).isEqualTo(401);
    assertThat(ask("GET /").status()).isEqualTo(429);
  }

  @Test
  void anExhaustedUpstreamIsLeftAloneForAsLongAsItAsks() {
    start("rules: {api: {per: all, limit: 100/s, follow-upstream: true, max-pause: 1min}}");
    api.answers((head, wire) -> wire.send(FakeApi.response(429, "theirs", "Retry-After: 30")));
    Reply theirs = ask("GET /");
    assertThat(theirs.body()).isEqualTo("theirs");
    assertThat(theirs.header("Retry-After")).isEqualTo("30");
    assertThat(theirs.header("X-RateLimit-Remaining")).isEqualTo("0");
    assertThat(theirs.header("RateLimit")).isEqualTo("\"api\";r=0;t=30");
    Reply ours = ask("GET /");
    assertThat(ours.header("Retry-After")).isEqualTo("30");
    assertThat(theirs.header("X-RateLimit-Reset")).isEqualTo(ours.header("X-RateLimit-Reset"));
    assertThat(api.heads()).hasSize(1);

    weir.clock().advance(Duration.ofSeconds(30));
    api.answers(
        (head, wire) ->
            wire.send(FakeApi.ok("last", "X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 900")));
    Reply last = ask("GET /");
    assertThat(last.body()).isEqualTo("last");
    assertThat(last.header("RateLimit")).isEqualTo("\"api\";r=0;t=60");
    assertThat(ask("GET /").header("Retry-After")).isEqualTo("60");
  }

  @Test
  void aNameOutsideAsciiHasItsOwnLimitAndReachesTheUpstreamWhole() {
    start(
        """
        callers: {trusted-proxies: [127.0.0.1], headers: {user: X-User-Id, tenant: X-Org}}
        rules: {api: {limit: {default: 1/min, "tenant:Müller": 500/min}}}
        """);
    // The wire is Latin-1, so these are the bytes of José and Müller in UTF-8.
    Reply reply = ask("GET /", "X-User-Id: JosÃ©", "X-Org: MÃ¼ller");
    assertThat(reply.header("X-RateLimit-Limit")).isEqualTo("500");
    assertThat(api.lastHead()).contains("X-Weir-Caller: user:Jos%C3%A9", "X-User-Id: JosÃ©");
  }

  @Test
  void aRefusedUploadIsNeverInvited() throws IOException {
    start("rules: {all: {limit: 0/min}}");
    try (Wire client = open("PUT /", "Content-Length: 1000000", "Expect: 100-continue")) {
      Reply reply = client.reply();
      assertThat(reply.problem()).isEqualTo("403 limit_unreachable");
      assertThat(reply.header("Connection")).isEqualTo("close");
    }
  }
}
