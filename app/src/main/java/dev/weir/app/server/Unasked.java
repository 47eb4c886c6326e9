package dev.weir.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Problem;

/** A connection's last response where there is no request to answer, so it is written by hand. */
final class Unasked {
  private Unasked() {}

  static byte[] response(Problem problem) {
    String body = problem.body();
    var text = new StringBuilder("HTTP/1.1 " + problem.status() + " " + problem.title() + "\r\n");
    text.append("Connection: close\r\n");
    problem.writeHeaders((name, value) -> text.append(name + ": " + value + "\r\n"));
    text.append("Content-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n");
    return text.append(body).toString().getBytes(UTF_8);
  }
}
