package dev.weir.app.gateway;

import static io.netty.handler.codec.http2.Http2Error.CANCEL;
import static io.netty.handler.codec.http2.Http2Error.ENHANCE_YOUR_CALM;
import static io.netty.handler.codec.http2.Http2Error.HTTP_1_1_REQUIRED;
import static io.netty.handler.codec.http2.Http2Error.INTERNAL_ERROR;
import static io.netty.handler.codec.http2.Http2Error.NO_ERROR;
import static io.netty.handler.codec.http2.Http2Error.REFUSED_STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.Logged;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Http2Wire;
import dev.weir.app.server.Http2Wire.Message;
import dev.weir.app.server.Reply;
import dev.weir.app.server.Wire;
import io.netty.handler.codec.http2.Http2Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upstream that speaks HTTP/2, played frame by frame by the test. */
class Http2UpstreamTest extends GatewayCase {
  private static final int WINDOW = 65_535;

  private final ServerSocket port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<AutoCloseable> opened = new ArrayList<>();

  Http2UpstreamTest() throws IOException {
    port.setSoTimeout(15_000);
  }

  private void startH2c(Object... flags) {
    List<Object> all = new ArrayList<>(List.of(flags));
    all.addAll(List.of("--upstream", "h2c://127.0.0.1:" + port.getLocalPort()));
    start(OPEN, all.toArray());
  }

