package dev.weir.app.metering;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.weir.app.server.Completion;
import dev.weir.app.server.Meter;
import dev.weir.app.server.Stream;
import dev.weir.client.internal.usage.ModelRequest;
import dev.weir.client.internal.usage.ReportedUsage;
import dev.weir.client.internal.usage.UsageChunkRemover;
import dev.weir.client.internal.usage.UsageReader;
import dev.weir.http.RequestEnd.Reason;
import dev.weir.http.internal.metering.CallReader;
import dev.weir.http.internal.metering.ModelCall;
import dev.weir.http.internal.metering.TokenUsage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Meters one call: reads its request, makes sure that its response will report usage in a form that
 * can be read, and reads that as it passes. A request under no metered rule has no such filter.
 */
public final class MeteringFilter implements Meter {
  private static final String ACCEPT_ENCODING = "Accept-Encoding";

  private final Stream stream;
  private @Nullable RequestInspection inspection;

  /** Set once the call is admitted, if its usage is wanted. */
  private @Nullable ModelRequest asked;

  private String readableEncoding = "identity";

  /** Whether the body now asks for usage that the client did not ask for. */
  private boolean edited;

  /** How often the body was sent to routes that declined it, and so did no work. */
  private int declinedDeliveries;

  private @Nullable UsageReader reader;
  private @Nullable UsageChunkRemover remover;

  /** What is still to come of a response of declared length; otherwise negative. */
  private long bytesLeft = -1;

  private byte @Nullable [] lastByte;

  public MeteringFilter(Stream stream) {
    this.stream = stream;
  }

  /**
   * Readies a metered request for the route that it goes to next, which may be a fallback.
   *
   * @param askUsage whether that route lets a stream be asked for its usage
   */
  public static void prepareRequest(Stream stream, boolean askUsage) {
    MeteringFilter filter = stream.findFilter(MeteringFilter.class);
    if (filter != null && filter.asked != null) {
      filter.prepare(filter.asked.askForUsage(), askUsage);
    }
  }

  @Override
  public void readCall(CallReader.Needs needs, Consumer<ModelCall> then) {
    inspection = new RequestInspection(stream, then);
    inspection.start(needs);
  }

  @Override
  public void onRequestData(ByteBuf data) {
    requireNonNull(inspection).read(data);
  }

  @Override
  public void expectUsage() {
    asked = requireNonNull(inspection).asked();
    readableEncoding = UsageReader.acceptEncoding(stream.request().headers(ACCEPT_ENCODING));
  }

  @Override
  public void onResponse(int status, HttpHeaders headers) {
    if (asked == null) {
      return;
    }
    bytesLeft = headers.getInt(HttpHeaderNames.CONTENT_LENGTH, -1);
    if (status >= 300) {
      return;
    }
    String encoding = String.join(",", headers.getAll(HttpHeaderNames.CONTENT_ENCODING));
    reader = new UsageReader(encoding);
    if (edited && UsageReader.isIdentity(encoding)) {
      remover = new UsageChunkRemover(reader);
      headers.remove(HttpHeaderNames.CONTENT_LENGTH);
    }
  }

  @Override
  public void onResponseData(ByteBuf data) {
    if (reader != null && remover == null) {
      ArrayFeeder.feed(data, reader::read);
    }
  }

  @Override
  public ByteBuf editResponseData(ByteBuf data, boolean last) {
    if (remover == null) {
      return delayLastByte(data, last);
    }
    byte[] bytes = ByteBufUtil.getBytes(data);
    byte[] kept = remover.read(bytes, last);
    if (Arrays.equals(kept, bytes)) {
      return data; // Most pieces are whole events, and the socket would need the array copied.
    }
    data.release();
    return Unpooled.wrappedBuffer(kept);
  }

  @Override
  public Optional<TokenUsage> finish(Completion completion) {
    boolean whole = completion.reason() == Reason.COMPLETED;
    if (reader != null) {
      return reader.finish(requireNonNull(asked), whole).map(MeteringFilter::toTokenUsage);
    }
    // A 5xx that Weir sends itself, for an upstream that fell silent, is not COMPLETED.
    boolean refused = whole || (completion.status() != 0 && completion.status() < 500);
    boolean sent = stream.body().deliveries() > declinedDeliveries;
    return refused || !sent ? Optional.of(TokenUsage.NONE) : Optional.empty();
  }

  @Override
  public void onComplete(Completion completion) {
    requireNonNull(inspection).close();
  }

  /**
   * Over HTTP/2 an upstream's end may follow the last byte of a declared length. A client takes
   * that byte for the end, so it must not have it before the call is settled.
   */
  private ByteBuf delayLastByte(ByteBuf data, boolean last) {
    bytesLeft -= data.readableBytes();
    if (last) {
      return lastByte == null
          ? data
          : Unpooled.wrappedBuffer(Unpooled.wrappedBuffer(lastByte), data);
    }
    if (bytesLeft != 0 || !data.isReadable()) {
      return data;
    }
    lastByte = ByteBufUtil.getBytes(data, data.writerIndex() - 1, 1);
    return data.slice(data.readerIndex(), data.readableBytes() - 1);
  }

  private void prepare(ModelRequest.@Nullable Edit askForUsage, boolean allowed) {
    declinedDeliveries = stream.body().deliveries();
    if (askForUsage != null && edited != allowed) {
      ModelRequest.Edit edit = allowed ? askForUsage : askForUsage.undo();
      int end = edit.offset() + edit.removed().length();
      stream.body().replace(edit.offset(), end, edit.inserted().getBytes(US_ASCII));
      edited = allowed;
    }
    // A chunk cannot be taken out of a compressed stream.
    stream.request().headers().set(ACCEPT_ENCODING, edited ? "identity" : readableEncoding);
  }

  private static TokenUsage toTokenUsage(ReportedUsage used) {
    return new TokenUsage(
        used.input(), used.cachedInput(), used.cacheWrite(), used.output(), used.estimated());
  }
}
