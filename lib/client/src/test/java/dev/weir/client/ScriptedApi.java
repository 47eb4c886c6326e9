package dev.weir.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A real server that gives the answers it was told to, and then 200 "ok". */
final class ScriptedApi implements AutoCloseable {
  record Seen(Duration at, String key, String body) {}

  private interface Answer {
    void give(HttpExchange exchange) throws IOException, InterruptedException;
  }

  final List<Seen> seen = new CopyOnWriteArrayList<>();
  private final Queue<Answer> script = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  ScriptedApi(InstantSource clock) throws IOException {
    Instant start = clock.instant();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
          seen.add(new Seen(Duration.between(start, clock.instant()), key, body));
          Answer next = script.poll();
          try (exchange) {
            (next == null ? answer(200, "ok") : next).give(exchange);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
    server.start();
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
  }

  ScriptedApi then(int status, String body, String... headers) {
    script.add(answer(status, body, headers));
    return this;
  }

  ScriptedApi then(int status, byte[] body, String... headers) {
    script.add(answer(status, body, headers));
    return this;
  }

  /** Takes the request and closes the connection. */
  void thenHangUp() {
    script.add(exchange -> {});
  }

  /** Sends the start of a body, and the rest once the latch opens. */
  CountDownLatch thenStream() {
    var finish = new CountDownLatch(1);
    script.add(
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("start".getBytes(UTF_8));
          exchange.getResponseBody().flush();
          finish.await();
        });
    return finish;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static Answer answer(int status, String body, String... headers) {
    return answer(status, body.getBytes(UTF_8), headers);
  }

  private static Answer answer(int status, byte[] bytes, String... headers) {
    return exchange -> {
      for (int i = 0; i < headers.length; i += 2) {
        exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
      }
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    };
  }
}
