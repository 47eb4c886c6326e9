package example.plain;

import static java.lang.String.join;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.weir.http.Guard;
import dev.weir.http.Request;
import dev.weir.http.Verdict;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** A guard in a framework that has no adapter, as docs/guides/java.md shows it. */
final class Frameworks {
  private Frameworks() {}

  static void handle(Guard guard, HttpHandler app, HttpExchange exchange) throws IOException {
    Map<String, String> headers = new HashMap<>();
    exchange.getRequestHeaders().forEach((name, lines) -> headers.put(name, join(", ", lines)));
    String peer = exchange.getRemoteAddress().getAddress().getHostAddress();
    String target = exchange.getRequestURI().toString();
    Request request = Request.of(exchange.getRequestMethod(), target, peer, headers);
    try (Verdict verdict = guard.check(request).join()) {
      verdict.writeHeaders(exchange.getResponseHeaders()::set, exchange.getResponseHeaders()::add);
      if (verdict.allowed()) {
        app.handle(exchange);
        verdict.responded(exchange.getResponseCode());
      } else {
        byte[] body = verdict.problem().body().getBytes(UTF_8);
        exchange.sendResponseHeaders(verdict.problem().status(), body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
      }
    }
  }
}
