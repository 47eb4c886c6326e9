package dev.weir.app.server;

import dev.weir.app.Failure;
import dev.weir.http.Guard;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A port to listen on, and what it serves. */
public final class Port {
  private static final int BACKLOG = 4096;
  private static final int LARGEST_CHUNK = 64 * 1024;

  private final String flag;
  private final InetAddress address;
  private final Routes routes = new Routes();
  private final int asked;
  private volatile int number;
  private @Nullable Guard guard;
  private @Nullable Certificate certificate;

  /** A number of 0 is any free one. Messages name {@code flag} as the way to choose another. */
  public Port(String flag, InetAddress address, int number) {
    this.flag = flag;
    this.address = address;
    this.asked = number;
    this.number = number;
  }

  public Routes routes() {
    return routes;
  }

  /** Every request passes this guard before it is routed. */
  public void guardWith(Guard given) {
    this.guard = given;
  }

  public void secureWith(Certificate given) {
    this.certificate = given;
  }

  public boolean isLoopback() {
    return address.isLoopbackAddress();
  }

  /** Where it can be reached from this machine, once it is open. */
  public URI url() {
    String host = address.isAnyLocalAddress() ? "localhost" : address.getHostAddress();
    return URI.create(
        (certificate == null ? "http://" : "https://")
            + (host.contains(":") ? "[" + host + "]" : host)
            + ":"
            + number);
  }

  @Nullable Guard guard() {
    return guard;
  }

  /** Whether a listening socket is this port's. One on 0.0.0.0 may give its address as ::. */
  boolean isAt(SocketAddress local) {
    return local instanceof InetSocketAddress at
        && at.getPort() == number
        && (address.isAnyLocalAddress()
            ? at.getAddress().isAnyLocalAddress()
            : at.getAddress().equals(address));
  }

  HttpServerOptions options() {
    var options =
        new HttpServerOptions()
            .setAcceptBacklog(BACKLOG)
            .setTcpKeepAlive(true)
            .setHttp2ClearTextEnabled(false)
            .setPerFrameWebSocketCompressionSupported(false)
            .setPerMessageWebSocketCompressionSupported(false)
            .setStrictThreadMode(true)
            .setMaxChunkSize(LARGEST_CHUNK)
            .setMaxInitialLineLength(RequestHead.LONGEST_LINE)
            .setMaxHeaderSize(RequestHead.LARGEST_HEADERS);
    return certificate == null
        ? options
        : options.setSsl(true).setKeyCertOptions(certificate.keys());
  }

  /** Servers that listen on the same negative number share one free port. */
  Future<?> listen(HttpServer server, int anyFree) {
    return server
        .listen(asked == 0 ? anyFree : asked, address.getHostAddress())
        .onSuccess(open -> opened(open))
        .recover(thrown -> Future.failedFuture(cannotListen(thrown)));
  }

  private void opened(HttpServer server) {
    number = server.actualPort();
    if (certificate != null) {
      certificate.keepFresh(server);
    }
  }

  private Failure cannotListen(Throwable cause) {
    String reason = String.valueOf(cause.getMessage());
    return new Failure(
        "Cannot listen on %s port %d: %s. Choose another address or %s."
            .formatted(
                address.getHostAddress(),
                asked,
                reason.substring(reason.lastIndexOf(':') + 1).strip(),
                flag),
        cause);
  }
}
