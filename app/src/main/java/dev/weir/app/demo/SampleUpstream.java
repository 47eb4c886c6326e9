package dev.weir.app.demo;

import dev.weir.app.server.Json;
import dev.weir.app.server.RequestHead;
import dev.weir.app.server.Router;
import dev.weir.app.server.Stream;
import dev.weir.app.server.transport.ConnectionLimiter;
import dev.weir.app.server.transport.Listener;
import dev.weir.app.server.transport.Server;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** A weather API and a model provider, which share one port on loopback. */
public final class SampleUpstream implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 256;
  private static final long BUFFER_BYTES = 16 << 20;
  private static final Duration CLIENT_TIMEOUT = Duration.ofSeconds(10);

  private final Server server;
  private final Listener listener;

  /** Starts listening. Port 0 is any free one. */
  public SampleUpstream(int port) {
    Router router =
        new Router(List.of())
            .get("/v1/forecast", SampleUpstream::forecast)
            .get("/v1/broken", stream -> stream.send(500, Json.TYPE, "{\"error\":\"broken\"}"))
            .post("/v1/chat/completions", SampleProvider::chat);
    listener =
        Listener.forClients(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
            router,
            null,
            new ConnectionLimiter(
                MAX_CONNECTIONS, ConnectionLimiter.NO_LIMIT, peer -> Optional.empty()));
    server = new Server(1, BUFFER_BYTES, CLIENT_TIMEOUT, InstantSource.system(), System::nanoTime);
    try {
      server.listen(List.of(listener));
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  public URI url() {
    return listener.url();
  }

  @Override
  public void close() {
    server.close();
  }

  /** Repeats what a gateway said about the caller, to show what an upstream receives. */
  private static void forecast(Stream stream) {
    RequestHead request = stream.request();
    var answer = Json.MAPPER.createObjectNode().put("forecast", "sunny");
    Optional.ofNullable(request.header("X-Weir-Tenant")).ifPresent(t -> answer.put("tenant", t));
    Optional.ofNullable(request.header("X-Weir-Plan")).ifPresent(p -> answer.put("plan", p));
    stream.sendJson(200, answer);
  }
}
