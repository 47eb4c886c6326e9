package dev.weir.app.gateway;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Run;
import dev.weir.app.server.TestLoop;
import dev.weir.app.server.Wire;
import dev.weir.app.server.transport.NettyTransport;
import dev.weir.testing.Eventually;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The caps on requests and connections in docs/reference/bounds.md, which count no line ends. */
class GatewayBoundsTest extends GatewayCase {
  @Test
  void aRequestLineIsAtMost16KibibytesAndItsHeaders32() {
    start(OPEN);
    String line = "GET /" + "a".repeat(16 * 1024 - "GET / HTTP/1.1".length());
    String header = "X: " + "a".repeat(32 * 1024 - "Host: shop.exampleX: ".length());

    assertThat(ask(line, header).status()).isEqualTo(200);
    assertThat(ask(line + "a").problem()).isEqualTo("414 uri_too_long");
    assertThat(ask("GET /", header + "a").problem()).isEqualTo("431 headers_too_large");
  }

  @Test
  void theUpstreamsHeadersAreAtMost64Kibibytes() {
    start(OPEN);
    String header = "X: " + "a".repeat(64 * 1024 - "X: Content-Length: 0".length());

    api.answers((head, wire) -> wire.send(FakeApi.ok("", header)));
    assertThat(ask("GET /").status()).isEqualTo(200);
    api.answers((head, wire) -> wire.send(FakeApi.ok("", header + "a")));
    assertThat(ask("GET /").problem()).isEqualTo("502 upstream_unreachable");
  }

  @Test
  void aBodyIsAtMostFourGibibytes() {
    start(OPEN);

    assertThat(ask("POST /", "Content-Length: " + (4L << 30)).body()).isEqualTo("fine");
    assertThat(ask("POST /", "Content-Length: " + ((4L << 30) + 1)).problem())
        .isEqualTo("413 body_too_large");
  }

  /** {@link FaultsTest} shortens them to see what each does. */
  @ParameterizedTest
  @CsvSource({"--client-timeout, 10", "--upstream-timeout, 60"})
  void theTimeoutsByDefault(String flag, int seconds) {
    assertThat(
            Run.model().subcommands().get("serve").getCommandSpec().findOption(flag).initialValue())
        .isEqualTo(Duration.ofSeconds(seconds));
  }

  /** A listener whose backlog is full leaves further connections unanswered. */
  @Test
  void anUpstreamThatTakesNoConnectionTimesOut() throws IOException {
    try (var deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Wire first = Wire.to(deaf.getLocalPort());
        Wire second = Wire.to(deaf.getLocalPort())) {
      start(OPEN, "--upstream", "http://127.0.0.1:" + deaf.getLocalPort());

      assertThat(ask("GET /").problem()).isEqualTo("504 upstream_timeout");
    }
  }

  @Test
  void aLoopKeeps1024IdleConnectionsFor30Seconds() throws Exception {
    EventLoopGroup group = NettyTransport.newEventLoops(1, "test");
    try {
      EventLoop loop = group.next();
      var context = TestLoop.context(loop, () -> 0);
      var url = UpstreamUrl.of(URI.create(api.url()));
      var pool =
          new ConnectionPool(
              context,
              new UpstreamConnector(
                  context,
                  url,
                  null,
                  null,
                  host -> new HostResolver(loop, null).resolve(host, loop)));
      List<UpstreamConnection> connections = new ArrayList<>();
      for (int i = 0; i < 1025; i++) {
        connections.add(loop.submit(() -> pool.connect(ConnectionKind.ANY)).get().get());
      }
      loop.submit(() -> connections.forEach(pool::release)).get();

      loop.submit(() -> pool.closeExpired(SECONDS.toNanos(30))).get();
      Eventually.until("the oldest is closed", () -> !connections.get(0).isOpen());
      assertThat(connections.subList(1, 1025)).allMatch(UpstreamConnection::isOpen);

      loop.submit(() -> pool.closeExpired(SECONDS.toNanos(30) + 1)).get();
      Eventually.until(
          "all are closed", () -> connections.stream().noneMatch(UpstreamConnection::isOpen));
    } finally {
      group.shutdownGracefully(0, 5, SECONDS).sync();
    }
  }
}
