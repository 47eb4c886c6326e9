package dev.weir.app.server;

import java.net.InetAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A server with a test's own routes and no guard. */
final class Rig {
  private Rig() {}

  /** Its time stands still, so it outwaits any client, however busy the machine. */
  static Server start(Consumer<Routes> routes) {
    return start(Duration.ofHours(1), () -> 0, routes);
  }

  static Server start(Duration clientTimeout, Consumer<Routes> routes) {
    return start(clientTimeout, System::nanoTime, routes);
  }

  private static Server start(
      Duration clientTimeout, LongSupplier nanoTime, Consumer<Routes> routes) {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    var server =
        new Server(1, 1000, new Port("--port", loopback, 0), new Port("--admin", loopback, 0));
    routes.accept(server.publicPort().routes());
    server.start(clientTimeout, InstantSource.system(), nanoTime);
    return server;
  }
}
