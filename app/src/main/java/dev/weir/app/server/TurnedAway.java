package dev.weir.app.server;

import dev.weir.http.Problem;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;

/**
 * Answers a client that the {@link Door} refused, and drops whatever it sends. The answer waits for
 * the first bytes, since some clients discard one that comes unasked. The socket then stays open
 * for reading, since closing on unread bytes resets it and can take the answer along.
 */
final class TurnedAway extends ChannelDuplexHandler {
  private static final byte[] ANSWER =
      Unasked.response(
          Problem.of(
                  503,
                  "too_many_connections",
                  "The server has no room for another connection. Try again shortly.")
              .retryAfter(Duration.ofSeconds(1)));

  private boolean answered;

  private TurnedAway() {}

  /** Adds it above TLS and below HTTP. */
  static void addTo(Channel client) {
    client.pipeline().addBefore("httpDecoder", "turnedAway", new TurnedAway());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    ReferenceCountUtil.release(bytes);
    answer(context);
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    answer(context);
    context.close(promise);
  }

  private void answer(ChannelHandlerContext context) {
    if (!answered) {
      answered = true;
      context.writeAndFlush(Unpooled.wrappedBuffer(ANSWER)).addListener(sent -> endOutput(context));
    }
  }

  private static void endOutput(ChannelHandlerContext context) {
    SslHandler tls = context.pipeline().get(SslHandler.class);
    if (tls == null) {
      ((DuplexChannel) context.channel()).shutdownOutput();
    } else {
      tls.closeOutbound();
    }
  }
}
