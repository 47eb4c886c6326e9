package dev.weir.app.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http2.DefaultHttp2FrameReader;
import io.netty.handler.codec.http2.DefaultHttp2FrameWriter;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersEncoder;
import io.netty.handler.codec.http2.Http2Settings;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * HTTP/2 frame by frame on a bare socket, as a client or a server. It keeps to no rule of the
 * protocol, and opens no window unless told to. Text is Latin-1.
 */
public final class Http2Wire implements AutoCloseable {
  /** What the other side has sent on one stream so far. */
  public static final class Message {
    public final List<Map<String, String>> heads = new ArrayList<>();
    public final StringBuilder body = new StringBuilder();
    public boolean ended;
    public Http2Error reset;
    public long windowGranted;

    /** The latest value in any head or in the trailers, or null. */
    public String field(String name) {
      return heads.stream().map(head -> head.get(name)).reduce(null, (a, b) -> b == null ? a : b);
    }

    /** A status and a problem's code, a status and a body, or why the stream was reset. */
    public String outcome() {
      if (!ended) {
        return "reset " + reset;
      }
      boolean problem = "application/problem+json".equals(field("content-type"));
      String rest =
          problem
              ? Json.read(body.toString().getBytes(ISO_8859_1)).path("code").asText()
              : body.toString();
      return (field(":status") + " " + rest).strip();
    }
  }

  private final Socket socket;
  private final EmbeddedChannel output = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
  private final ChannelHandlerContext context = output.pipeline().firstContext();
  private final DefaultHttp2FrameWriter writer =
      new DefaultHttp2FrameWriter(Http2HeadersEncoder.NEVER_SENSITIVE, true);
  private final DefaultHttp2FrameReader reader =
      new DefaultHttp2FrameReader(new DefaultHttp2HeadersDecoder(true, 1 << 20));
  private final ByteBuf input = Unpooled.buffer();
  private final Map<Integer, Message> messages = new HashMap<>();
  private final List<String> goAways = new ArrayList<>();
  private final List<Long> pings = new ArrayList<>();
  private int pingsAnswered;
  private int lastExchange = -1;

