package dev.weir.app.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.impl.ConnectionBase;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The caps on a client's connection that are too slow to wait for, checked at a time to come. */
class ConnectionTest {
  private static final Vertx VERTX = Vertx.vertx();

  private final Loop loop =
      new Loop(List.of(), Duration.ofSeconds(10), new FakeClock(), System::nanoTime);
  private Connection connection;
  private Channel channel;
  private Wire client;
  private long beforeOpening;

  @BeforeEach
  void connect() throws IOException {
    var accepted = new CompletableFuture<Connection>();
    var port = new Port("--port", InetAddress.getLoopbackAddress(), 0);
    HttpServer server =
        VERTX
            .createHttpServer(port.options())
            .connectionHandler(
                http -> {
                  channel = ((ConnectionBase) http).channel();
                  accepted.complete(new Connection(http, loop, port));
                })
            .requestHandler(request -> {});
    beforeOpening = loop.now();
    client = Wire.to(server.listen(0, "127.0.0.1").await().actualPort());
    connection = accepted.join();
  }

  @AfterEach
  void hangUp() throws IOException {
    client.close();
  }

  @AfterAll
  static void stop() {
    VERTX.close().await();
  }

  @Test
  void anIdleConnectionIsClosedAfter75Seconds() {
    assertThat(isOpenAt(beforeOpening + SECONDS.toNanos(75))).isTrue();
    assertThat(isOpenAt(loop.now() + SECONDS.toNanos(75))).isFalse();
  }

  @Test
  void aClientThatReadsNothingHasSixTimesItsTimeout() {
    pileUp(1 << 20);

    assertThat(isOpenAt(beforeOpening + SECONDS.toNanos(60))).isTrue();
    assertThat(isOpenAt(loop.now() + SECONDS.toNanos(60))).isFalse();
  }

  @Test
  void fourMebibytesOfAnswersMayLieUnread() {
    pileUp(4 << 20);
    assertThat(connection.isFlooded()).isFalse();

    pileUp(channel.config().getWriteBufferLowWaterMark());
    assertThat(connection.isFlooded()).isTrue();
  }

  /** Unflushed, so that no socket's buffer takes a part. */
  private void pileUp(int bytes) {
    onTheLoop(
        () -> channel.pipeline().firstContext().write(Unpooled.wrappedBuffer(new byte[bytes])));
  }

  private boolean isOpenAt(long nanos) {
    onTheLoop(() -> connection.check(nanos));
    return channel.isOpen();
  }

  private void onTheLoop(Runnable action) {
    channel.eventLoop().submit(action).syncUninterruptibly();
  }
}
