package dev.weir.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.server.Reply;
import dev.weir.app.server.Wire;
import java.io.IOException;
import java.net.SocketException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What RFC 9110 and RFC 9112 ask of a gateway, beyond passing headers and bodies. */
class ProxySemanticsTest extends GatewayCase {
  @Test
  void anHttp10ClientIsResetWhenTheUpstreamDiesAmidABody() throws IOException {
    start(OPEN);
    var seen = new CountDownLatch(1);
    api.answers(
        (head, wire) -> {
          wire.send(CHUNKED + "4\r\nhalf\r\n");
          seen.await();
          wire.close();
        });
    try (Wire client = Wire.to(weir.port()).send("GET / HTTP/1.0\r\n\r\n")) {
      client.readThrough("half");
      seen.countDown();
      assertThatThrownBy(() -> client.socket().getInputStream().read())
          .isInstanceOf(SocketException.class)
          .hasMessageContaining("reset");
    }
  }

  @Test
  void anHttp10ClientGetsALargeStreamWholeWithNoReset() throws IOException {
    start(OPEN);
    String chunk = "10000\r\n" + "a".repeat(0x10000) + "\r\n";
    api.answers((head, wire) -> wire.send(CHUNKED + chunk.repeat(128) + "0\r\n\r\n"));
    try (Wire client = Wire.to(weir.port()).send("GET / HTTP/1.0\r\n\r\n")) {
      assertThat(client.head()).startsWith("HTTP/1.0 200").doesNotContain("chunked");
      assertThat(client.socket().getInputStream().readAllBytes().length).isEqualTo(8 << 20);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\nabc",
        "HTTP/1.1 1000 Odd\r\nContent-Length: 0\r\n\r\n",
        "HTTP/1.1 99 Odd\r\nContent-Length: 0\r\n\r\n",
        "RTSP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n"
      })
  void aResponseThatCannotBePassedOnAsItWasMeantIsABadGateway(String response) {
    start(OPEN);
    api.answers((head, wire) -> wire.send(response));
    assertThat(ask("GET /").problem()).isEqualTo("502 upstream_unreachable");
  }

  @Test
  void earlyHintsArriveEarlyAndAnHttp10ClientGetsNone() throws IOException {
    start(OPEN);
    var hinted = new CountDownLatch(1);
    api.answers(
        (head, wire) -> {
          wire.send("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n");
          hinted.await();
          wire.send(FakeApi.ok("done"));
        });
    try (Wire client = open("GET /")) {
      assertThat(client.reply().status()).isEqualTo(103);
      hinted.countDown();
      assertThat(client.reply().body()).isEqualTo("done");
    }
    assertThat(Wire.ask(weir.port(), "GET / HTTP/1.0\r\n\r\n").body()).isEqualTo("done");
  }

  @Test
  void trailersReachTheUpstreamButCannotSpeakForTheGateway() throws IOException {
    start(OPEN);
    api.answers((head, wire) -> wire.send(FakeApi.ok(wire.head())));
    try (Wire client = open("POST /", "Transfer-Encoding: chunked")) {
      client.send(
          "2\r\nhi\r\n0\r\nChecksum: abc\r\nX-Weir-Plan: pro\r\nX-Real-IP: 1.2.3.4\r\n\r\n");
      assertThat(client.reply().body()).isEqualTo("2\r\nhi\r\n0\r\nChecksum: abc\r\n\r\n");
    }
  }

  @Test
  void viaNamesTheClientsProtocolAfterEarlierHops() {
    start(OPEN);
    Wire.ask(weir.port(), "GET / HTTP/1.0\r\nVia: 1.1 edge\r\n\r\n");
    assertThat(api.lastHead()).containsSubsequence("Via: 1.1 edge", "Via: 1.0 weir");
  }

