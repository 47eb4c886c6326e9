package dev.weir.app.gateway;

import dev.weir.app.server.LateFlush;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.internal.net.NetSocketInternal;
import org.jspecify.annotations.Nullable;

/** One connection to the upstream. It carries one request at a time. */
final class Line extends ChannelInboundHandlerAdapter {
  private static final int LARGEST_HEADERS = 64 * 1024;

  /** Headers are checked once, when they are copied to the client's response. */
  private static final HttpDecoderConfig DECODING =
      new HttpDecoderConfig()
          .setMaxHeaderSize(LARGEST_HEADERS)
          .setMaxChunkSize(64 * 1024)
          .setHeadersFactory(DefaultHttpHeadersFactory.headersFactory().withValidation(false));

  /** Whoever is using the line. */
  interface User {
    /** A part of a response or, after an upgrade, bytes. It is released when this returns. */
    void received(Object message);

    /** Nothing more has arrived for now. */
    void caughtUp();

    void writabilityChanged();

    /** The line has closed. {@code silent} if no byte came since the request began. */
    void broke(String why, boolean silent);
  }

  private final Channel channel;
  private final ChannelHandlerContext wire;
  private final Decoder decoder = new Decoder();

  private @Nullable User user;
  private boolean expectsNoBody;
  private boolean heard;
  private long idleSince;

  Line(NetSocketInternal socket) {
    ChannelHandlerContext vertx = socket.channelHandlerContext();
    this.channel = vertx.channel();
    channel.config().setAutoClose(false);
    vertx.pipeline().addBefore(vertx.name(), "decoder", decoder);
    this.wire = vertx.pipeline().addBefore(vertx.name(), "line", this).context("line");
    LateFlush.addTo(channel);
  }

  void use(User next, boolean headRequest) {
    user = next;
    expectsNoBody = headRequest;
    heard = false;
  }

  void rest() {
    user = null;
    idleSince = System.nanoTime();
    setReading(true); // So that a close is noticed.
  }

  long idleNanos(long now) {
    return now - idleSince;
  }

  boolean isOpen() {
    return channel.isActive();
  }

  /** Bytes beyond a response would be taken for the start of the next client's. */
  boolean hasLeftovers() {
    return decoder.hasLeftovers();
  }

  boolean isWritable() {
    return channel.isWritable();
  }

  void write(byte[] bytes) {
    ByteBuf direct = wire.alloc().ioBuffer(bytes.length).writeBytes(bytes);
    wire.write(direct); // If it fails, reading finds out, and may find a response first.
  }

  void flush() {
    wire.flush();
  }

  void setReading(boolean reading) {
    if (channel.config().isAutoRead() != reading) {
      channel.config().setAutoRead(reading);
    }
  }

  void close() {
    user = null;
    wire.close();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (user == null) {
        close();
      } else {
        user.received(message);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (user != null) {
      user.caughtUp();
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (user != null) {
      user.writabilityChanged();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    breakOff("it closed the connection");
    context.fireChannelInactive();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    breakOff(String.valueOf(cause.getMessage()));
  }

  private void breakOff(String why) {
    User last = user;
    close();
    if (last != null) {
      last.broke(why, !heard);
    }
  }

  private final class Decoder extends HttpResponseDecoder {
    Decoder() {
      super(DECODING);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
      heard = true;
      if (user == null) {
        ReferenceCountUtil.release(bytes);
        close();
      } else {
        super.channelRead(context, bytes);
      }
    }

    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage message) {
      // Netty gives some 101s a body, for a draft of WebSockets that is long gone.
      return expectsNoBody
          || ((HttpResponse) message).status().code() == 101
          || super.isContentAlwaysEmpty(message);
    }

    boolean hasLeftovers() {
      return actualReadableBytes() > 0;
    }
  }
}
