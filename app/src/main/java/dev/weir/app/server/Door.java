package dev.weir.app.server;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Caps a port's connections, so that clients cannot take the files that the rest of the process
 * needs. It sees each one as it is accepted and as it closes, and never a request.
 *
 * <p>Telling a client that it is refused takes a file too, so refusals have a small room of their
 * own. As that fills, the oldest are closed early. While it is full nothing is accepted, and new
 * clients wait in the system's backlog.
 */
public final class Door {
  /** The most connections that are open only to be refused. */
  public static final int MOST_REFUSING = 128;

  private static final Logger LOG = LoggerFactory.getLogger(Door.class);
  private static final AttributeKey<Boolean> REFUSED = AttributeKey.valueOf(Door.class, "refused");
  private static final int MOST_LINGERING = MOST_REFUSING * 3 / 4;

  /** How long a refused client has for its handshake and request, and to read the answer. */
  private static final long LINGER = Duration.ofSeconds(2).toNanos();

  private static final long LOG_EVERY = Duration.ofMinutes(1).toNanos();

  private final int limit;
  private final Set<Channel> lingering = new LinkedHashSet<>();
  private int admitted;
  private int refusing;
  private long refused;
  private long nextLog = System.nanoTime();

  Door(int limit) {
    this.limit = limit;
  }

  public int limit() {
    return limit;
  }

  /** The connections that count against the limit now. */
  public synchronized int admitted() {
    return admitted;
  }

  /** How many have been refused since the start. */
  public synchronized long refused() {
    return refused;
  }

  static boolean isRefused(Channel client) {
    return client.hasAttr(REFUSED);
  }

  /** Decides on a client that has no event loop yet. Only the accepting thread calls this. */
  synchronized void arrive(Channel client) {
    if (admitted < limit) {
      admitted++;
      whenClosed(client, this::leave);
    } else {
      refuse(client);
    }
  }

  private synchronized void leave() {
    admitted--;
  }

  private void refuse(Channel client) {
    client.attr(REFUSED).set(true);
    refused++;
    warn();
    if (lingering.size() >= MOST_LINGERING) {
      Channel oldest = lingering.iterator().next();
      lingering.remove(oldest);
      close(oldest);
    }
    lingering.add(client);
    Channel listener = client.parent();
    if (++refusing >= MOST_REFUSING) {
      listener.config().setAutoRead(false);
    }
    var timeout = listener.eventLoop().schedule(() -> close(client), LINGER, TimeUnit.NANOSECONDS);
    whenClosed(
        client,
        () -> {
          timeout.cancel(false);
          leaveRefused(client, listener);
        });
  }

  private synchronized void leaveRefused(Channel client, Channel listener) {
    lingering.remove(client);
    if (--refusing < MOST_REFUSING && listener.isOpen()) {
      listener.config().setAutoRead(true);
    }
  }

  private void warn() {
    long now = System.nanoTime();
    if (now - nextLog >= 0) {
      nextLog = now + LOG_EVERY;
      LOG.warn(
          "Refusing new clients, {} since the start: all {} connections are in use."
              + " Raise --max-connections, or add a node.",
          refused,
          limit);
    }
  }

  /** On its own loop, so that a client which that loop has yet to set up still gets its answer. */
  private static void close(Channel client) {
    client.eventLoop().execute(client::close);
  }

  /** In the loop's next round, since NIO gives the file back only when it next selects. */
  private static void whenClosed(Channel client, Runnable action) {
    client
        .closeFuture()
        .addListener(closed -> client.eventLoop().schedule(action, 0, TimeUnit.NANOSECONDS));
  }
}
