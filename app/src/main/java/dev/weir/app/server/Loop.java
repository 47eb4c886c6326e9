package dev.weir.app.server;

import dev.weir.app.Failure;
import dev.weir.http.Problem;
import dev.weir.http.Verdict;
import io.netty.channel.Channel;
import io.netty.handler.codec.DateFormatter;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One event loop's share of every port. A request never leaves the loop that accepted it. */
final class Loop extends VerticleBase {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final long CHECK_EVERY_MILLIS = 100;

  /** How long past a drain's timeout the answers to queued requests have to leave. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(1);

  private final List<Port> ports;
  private final Duration clientTimeout;
  private final InstantSource clock;
  private final Map<Port, HttpServer> servers = new HashMap<>();
  private final Map<HttpConnection, Connection> connections = new HashMap<>();
  private final Map<String, CharSequence> headerNames = new HashMap<>();
  private final LongSupplier nanoTime;
  private final long born;

  private volatile boolean draining;
  private long dateSecond = -1;
  private CharSequence date = "";

  Loop(List<Port> ports, Duration clientTimeout, InstantSource clock, LongSupplier nanoTime) {
    this.ports = ports;
    this.clientTimeout = clientTimeout;
    this.clock = clock;
    this.nanoTime = nanoTime;
    this.born = nanoTime.getAsLong();
  }

  @Override
  public Future<?> start() {
    vertx.setPeriodic(CHECK_EVERY_MILLIS, id -> checkConnections());
    List<Future<?>> listening = new ArrayList<>();
    for (Port port : ports) {
      HttpServer server =
          vertx
              .createHttpServer(port.options())
              .connectionHandler(http -> accept(port, http))
              .exceptionHandler(thrown -> LOG.debug("A connection failed to open.", thrown))
              .invalidRequestHandler(request -> serve(port, request))
              .requestHandler(request -> serve(port, request));
      servers.put(port, server);
      listening.add(port.listen(server, -1 - ports.indexOf(port)));
    }
    return Future.join(listening).recover(first -> Future.failedFuture(allOf(listening, first)));
  }

  /** Names every port that could not be opened, so that one more try is enough. */
  private static Failure allOf(List<Future<?>> listening, Throwable first) {
    List<String> reasons =
        listening.stream().filter(Future::failed).map(port -> port.cause().getMessage()).toList();
    return new Failure(String.join(" ", reasons), first);
  }

  /** Stops accepting on a port, and completes when its requests have ended or run out of time. */
  Future<Void> drain(Port port, Duration timeout) {
    draining = true;
    HttpServer server = servers.get(port);
    if (server == null) {
      return Future.succeededFuture();
    }
    execute(() -> vertx.setTimer(Math.max(1, timeout.toMillis()), id -> stopConnections(port)));
    return server.shutdown(timeout.plus(LAST_WORDS));
  }

  boolean isDraining() {
    return draining;
  }

  /** Nanoseconds of real time, never negative. */
  long now() {
    return nanoTime.getAsLong() - born;
  }

  Duration clientTimeout() {
    return clientTimeout;
  }

  Problem stalled() {
    return Problem.of(408, "request_timeout", "The request did not arrive in time.")
        .retryable(true);
  }

  /** One of the guard's few header names, in the form that is hashed and written without a scan. */
  CharSequence encoded(String name) {
    return headerNames.computeIfAbsent(name, HttpHeaders::createOptimized);
  }

  CharSequence date() {
    long second = clock.millis() / 1000;
    if (second != dateSecond) {
      dateSecond = second;
      date =
          HttpHeaders.createOptimized(
              DateFormatter.format(Date.from(Instant.ofEpochSecond(second))));
    }
    return date;
  }

  void execute(Runnable action) {
    context.runOnContext(unused -> action.run());
  }

  private void accept(Port port, HttpConnection http) {
    http.exceptionHandler(thrown -> LOG.debug("A client's connection failed.", thrown));
    Channel channel = ((ConnectionBase) http).channel();
    if (Door.isRefused(channel)) {
      TurnedAway.addTo(channel);
      return;
    }
    connections.put(http, new Connection(http, this, port));
    // Vert.x's close handler is lost when a connection becomes a WebSocket.
    channel.closeFuture().addListener(done -> connections.remove(http));
  }

  private void stopConnections(Port port) {
    for (Connection connection : connections.values().toArray(Connection[]::new)) {
      if (connection.port().equals(port)) {
        connection.stop();
      }
    }
  }

  private void checkConnections() {
    long now = now();
    for (Connection connection : connections.values().toArray(Connection[]::new)) {
      connection.check(now);
    }
  }

  private void serve(Port port, HttpServerRequest request) {
    Connection connection = connections.get(request.connection());
    if (connection == null || connection.isClosing()) {
      return; // It was pipelined behind the last response.
    }
    if (connection.isFlooded()) {
      connection.closeAfter();
      connection.abort();
      return;
    }
    var head = new RequestHead(request, connection.peer());
    var exchange = new Exchange(request, head, connection, this, port);
    Problem fault = head.fault();
    try {
      if (fault != null) {
        exchange.sendLast(fault);
      } else if (port.guard() == null || port.routes().guardsItself(exchange)) {
        port.routes().dispatch(exchange);
      } else {
        exchange.guard(head, verdict -> obey(verdict, exchange, port.routes()));
      }
    } catch (RuntimeException e) {
      exchange.fail(e);
    }
  }

  private static void obey(Verdict verdict, Exchange exchange, Routes routes) {
    if (verdict.allowed()) {
      routes.dispatch(exchange);
    } else {
      exchange.send(verdict.problem());
    }
  }
}
