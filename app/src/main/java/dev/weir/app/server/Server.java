package dev.weir.app.server;

import dev.weir.http.Problem;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** The public and admin ports, on a fixed number of event loops. */
public final class Server implements AutoCloseable {
  private static final Duration ADMIN_DRAIN = Duration.ofSeconds(1);

  private final Vertx vertx;
  private final int loopCount;
  private final Port publicPort;
  private final Port adminPort;
  private final Door door;
  private final List<Loop> loops = new ArrayList<>();
  private final Map<String, BooleanSupplier> conditions = new LinkedHashMap<>();
  private volatile boolean leaving;

  /** Only the public port has a cap on connections. */
  public Server(int loopCount, int maxConnections, Port publicPort, Port adminPort) {
    this.door = new Door(maxConnections);
    this.loopCount = loopCount;
    this.publicPort = publicPort;
    this.adminPort = adminPort;
    var options =
        new VertxOptions()
            .setEventLoopPoolSize(loopCount)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false));
    this.vertx =
        Vertx.builder()
            .with(options)
            .withTransport(new Acceptor(publicPort, door).transport())
            .build();
    adminPort
        .routes()
        .get("/healthz", exchange -> exchange.send(200, "text/plain", "ok\n"))
        .get("/readyz", this::readiness);
  }

  public Vertx vertx() {
    return vertx;
  }

  public Port publicPort() {
    return publicPort;
  }

  public Port adminPort() {
    return adminPort;
  }

  public Door door() {
    return door;
  }

  /** Adds a condition of {@code /readyz}. It is asked on an event loop. */
  public void readyWhen(String what, BooleanSupplier ready) {
    conditions.put(what, ready);
  }

  /** Opens both ports. */
  public void start(Duration clientTimeout, InstantSource clock) {
    start(clientTimeout, clock, System::nanoTime);
  }

  /** Deadlines are kept by {@code nanoTime}. */
  void start(Duration clientTimeout, InstantSource clock, LongSupplier nanoTime) {
    for (int i = 0; i < loopCount; i++) {
      loops.add(new Loop(List.of(publicPort, adminPort), clientTimeout, clock, nanoTime));
    }
    join(Future.all(loops.stream().map(vertx::deployVerticle).toList()));
  }

  /**
   * Reports that it is not ready, goes on serving for {@code delay} while load balancers notice,
   * then gives the requests in flight {@code timeout} to end.
   */
  public void drain(Duration delay, Duration timeout) {
    leaving = true;
    if (!delay.isZero()) {
      join(vertx.timer(delay.toMillis()));
    }
    drain(publicPort, timeout);
    drain(adminPort, ADMIN_DRAIN);
  }

  @Override
  public void close() {
    join(vertx.close());
  }

  static Problem stopping() {
    return Problem.of(503, "not_ready", "The server is shutting down.")
        .retryAfter(Duration.ofSeconds(1));
  }

  private void drain(Port port, Duration timeout) {
    join(Future.join(loops.stream().map(loop -> loop.drain(port, timeout)).toList()));
  }

  private void readiness(Exchange exchange) {
    if (leaving) {
      throw new Rejection(stopping());
    }
    conditions.forEach(
        (what, ready) -> {
          if (!ready.getAsBoolean()) {
            throw notReady("Waiting for " + what + ".");
          }
        });
    exchange.send(200, "text/plain", "ready\n");
  }

  private static Rejection notReady(String detail) {
    return new Rejection(Problem.of(503, "not_ready", detail).retryable(true));
  }

  private static void join(Future<?> future) {
    future.toCompletionStage().toCompletableFuture().join();
  }
}