  private Http2Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(15_000);
    socket.setTcpNoDelay(true);
    output.config().setAllocator(UnpooledByteBufAllocator.DEFAULT);
  }

  public static Http2Wire to(int port) throws IOException {
    return to(port, new Http2Settings());
  }

  public static Http2Wire to(int port, Http2Settings settings) throws IOException {
    var wire = new Http2Wire(new Socket(InetAddress.getLoopbackAddress(), port));
    wire.context.write(Http2CodecUtil.connectionPrefaceBuf());
    return wire.settings(settings);
  }

  public static Http2Wire accept(Socket socket, Http2Settings settings) throws IOException {
    var wire = new Http2Wire(socket);
    socket.getInputStream().skipNBytes(Http2CodecUtil.connectionPrefaceBuf().readableBytes());
    return wire.settings(settings);
  }

  public Socket socket() {
    return socket;
  }

  /** Opens a stream with the usual pseudo-headers, and then these names and values. */
  public Http2Wire request(int id, String methodAndPath, boolean end, String... fields)
      throws IOException {
    String[] line = methodAndPath.split(" ", 2);
    List<String> all = new ArrayList<>(List.of(":method", line[0], ":path", line[1]));
    all.addAll(List.of(":scheme", "http", ":authority", "shop.example"));
    all.addAll(List.of(fields));
    return headers(id, end, all.toArray(String[]::new));
  }

  public Http2Wire headers(int id, boolean end, String... namesAndValues) throws IOException {
    Http2Headers fields = new DefaultHttp2Headers(false);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.add(namesAndValues[i], namesAndValues[i + 1]);
    }
    writer.writeHeaders(context, id, fields, 0, end, context.newPromise());
    return send();
  }

  public Http2Wire data(int id, String text, boolean end) throws IOException {
    writer.writeData(context, id, bytes(text), 0, end, context.newPromise());
    return send();
  }

  /** A small request and its whole response, on the next stream. */
  public Reply exchange(Http2Headers head, String body) throws IOException {
    lastExchange += 2;
    int id = lastExchange;
    writer.writeHeaders(context, id, head, 0, body.isEmpty(), context.newPromise());
    Message response = (body.isEmpty() ? send() : data(id, body, true)).await(id);
    messages.remove(id);
    if (!response.ended) {
      throw new IOException("The stream was reset with " + response.reset);
    }
    if (!response.body.isEmpty()) {
      writer.writeWindowUpdate(context, 0, response.body.length(), context.newPromise());
    }
    Map<String, List<String>> headers = new HashMap<>();
    response.heads.get(0).forEach((name, value) -> headers.put(name, List.of(value)));
    return new Reply(
        Integer.parseInt(response.field(":status")),
        HttpHeaders.of(headers, (name, value) -> !name.startsWith(":")),
        response.body.toString().getBytes(ISO_8859_1));
  }

  /** Any frame, with no flags. */
  public Http2Wire frame(byte type, int id, String payload) throws IOException {
    writer.writeFrame(context, type, id, new Http2Flags(), bytes(payload), context.newPromise());
    return send();
  }

  public Http2Wire reset(int id, Http2Error why) throws IOException {
    writer.writeRstStream(context, id, why.code(), context.newPromise());
    return send();
  }

  /** Opens the stream's window and the connection's. */
  public Http2Wire grant(int id, int bytes) throws IOException {
    writer.writeWindowUpdate(context, 0, bytes, context.newPromise());
    writer.writeWindowUpdate(context, id, bytes, context.newPromise());
    return send();
  }

  /** Bytes as they are, such as a part of a frame. */
  public Http2Wire raw(String text) throws IOException {
    context.write(bytes(text));
    return send();
  }

  public Http2Wire goAway(int lastId) throws IOException {
    return goAway(lastId, Http2Error.NO_ERROR);
  }

  public Http2Wire goAway(int lastId, Http2Error why) throws IOException {
    writer.writeGoAway(context, lastId, why.code(), Unpooled.EMPTY_BUFFER, context.newPromise());
    return send();
  }

  /** Returns once the other side has read all that was sent before. */
  public Http2Wire sync() throws IOException {
    int before = pingsAnswered;
    writer.writePing(context, false, 1, context.newPromise());
    return send().readUntil(() -> pingsAnswered > before);
  }

  public Http2Wire answerPing() throws IOException {
    readUntil(() -> !pings.isEmpty());
    writer.writePing(context, true, pings.remove(0), context.newPromise());
    return send();
  }

  /** What has been read of a stream so far. */
  public Message on(int id) {
    return messages.computeIfAbsent(id, key -> new Message());
  }

  public Message awaitHead(int id) throws IOException {
    return readUntil(() -> !on(id).heads.isEmpty()).on(id);
  }

  /** Reads until the stream has ended or been reset. */
  public Message await(int id) throws IOException {
    return readUntil(() -> on(id).ended || on(id).reset != null).on(id);
  }

  public Http2Error awaitReset(int id) throws IOException {
    return readUntil(() -> on(id).reset != null).on(id).reset;
  }

  /** Each GOAWAY's last stream and error, once there are so many. */
  public List<String> awaitGoAways(int count) throws IOException {
    return readUntil(() -> goAways.size() >= count).goAways;
  }

  public boolean isClosedByPeer() throws IOException {
    return new Wire(socket).rest().isEmpty();
  }

  public Http2Wire readUntil(BooleanSupplier done) throws IOException {
    while (!done.getAsBoolean()) {
      if (input.writeBytes(socket.getInputStream(), 64 * 1024) < 0) {
        throw new EOFException("Closed, after these GOAWAYs: " + goAways);
      }
      try {
        reader.readFrame(context, input, new Frames());
      } catch (Http2Exception e) {
        throw new AssertionError("The other side broke the protocol.", e);
      }
      input.discardReadBytes();
    }
    return this;
  }

  @Override
  public void close() throws IOException {
    if (!output.isOpen()) {
      return;
    }
    socket.close();
    reader.close();
    writer.close();
    output.finishAndReleaseAll();
  }

  private Http2Wire settings(Http2Settings settings) throws IOException {
    writer.writeSettings(context, settings, context.newPromise());
    return send();
  }

  private Http2Wire send() throws IOException {
    context.flush();
    ByteBuf all = Unpooled.buffer();
    for (ByteBuf piece = output.readOutbound(); piece != null; piece = output.readOutbound()) {
      all.writeBytes(piece);
      piece.release();
    }
    socket.getOutputStream().write(ByteBufUtil.getBytes(all));
    return this;
  }

  private static ByteBuf bytes(String text) {
    return Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1));
  }

  private final class Frames extends Http2FrameAdapter {
    @Override
    public void onHeadersRead(
        ChannelHandlerContext from, int id, Http2Headers fields, int padding, boolean end) {
      Map<String, String> head = new LinkedHashMap<>();
      fields.forEach(
          field ->
              head.merge(
                  field.getKey().toString(), field.getValue().toString(), (a, b) -> a + "|" + b));
      on(id).heads.add(head);
      on(id).ended = end;
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext from, int id, ByteBuf data, int padding, boolean end) {
      on(id).body.append(data.toString(ISO_8859_1));
      on(id).ended = end;
      return 0;
    }

    @Override
    public void onRstStreamRead(ChannelHandlerContext from, int id, long code) {
      on(id).reset = on(id).reset == null ? Http2Error.valueOf(code) : on(id).reset;
    }

    @Override
    public void onWindowUpdateRead(ChannelHandlerContext from, int id, int increment) {
      on(id).windowGranted += increment;
    }

    @Override
    public void onPingRead(ChannelHandlerContext from, long data) {
      pings.add(data);
    }

    @Override
    public void onPingAckRead(ChannelHandlerContext from, long data) {
      pingsAnswered++;
    }

    @Override
    public void onGoAwayRead(ChannelHandlerContext from, int lastId, long code, ByteBuf debug) {
      goAways.add(lastId + " " + Http2Error.valueOf(code));
    }
  }
}
