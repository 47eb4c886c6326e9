package dev.weir.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Problem;
import dev.weir.http.internal.response.GrpcStatus;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.time.Duration;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Reads and writes the headers in which gRPC says how a call ended. */
public final class Grpc {
  public static final String CONTENT_TYPE = "application/grpc";
  public static final AsciiString STATUS = AsciiString.cached("grpc-status");

  private static final AsciiString MESSAGE = AsciiString.cached("grpc-message");
  private static final AsciiString RETRY_PUSHBACK = AsciiString.cached(GrpcStatus.RETRY_PUSHBACK);

  private Grpc() {}

  /** gRPC-Web is left out, since it keeps its status in the body. */
  public static boolean isContentType(@Nullable String type) {
    int end = CONTENT_TYPE.length();
    return type != null
        && type.regionMatches(true, 0, CONTENT_TYPE, 0, end)
        && (type.length() == end || type.charAt(end) == '+' || type.charAt(end) == ';');
  }

  /** The HTTP status that stands for the {@code grpc-status} of these, or 0 if they have none. */
  static int httpStatusOf(HttpHeaders headersOrTrailers) {
    String number = headersOrTrailers.get(STATUS);
    return number == null ? 0 : GrpcStatus.ofNumber(number).httpStatus();
  }

  static void writePushback(Duration wait, HttpHeaders headers) {
    headers.set(RETRY_PUSHBACK, GrpcStatus.pushback(wait));
  }

  /** Turns the headers of a problem's response into a whole trailers-only response. */
  static HttpHeaders toTrailersOnly(Problem problem, HttpHeaders headers) {
    return writeStatus(problem, headers.set(HttpHeaderNames.CONTENT_TYPE, CONTENT_TYPE));
  }

  static HttpHeaders writeStatus(Problem problem, HttpHeaders trailers) {
    String pushback = GrpcStatus.pushback(problem, trailers.get(RETRY_PUSHBACK));
    if (pushback != null) {
      trailers.set(RETRY_PUSHBACK, pushback);
    }
    return trailers
        .set(STATUS, GrpcStatus.of(problem).number())
        .set(MESSAGE, percentEncode(GrpcStatus.message(problem)));
  }

  /** Unlike a URL's encoding, gRPC's leaves spaces and punctuation as they are. */
  private static String percentEncode(String message) {
    var encoded = new StringBuilder();
    for (byte b : message.getBytes(UTF_8)) {
      if (b >= ' ' && b <= '~' && b != '%') {
        encoded.append((char) b);
      } else {
        encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return encoded.toString();
  }
}
