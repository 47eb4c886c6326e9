package dev.weir.http;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the guard needs to know of a request. An adapter implements it over its own framework. */
public interface Request {
  /** The method, such as {@code GET}. */
  String method();

  /** The path and query as they were sent, not decoded. */
  String target();

  /** The address of the other end of the connection. Any other name is counted like an address. */
  String peer();

  /**
   * Every line of a header, in order. The name is matched in any case. A line may be text, or a
   * character for each byte, as servers give it.
   */
  List<String> headers(String name);

  /** The first line of a header. */
  default @Nullable String header(String name) {
    List<String> lines = headers(name);
    return lines.isEmpty() ? null : lines.get(0);
  }

  /** The host that was asked for, with or without a port. */
  default @Nullable String host() {
    return header("Host");
  }

  /** A request made of plain values. */
  static Request of(String method, String target, String peer, Map<String, String> headers) {
    record Plain(String method, String target, String peer, Map<String, String> lines)
        implements Request {
      @Override
      public List<String> headers(String name) {
        for (Map.Entry<String, String> line : lines.entrySet()) {
          if (line.getKey().equalsIgnoreCase(name)) {
            return List.of(line.getValue());
          }
        }
        return List.of();
      }
    }
    return new Plain(method, target, peer, Map.copyOf(headers));
  }
}
