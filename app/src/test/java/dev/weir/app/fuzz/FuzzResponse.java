package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.fitsAHeader;
import static dev.weir.app.fuzz.Invariants.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.server.Json;
import dev.weir.app.server.Wire;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An in-process server's response to a fuzzed request. */
record FuzzResponse(int status, Map<String, String> headers, String body) {
  private static final Pattern FRAMING =
      Pattern.compile("(?i)content-length|transfer-encoding|connection|expect|upgrade|\r");

  /**
   * Sends a method and a target, header lines, an empty line and a body.
   *
   * @return null for an input that is not a request, or that would change how it is framed
   */
  static FuzzResponse to(String request, int port) throws IOException {
    FuzzResponse response = allowingConflict(request, port);
    require(response == null || response.status != 409, "no request earns a 409", response);
    return response;
  }

  /** As {@link #to}, for routes that may answer 409. */
  static FuzzResponse allowingConflict(String request, int port) throws IOException {
    String[] parts = request.split("\n\n", 2);
    if (parts.length < 2 || parts[0].startsWith("\n") || FRAMING.matcher(parts[0]).find()) {
      return null;
    }
    String head = (parts[0] + "\n").replaceFirst("\n", " HTTP/1.1\n").replace("\n", "\r\n");
    String own = "Host: 127.0.0.1\r\nConnection: close\r\nContent-Length: " + parts[1].length();
    try (Wire wire = Wire.to(port)) {
      wire.socket().setSoLinger(true, 0); // Or closed connections would use up the ports.
      String[] reply = wire.send(head + own + "\r\n\r\n" + parts[1]).rest().split("\r\n\r\n", 2);
      require(reply.length == 2, "every request is answered", reply[0]);
      Stream.of(reply[0].split("\r\n")).forEach(line -> fitsAHeader(line));
      int status = Integer.parseInt(reply[0].split(" ")[1]);
      require(status < 500, "no request earns a 5xx", reply[0] + reply[1]);
      return new FuzzResponse(
          status, GuardProperties.headers(reply[0].replace("\r", "")), reply[1]);
    }
  }

  JsonNode json() throws IOException {
    return Json.MAPPER.readTree(body.getBytes(ISO_8859_1));
  }
}