  @AfterEach
  void hangUp() throws Exception {
    port.close();
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Test
  void aRequestAndItsResponsePassWithTheirTrailers() throws IOException {
    startH2c();
    Wire client =
        send(
            "POST /caf\u00c3\u00a9?a=%zz",
            "Transfer-Encoding: chunked", "Cookie: a=1; b=2", "TE: gzip");
    client.send("2\r\nhi\r\n0\r\nX-Check: 2\r\n\r\n");
    Http2Wire upstream = accept();
    Message request = upstream.await(1);
    assertThat(request.heads.get(0))
        .containsEntry(":method", "POST")
        .containsEntry(":scheme", "http")
        .containsEntry(":authority", "127.0.0.1:" + port.getLocalPort())
        .containsEntry(":path", "/caf\u00c3\u00a9?a=%zz")
        .containsEntry("cookie", "a=1; b=2")
        .doesNotContainKeys("host", "transfer-encoding", "te");
    assertThat(request.body + request.field("x-check")).isEqualTo("hi2");

    upstream.headers(1, false, ":status", "103", "link", "</a>");
    upstream
        .headers(1, false, ":status", "200")
        .data(1, "ok", false)
        .headers(1, true, "x-sum", "7");
    assertThat(client.head()).startsWith("HTTP/1.1 103");
    assertThat(client.head()).startsWith("HTTP/1.1 200").contains("chunked");
    assertThat(client.head()).isEqualTo("2\r\nok\r\n0\r\nx-sum: 7\r\n\r\n");
    assertThat(upstream.sync().on(1).reset).isNull();
  }

  @Test
  void thePreservedHostIsTheAuthorityAndWeirItselfSaysContinue() throws IOException {
    startH2c("--preserve-host");
    Wire client = send("POST /", "Content-Length: 2", "Expect: 100-continue");
    Http2Wire upstream = accept();
    assertThat(client.head()).startsWith("HTTP/1.1 100");
    client.send("hi");
    assertThat(upstream.await(1).heads.get(0))
        .containsEntry(":authority", "shop.example")
        .doesNotContainKeys("host", "expect");
    answer(upstream, 1);
    assertThat(client.reply().body()).isEqualTo("fine");
  }

  @Test
  void callsShareOneConnectionUpToTheUpstreamsLimitOfStreams() throws IOException {
    startH2c();
    List<Wire> clients = List.of(send("GET /"), send("GET /"), send("GET /"), send("GET /"));
    Http2Wire first = accept(new Http2Settings().maxConcurrentStreams(3));
    first.await(5);
    Http2Wire second = accept();
    for (int id : List.of(5, 1, 3)) {
      answer(first, id);
    }
    answer(second, 1);
    for (Wire client : clients) {
      assertThat(client.reply().body()).isEqualTo("fine");
    }
    Wire later = send("GET /");
    answer(first, 7);
    assertThat(later.reply().body()).isEqualTo("fine");
  }

  @Test
  void aPostAboveTheLastStreamOfAGoAwayIsSentAgainAndOneBelowItFinishes() throws IOException {
    startH2c();
    Wire early = post("early");
    Http2Wire old = accept();
    old.await(1);
    Wire late = post("l".repeat(200_000));
    old.readUntil(() -> old.on(3).body.length() > 60_000).goAway(1);

    Http2Wire fresh = accept();
    fresh.awaitHead(1);
    assertThat(fresh.grant(1, 200_000).await(1).body).hasSize(200_000);
    answer(fresh, 1);
    answer(old, 1);
    assertThat(late.reply().body() + early.reply().body()).isEqualTo("finefine");
    assertThat(old.awaitGoAways(1)).containsExactly("0 NO_ERROR");
  }

  @Test
  void aPostThatIsRefusedEachTimeIsTriedThreeTimesAndMayBeRetried() throws IOException {
    startH2c();
    Wire client = post("body");
    for (int i = 0; i < 3; i++) {
      Http2Wire upstream = accept();
      assertThat(upstream.await(1).body).hasToString("body");
      upstream.reset(1, REFUSED_STREAM);
    }
    Reply reply = client.reply();
    assertThat(reply.problem()).isEqualTo("502 upstream_unreachable");
    assertThat(reply.header("x-should-retry")).isEqualTo("true");
  }

  @Test
  void aBurstPassesAnUpstreamThatServesOneRequestOnEachConnection() throws IOException {
    startH2c();
    List<Wire> clients = List.of(post("a"), post("b"), post("c"), post("d"));
    for (int lastStream : List.of(7, 5, 1, 1)) {
      Http2Wire upstream = accept();
      upstream.await(lastStream);
      answer(upstream.goAway(1), 1);
    }
    for (Wire client : clients) {
      assertThat(client.reply().body()).isEqualTo("fine");
    }
  }

  @Test
  void aPostThatMayHaveBeenProcessedIsNeverSentAgain() throws IOException {
    startH2c();
    Wire reset = post("a");
    Http2Wire upstream = accept();
    upstream.await(1);
    upstream.reset(1, INTERNAL_ERROR);
    assertThat(reset.reply().header("x-should-retry")).isEqualTo("false");

    Wire answeredFirst = post("b");
    upstream.await(3);
    Wire dropped = post("c");
    upstream.await(5);
    upstream.headers(3, false, ":status", "100").reset(3, REFUSED_STREAM).sync().close();
    assertThat(answeredFirst.reply().problem()).isEqualTo("502 upstream_unreachable");
    assertThat(dropped.reply().problem()).isEqualTo("502 upstream_unreachable");
  }

  @Test
  void aGetOnAConnectionThatDiesIsSentAgain() throws IOException {
    startH2c();
    Wire client = send("GET /");
    Http2Wire dying = accept();
    answer(dying, 1);
    client.reply();
    client.send(head("GET /"));
    dying.await(3);
    dying.close();
    answer(accept(), 1);
    assertThat(client.reply().body()).isEqualTo("fine");
  }

  @Test
  void aGrpcCallWhoseUpstreamDiesInTheMiddleEndsAsUnavailable() throws IOException {
    startH2c();
    Http2Wire client = own(Http2Wire.to(weir.port()));
    client.request(1, "POST /shop.Orders/List", true, "content-type", "application/grpc");
    Http2Wire upstream = accept();
    assertThat(upstream.await(1).field("te")).isEqualTo("trailers");
    upstream.headers(1, false, ":status", "200", "content-type", "application/grpc");
    client.awaitHead(1);
    upstream.close();
    assertThat(client.await(1).field("grpc-status")).isEqualTo("14");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUpstreamThatAsksForHttp11GetsThatRequestAndLaterOnesThatWay(boolean byGoAway)
      throws IOException {
    startH2c();
    Wire client = post("body");
    Http2Wire upstream = accept();
    upstream.await(1);
    if (byGoAway) {
      upstream.goAway(0, HTTP_1_1_REQUIRED);
    } else {
      upstream.reset(1, HTTP_1_1_REQUIRED);
    }
    Wire plain = own(new Wire(port.accept()));
    assertThat(plain.readThrough("\r\n")).startsWith("POST / HTTP/1.1");
    plain.readThrough("body");
    plain.send(FakeApi.ok("fine"));
    assertThat(client.reply().body()).isEqualTo("fine");

    client.send(head("GET /later"));
    assertThat(plain.head()).startsWith("GET /later HTTP/1.1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Content-Length: 9000000", "Transfer-Encoding: chunked"})
  void anUploadTooLargeToKeepIsSentAgainIfItIsRefusedAtItsStart(String framing) throws IOException {
    startH2c();
    Wire client = send("POST /", framing);
    client.send((framing.endsWith("chunked") ? "fffff\r\n" : "") + "x".repeat(100_000));
    Http2Wire old = accept();
    old.awaitHead(1);
    old.grant(1, WINDOW).readUntil(() -> old.on(1).body.length() == 100_000).goAway(0);

    Http2Wire fresh = accept();
    fresh.awaitHead(1);
    fresh.grant(1, WINDOW).readUntil(() -> fresh.on(1).body.length() == 100_000);
    client.send("!");
    fresh.readUntil(() -> fresh.on(1).body.length() > 100_000);
    assertThat(fresh.on(1).body).hasToString("x".repeat(100_000) + "!");
  }

  @Test
  void anUploadThatUsesUpTheConnectionsWindowHoldsUpNoLaterCall() throws IOException {
    startH2c();
    post("x".repeat(100_000));
    Http2Wire full = accept();
    full.readUntil(() -> full.on(1).body.length() == WINDOW);

    Wire other = post("small");
    answer(accept(), 1);
    assertThat(other.reply().body()).isEqualTo("fine");
  }

  @Test
  void aLargeHeadThatEndsItsConnectionEndsNoOtherCall() throws IOException {
    startH2c();
    Wire other = post("body");
    Http2Wire shared = accept();
    shared.await(1);

    Wire large = send("POST /", "Cookie: " + "x".repeat(9000), "Content-Length: 0");
    Http2Wire alone = accept();
    alone.await(1);
    alone.goAway(1, ENHANCE_YOUR_CALM).close();
    assertThat(large.reply().problem()).isEqualTo("502 upstream_unreachable");
    answer(shared, 1);
    assertThat(other.reply().body()).isEqualTo("fine");
  }

  @Test
  void aFallbackIsSpokenToOverHttp2AlthoughItsRouteAskedForHttp11() throws IOException {
    String routes = "routes: {a: {to: '%1$s', fallback: b}, b: {on-demand: true, to: '%1$s'}}\n";
    start(routes.formatted("h2c://127.0.0.1:" + port.getLocalPort()) + OPEN);
    Wire client = post("body");
    Http2Wire upstream = accept();
    upstream.await(1);
    upstream.reset(1, HTTP_1_1_REQUIRED);
    Wire plain = own(new Wire(port.accept()));
    plain.readThrough("body");
    plain.send(FakeApi.response(529, ""));
    answer(accept(), 1);
    assertThat(client.reply().body()).isEqualTo("fine");
  }

  @Test
  void aResponseThatHttp11WouldReadDifferentlyIsABadGateway() throws IOException {
    startH2c();
    Wire client = send("GET /");
    Http2Wire upstream = accept();
    String[][] heads = {
      {":status", "200", "content-length", "10"},
      {":status", "200", "x-a", "b\r\nSet-Cookie: c"},
      {":status", "200", "transfer-encoding", "chunked"},
      {":status", "101"},
      {":status", "103"},
      {":status", "two"},
      {":status", "2000"},
      {"x-a", "b"}
    };
    int id = 1;
    for (String[] fields : heads) {
      upstream.await(id);
      upstream.headers(id, true, fields);
      Reply reply = client.reply();
      assertThat((reply.status() == 103 ? client.reply() : reply).problem())
          .as(String.join(" ", fields))
          .isEqualTo("502 upstream_unreachable");
      client.send(head("GET /"));
      id += 2;
    }
    answer(upstream, id);
    assertThat(client.reply().body()).isEqualTo("fine");
  }

  @Test
  void anEarlyAnswerIsPassedOnAlthoughTheUpstreamThenStopsTheUpload() throws IOException {
    startH2c();
    Wire client = send("POST /", "Content-Length: 1000").send("a");
    Http2Wire upstream = accept();
    upstream.awaitHead(1);
    upstream.headers(1, false, ":status", "413").data(1, "no", true).reset(1, NO_ERROR);
    assertThat(client.head()).startsWith("HTTP/1.1 413");
  }

  @Test
  void aSlowClientClosesOnlyItsOwnStreamsWindow() throws IOException {
    startH2c("--buffer-memory", "1MiB");
    Http2Wire slow = own(Http2Wire.to(weir.port(), new Http2Settings().initialWindowSize(0)));
    slow.request(1, "GET /", true);
    Http2Wire upstream = accept();
    upstream.await(1);
    upstream.headers(1, false, ":status", "200");
    int sent = 0;
    while (sent + 16_000 <= WINDOW + upstream.sync().on(1).windowGranted) {
      upstream.data(1, "x".repeat(16_000), false);
      sent += 16_000;
      assertThat(sent).isLessThan(4 * WINDOW);
    }

    Wire other = send("GET /");
    answer(upstream, 3);
    assertThat(other.reply().body()).isEqualTo("fine");
    upstream.headers(1, true, "x-sum", "7").sync().close();
    assertThat(slow.grant(1, sent).await(1).body).hasSize(sent);
    assertThat(slow.on(1).field("x-sum")).isEqualTo("7");
  }

  @Test
  void anUploadGoesOnlyAsFastAsTheUpstreamOpensItsWindow() throws IOException {
    startH2c("--buffer-memory", "1MiB");
    int length = 8 << 20;
    Wire client = send("POST /", "Content-Length: " + length);
    CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> fill(client, length));
    Http2Wire upstream = accept();
    upstream.readUntil(() -> upstream.on(1).body.length() == WINDOW).sync();
    assertThat(upstream.grant(1, length).await(1).body.length()).isEqualTo(length);
    answer(upstream, 1);
    sending.join();
    assertThat(client.reply().body()).isEqualTo("fine");
  }

  @Test
  void aClientThatLeavesCancelsItsStreamAndAHundredSuchRenewTheConnection() throws IOException {
    startH2c();
    Http2Wire client = own(Http2Wire.to(weir.port())).request(1, "GET /", true);
    Http2Wire upstream = accept();
    for (int id = 1; id < 200; id += 2) {
      upstream.await(id);
      client.reset(id, CANCEL).request(id + 2, "GET /", true);
      assertThat(upstream.awaitReset(id)).isEqualTo(CANCEL);
    }
    answer(accept(), 1);
    assertThat(client.await(201).outcome()).isEqualTo("200 fine");
  }

  @Test
  void anH2cUrlForAServerOfHttp11IsNamedAsTheFault() throws IOException {
    startH2c();
    try (var log = new Logged("dev.weir.app.gateway")) {
      Wire client = send("GET /");
      own(new Wire(port.accept())).send(FakeApi.response(400, "What?"));
      assertThat(client.reply().problem()).isEqualTo("502 upstream_unreachable");
      assertThat(log.lines()).anyMatch(line -> line.contains("it does not speak HTTP/2"));
    }
  }

  @Test
  void alpnChoosesHttp2ButALargeHeadALoginOrAWebSocketKeepsToHttp11(@TempDir Path folder)
      throws Exception {
    var certificate = TestCertificate.make(folder, "inner", TestCertificate.EC, "localhost");
    start(OPEN, "--tls-cert", certificate.chain(), "--tls-key", certificate.key());
    Served front =
        own(
            Served.start(
                "--upstream",
                "https://localhost:" + weir.port(),
                "--upstream-ca",
                certificate.chain()));
    assertThat(front.get("/").send().body()).isEqualTo("fine");
    assertThat(api.lastHead()).contains("Via: 2 weir");

    Wire client = own(Wire.to(front.port()));
    assertThat(client.send(head("GET /?" + "x".repeat(5000))).reply().status()).isEqualTo(200);
    assertThat(api.lastHead()).doesNotContain("Via: 2 weir");

    assertThat(client.send(head("GET /", "Authorization: NTLM abc")).reply().status())
        .isEqualTo(200);
    assertThat(client.send(head("GET /loggedIn")).reply().status()).isEqualTo(200);
    assertThat(api.lastHead()).doesNotContain("Via: 2 weir");

    api.answers(
        (head, wire) -> wire.send("HTTP/1.1 101 Switching\r\n\r\n").send(wire.readThrough("!")));
    Wire socket = own(Wire.to(front.port()));
    socket.send(head("GET /chat", "Connection: Upgrade", "Upgrade: websocket"));
    assertThat(socket.head()).startsWith("HTTP/1.1 101");
    assertThat(socket.send("echo!").readThrough("!")).isEqualTo("echo!");
  }

  private Wire send(String methodAndTarget, String... headers) throws IOException {
    return own(open(methodAndTarget, headers));
  }

  private Wire post(String body) throws IOException {
    return send("POST /", "Content-Length: " + body.length()).send(body);
  }

  private Http2Wire accept() throws IOException {
    return accept(new Http2Settings());
  }

  private Http2Wire accept(Http2Settings settings) throws IOException {
    return own(Http2Wire.accept(port.accept(), settings));
  }

  private static void answer(Http2Wire upstream, int id) throws IOException {
    upstream.await(id);
    upstream.headers(id, false, ":status", "200", "content-length", "4").data(id, "fine", true);
  }

  private static void fill(Wire client, int length) {
    try {
      client.socket().getOutputStream().write(new byte[length]);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    opened.add(resource);
    return resource;
  }
}
