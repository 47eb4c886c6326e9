package dev.weir.app.gateway;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Run;
import dev.weir.app.server.Wire;
import dev.weir.testing.Eventually;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The caps on requests and connections in docs/bounds.md, which count no line ends. */
class BoundsTest extends GatewayCase {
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
    Vertx vertx = Vertx.vertx();
    try {
      Context loop = vertx.getOrCreateContext();
      var pool = new Pool(vertx, new NetClientOptions(), Origin.of(URI.create(api.url())));
      List<Line> lines = new ArrayList<>();
      for (int i = 0; i < 1025; i++) {
        lines.add(pool.connect().await());
      }

      long before = System.nanoTime();
      run(loop, () -> lines.forEach(pool::give));
      long after = System.nanoTime();
      run(loop, () -> pool.closeOld(before + SECONDS.toNanos(30)));
      Eventually.until("the oldest is closed", () -> !lines.get(0).isOpen());
      assertThat(lines.subList(1, 1025)).allMatch(Line::isOpen);

      run(loop, () -> pool.closeOld(after + SECONDS.toNanos(30) + 1));
      Eventually.until("all are closed", () -> lines.stream().noneMatch(Line::isOpen));
    } finally {
      vertx.close().await();
    }
  }

  private static void run(Context loop, Runnable action) {
    CompletableFuture.runAsync(action, task -> loop.runOnContext(unused -> task.run())).join();
  }
}
