package dev.weir.app.server;

import java.net.InetAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Consumer;

/** A server with a test's own routes and no guard. */
final class Rig {
  private Rig() {}

  /** It outwaits any client, however busy the machine. */
  static Server start(Consumer<Routes> routes) {
    return start(Duration.ofHours(1), routes);
  }

  static Server start(Duration clientTimeout, Consumer<Routes> routes) {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    var server =
        new Server(1, 1000, new Port("--port", loopback, 0), new Port("--admin", loopback, 0));
    routes.accept(server.publicPort().routes());
    server.start(clientTimeout, InstantSource.system());
    return server;
  }
}
