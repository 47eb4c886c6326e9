package dev.weir.app.server;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Watches one client for stalls. Vert.x has only an idle timeout, which a client defeats by sending
 * a byte now and then, so this sits in Netty's pipeline and sees when a head begins. Its loop calls
 * {@link #check} a few times a second, which spares each request a timer of its own.
 */
final class Connection extends ChannelInboundHandlerAdapter {
  private static final long NEVER = Long.MAX_VALUE;

  /** Longer than the 60 s of common load balancers, so that they are the ones to close. */
  private static final long IDLE = Duration.ofSeconds(75).toNanos();

  /** Closing on unread bytes resets the connection, and can take the answer with it. */
  private static final long LINGER = Duration.ofSeconds(2).toNanos();

  /** A reader's pace shows only when the socket's buffers empty, which takes a slow one long. */
  private static final int READER_PATIENCE = 6;

  private static final long MOST_UNREAD = 4L << 20;

  private final Loop loop;
  private final Port port;
  private final String peer;
  private final long patience;
  private final ChannelHandlerContext channel;

  private @Nullable Exchange current;
  private @Nullable Runnable whenLate;
  private boolean idle = true;
  private boolean closing;
  private long deadline;
  private long readerDeadline = NEVER;

  Connection(HttpConnection http, Loop loop, Port port) {
    this.port = port;
    this.loop = loop;
    this.peer = withoutZone(http.remoteAddress().hostAddress());
    this.patience = loop.clientTimeout().toNanos();
    this.deadline = loop.now() + IDLE;
    ChannelPipeline pipeline = ((ConnectionBase) http).channel().pipeline();
    this.channel = pipeline.addBefore("httpDecoder", "stalls", this).context("stalls");
    LateFlush.addTo(pipeline.channel());
  }

  Port port() {
    return port;
  }

  String peer() {
    return peer;
  }

  void begin(Exchange exchange) {
    current = exchange;
    idle = false;
    noDeadline();
  }

  /** The response is over. What is left of the request's body is read and dropped. */
  void end(boolean bodyLeft) {
    current = null;
    whenLate = null;
    idle = !bodyLeft;
    deadline = loop.now() + (bodyLeft ? Math.min(LINGER, patience) : IDLE);
  }

  /** The rest of a body was dropped, perhaps only after a pipelined request had begun. */
  void bodySkipped() {
    if (current == null) {
      end(false);
    }
  }

  /** No request after the current one is served. */
  void closeAfter() {
    closing = true;
  }

  boolean isClosing() {
    return closing;
  }

  /** Whether the client sends requests but leaves the answers to pile up here. */
  boolean isFlooded() {
    return channel.channel().bytesBeforeWritable() > MOST_UNREAD;
  }

  void deadline(Duration wait, Runnable action) {
    deadline = loop.now() + wait.toNanos();
    whenLate = action;
  }

  void noDeadline() {
    deadline = NEVER;
    whenLate = null;
  }

  /** Closes without waiting for the client to read, which Vert.x's own close would. */
  void abort() {
    channel.flush().close();
  }

  /** Ends whatever the drain has left. */
  void stop() {
    if (current == null) {
      abort();
    } else {
      current.stop();
    }
  }

  void check(long now) {
    if (now > readerDeadline) {
      abort();
    } else if (now > deadline) {
      Runnable action = whenLate;
      noDeadline();
      if (action == null) {
        abort();
      } else {
        action.run();
      }
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    boolean headBegins = idle;
    idle = false;
    context.fireChannelRead(bytes);
    if (headBegins && !idle && current == null && deadline > loop.now() + patience) {
      deadline(loop.clientTimeout(), this::refuseHead);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    boolean reading = context.channel().isWritable();
    readerDeadline = reading ? NEVER : loop.now() + READER_PATIENCE * patience;
    context.fireChannelWritabilityChanged();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (current != null) {
      current.finish();
    }
    context.fireChannelInactive();
  }

  private void refuseHead() {
    channel.write(Unpooled.wrappedBuffer(Unasked.response(loop.stalled())));
    abort();
  }

  private static String withoutZone(String address) {
    int zone = address.indexOf('%');
    return zone < 0 ? address : address.substring(0, zone);
  }
}
