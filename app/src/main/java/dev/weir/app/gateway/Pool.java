package dev.weir.app.gateway;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** One event loop's idle connections to the upstream, the most recently used first. */
final class Pool {
  private static final int MOST_IDLE = 1024;
  private static final long LONGEST_IDLE = Duration.ofSeconds(30).toNanos();

  /**
   * A server may close an idle connection just as a request is sent on it, and a request that is
   * not safe to send again would then fail. Common servers wait two seconds or more.
   */
  private static final long SURELY_OPEN = Duration.ofMillis(900).toNanos();

  private final Deque<Line> idle = new ArrayDeque<>();
  private final NetClient client;
  private final Origin origin;

  Pool(Vertx vertx, NetClientOptions options, Origin origin) {
    this.client = vertx.createNetClient(options);
    this.origin = origin;
    vertx.setPeriodic(1000, id -> closeOld(System.nanoTime()));
  }

  /** An idle connection, or null if none is fit for the request. */
  @Nullable Line take(boolean canResend) {
    for (Line line = idle.pollFirst(); line != null; line = idle.pollFirst()) {
      if (line.isOpen() && (canResend || line.idleNanos(System.nanoTime()) < SURELY_OPEN)) {
        return line;
      }
      line.close();
    }
    return null;
  }

  Future<Line> connect() {
    // Naming the server makes the JDK send SNI even for a name with no dot.
    boolean named = origin.secure() && !origin.isAddress();
    return client
        .connect(origin.port(), origin.host(), named ? origin.host() : null)
        .map(socket -> new Line((NetSocketInternal) socket));
  }

  void give(Line line) {
    line.rest();
    idle.addFirst(line);
    if (idle.size() > MOST_IDLE) {
      idle.removeLast().close();
    }
  }

  void closeOld(long now) {
    while (!idle.isEmpty() && idle.getLast().idleNanos(now) > LONGEST_IDLE) {
      idle.removeLast().close();
    }
  }
}