  @Test
  void everyHeaderThatConnectionListsIsDropped() {
    start(OPEN);
    List<String> names = IntStream.range(0, 250).mapToObj(i -> "H" + i).toList();
    ask("GET /", "Connection: " + String.join(" , ", names), String.join(": 1\r\n", names) + ": 1");
    assertThat(api.lastHead())
        .noneMatch(line -> line.matches("H\\d+: 1"))
        .contains("Via: 1.1 weir");
  }

  @Test
  void linksAndCookiePathsAreMappedAsLocationIs() {
    start(OPEN, "--upstream", api.url() + "/app");
    api.answers(
        (head, wire) ->
            wire.send(
                FakeApi.ok(
                    "",
                    "Set-Cookie: sid=1; Path=/app",
                    "Set-Cookie: path=/app;path=/app/cart; Secure",
                    "Set-Cookie: other=1; Path=/application",
                    "Link: <" + api.url() + "/app/p?page=2>; rel=\"next\", <https://x.test/app>",
                    "Content-Location: /app/p$1.json",
                    "Refresh: 5; URL=" + api.url() + "/app/done")));

    Reply reply = ask("GET /p");

    assertThat(reply.headers("Set-Cookie"))
        .containsExactly(
            "sid=1; Path=/", "path=/app;path=/cart; Secure", "other=1; Path=/application");
    assertThat(reply.header("Link")).isEqualTo("</p?page=2>; rel=\"next\", <https://x.test/app>");
    assertThat(reply.header("Content-Location")).isEqualTo("/p$1.json");
    assertThat(reply.header("Refresh")).isEqualTo("5; URL=/done");
  }

  /** The second byte of an A with a ring is 0x85, which a pattern can take for a line's end. */
  @Test
  void aLocationInUtf8IsMappedAsOneUrl() {
    start(OPEN, "--upstream", api.url() + "/app");
    api.answers(
        (head, wire) -> wire.send(FakeApi.response(302, "", "Location: /app/\u00c3\u0085/app/a")));
    assertThat(ask("GET /").header("Location")).isEqualTo("/\u00c3\u0085/app/a");
  }

  @Test
  void aRedirectToTheUpstreamsOwnAddressOverHttpsIsMapped() {
    start("callers: {trusted-proxies: [127.0.0.1]}\n" + OPEN);
    String own = "https://127.0.0.1:" + api.port();
    api.answers((head, wire) -> wire.send(FakeApi.response(302, "", "Location: " + own + "/in")));
    assertThat(ask("GET /", "X-Forwarded-Proto: https").header("Location")).isEqualTo("/in");
  }

  @ParameterizedTest
  @CsvSource({
    "http://app,    true,  https://app/a,     /a",
    "http://app,    false, https://app/a,     https://app/a",
    "http://app:80, false, HTTP://App/a,      /a",
    "http://app,    false, //app:80/a,        /a",
    "https://app,   true,  http://app/a,      http://app/a",
    "http://app:81, true,  https://app/a,     https://app/a",
    "http://app,    true,  http://app@evil/a, http://app@evil/a"
  })
  void anotherSchemeOnADefaultPortIsTheUpstreamOnlyBehindTls(
      String upstream, boolean https, String location, String expected) {
    var rewriter = new UrlRewriter(UpstreamUrl.of(URI.create(upstream)), "", "/", null, https);
    assertThat(rewriter.toGateway(location)).isEqualTo(expected);
  }

  @Test
  void theLimitOnBodiesDoesNotApplyToAWebSocket() throws IOException {
    start(OPEN, "--max-body", "10");
    String upgrade = "Connection: Upgrade\r\nUpgrade: websocket";
    api.answers(
        (head, wire) ->
            wire.send("HTTP/1.1 101 Go\r\n" + upgrade + "\r\n\r\n").send(wire.readThrough("!")));
    try (Wire client = open("GET /", upgrade).send("sent before the answer, ")) {
      client.head();
      assertThat(client.send("and after!").readThrough("!"))
          .isEqualTo("sent before the answer, and after!");
    }
  }
}
