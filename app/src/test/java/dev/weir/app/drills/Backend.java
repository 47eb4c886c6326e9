package dev.weir.app.drills;

import dev.weir.testing.Ports;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An upstream that keeps up with a load, and misbehaves as the path asks: {@code /slow}, {@code
 * /drop}, {@code /cut}, {@code /stall}, {@code /endless} and {@code /drip}. Any other path is
 * answered at once.
 */
final class Backend implements AutoCloseable {
  private static final int WORK_MILLIS = 5;
  private static final int GRACE_MILLIS = 200;
  private static final int DRIP_MILLIS = 50;
  private static final Buffer BLOCK = Buffer.buffer(new byte[64 * 1024]);

  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final int port = Ports.free();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicInteger working = new AtomicInteger();
  private final Set<HttpServerRequest> lingering = ConcurrentHashMap.newKeySet();
  private final AtomicInteger arrivals = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();

  Backend() {
    vertx
        // Or a connection would be counted only once its first bytes show the protocol.
        .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
        .connectionHandler(
            connection -> {
              connections.incrementAndGet();
              connection.closeHandler(closed -> connections.decrementAndGet());
            })
        .exceptionHandler(hungUp -> {})
        .requestHandler(this::answer)
        .listen(port, "127.0.0.1")
        .await();
  }

  String flag() {
    return "--upstream=http://127.0.0.1:" + port;
  }

  int connections() {
    return connections.get();
  }

  /** This and the two below count only the paths that misbehave. */
  int arrivals() {
    return arrivals.get();
  }

  int openRequests() {
    return working.get() + lingering.size();
  }

  int mostAtOnce() {
    return peak.get();
  }

  long dripping() {
    return lingering.stream().filter(request -> request.path().equals("/drip")).count();
  }

  private void answer(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    switch (request.path()) {
      case "/slow" -> work(() -> response.end("done"));
      case "/drop" -> work(() -> request.connection().close());
      case "/cut" -> work(() -> begin(response).onComplete(sent -> request.connection().close()));
      case "/stall" -> linger(request);
      case "/endless" -> {
        linger(request);
        pour(response.setChunked(true));
      }
      case "/drip" -> {
        linger(request);
        drip(response.setChunked(true));
      }
      default -> response.end("done");
    }
  }

  private static Future<Void> begin(HttpServerResponse response) {
    return response.putHeader("Content-Length", "100").write("half");
  }

  private static void pour(HttpServerResponse response) {
    response.write(BLOCK).onSuccess(sent -> pour(response));
  }

  /** Too slow to fill a buffer and too quick for a timeout, so only the client can end it. */
  private void drip(HttpServerResponse response) {
    response.write(".").onSuccess(sent -> vertx.setTimer(DRIP_MILLIS, timer -> drip(response)));
  }

  private void work(Runnable end) {
    working.incrementAndGet();
    measure();
    vertx.setTimer(
        WORK_MILLIS,
        timer -> {
          working.decrementAndGet();
          end.run();
        });
  }

  private void linger(HttpServerRequest request) {
    lingering.add(request);
    request.response().closeHandler(closed -> lingering.remove(request));
    measure();
  }

  /**
   * The news that the gateway closed one connection may come after its next request on another. So
   * a lingering request counts only if it is still open a moment later.
   */
  private void measure() {
    arrivals.incrementAndGet();
    int certain = working.get();
    List<HttpServerRequest> open = List.copyOf(lingering);
    vertx.setTimer(
        GRACE_MILLIS,
        timer -> {
          int still = (int) open.stream().filter(lingering::contains).count();
          peak.accumulateAndGet(certain + still, Math::max);
        });
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
