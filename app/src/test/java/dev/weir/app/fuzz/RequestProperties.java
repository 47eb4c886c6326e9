package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.app.cli.Served;
import dev.weir.app.gateway.FakeApi;
import dev.weir.app.server.Http2Wire;
import dev.weir.app.server.Json;
import dev.weir.app.server.Wire;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A client's raw bytes at a gateway in this process. The upstream checks what arrives.
 *
 * <p>An input may end in the middle of a request, so no answer is owed. A last request follows it,
 * and the run ends with that one's answer, a close, or a short silence.
 */
final class RequestProperties {
  private static final String SECRET = "sk-provider-secret";
  private static final String POLICY =
      """
      routes:
        ai: {path: /ai/**, strip: /ai, to: "http://%1$s/provider", anonymous: true, headers: {Authorization: "Bearer ${SECRET}"}}
        api: {to: "http://%1$s/api"}
      rules:
        admin: {path: /admin/**, limit: 0/min}
        tokens: {path: /ai/**, limit: unlimited, cost: tokens}
        all: {limit: unlimited}
      """;
  private static final int SILENCE_MILLIS = 40;
  private static final int LAST_STREAM = Integer.MAX_VALUE;

  private static final FuzzUpstream UPSTREAM = new FuzzUpstream(RequestProperties::serve);
  private static final Path ACCESS_LOG = Invariants.scratchFile();
  private static final Served GATEWAY =
      Served.with()
          .env("SECRET", SECRET)
          .policy(POLICY.formatted(UPSTREAM.authority()))
          .start("--access-log", ACCESS_LOG);
  private static long logBytesRead;
  private static boolean setUpChecked;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(GATEWAY::close));
  }

  private RequestProperties() {}

  /** Not while the class is initialised, since the upstream's threads would wait for that. */
  private static void checkSetUpOnce() {
    if (setUpChecked) {
      return;
    }
    setUpChecked = true;
    same(GATEWAY.get("/").send().body(), "fine", "a good request reaches the upstream");
    var chat = GATEWAY.post("/ai/v1/chat/completions").json("{\"model\": \"m\"}");
    same(chat.send().body(), "fine", "a good call reaches the provider");
  }

  static void http1(byte[] input) throws IOException {
    checkSetUpOnce();
    var answers = new StringBuilder();
    try (Wire wire = Wire.to(GATEWAY.port())) {
      beImpatient(wire.socket());
      wire.send(textOf(input) + "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n");
      InputStream in = new BufferedInputStream(wire.socket().getInputStream());
      for (int next = in.read(); next >= 0; next = in.read()) {
        answers.append((char) next);
      }
    } catch (SocketTimeoutException | SocketException ended) {
      // The input was unfinished, or was refused before all of it was read.
    }
    checkAfter(answers.toString());
  }

  /**
   * An input that starts with a colon is lines of fields, a body and lines of trailers, with an
   * empty line between them. Any other is the frames that follow the preface.
   */
  static void http2(byte[] input) throws IOException {
    checkSetUpOnce();
    String text = textOf(input);
    try (Http2Wire wire = Http2Wire.to(GATEWAY.port())) {
      beImpatient(wire.socket());
      try {
        if (text.startsWith(":")) {
          send(text.split("\n\n", 3), wire);
          wire.await(1);
        } else {
          wire.raw(text).request(LAST_STREAM, "GET /", true).await(LAST_STREAM);
        }
      } catch (SocketTimeoutException | SocketException | EOFException ended) {
        // As above.
      }
      checkAfter(wire.on(1).heads + wire.on(1).body.toString());
    }
  }

  /**
   * Jazzer learns the secret from comparisons, but a client that sends it has been shown nothing.
   */
  private static String textOf(byte[] input) {
    return new String(input, ISO_8859_1).replace(SECRET, "x".repeat(SECRET.length()));
  }

  private static void send(String[] parts, Http2Wire wire) throws IOException {
    wire.headers(1, parts.length == 1, namesAndValues(parts[0]));
    if (parts.length > 1) {
      wire.data(1, parts[1], parts.length == 2);
    }
    if (parts.length > 2) {
      wire.headers(1, true, namesAndValues(parts[2]));
    }
  }

  private static String[] namesAndValues(String lines) {
    return Stream.of(lines.split("\n"))
        .map(line -> line.split(" ", 2))
        .filter(field -> field.length == 2 && !field[0].isEmpty())
        .flatMap(Stream::of)
        .toArray(String[]::new);
  }

  private static void beImpatient(Socket socket) throws SocketException {
    socket.setSoTimeout(SILENCE_MILLIS);
    socket.setSoLinger(true, 0); // Or closed connections would use up the ports.
  }

  private static void checkAfter(String answers) throws IOException {
    UPSTREAM.reportFindings();
    require(!answers.contains(SECRET), "no answer shows the route's secret", answers);
    checkAccessLog();
  }

  private static void checkAccessLog() throws IOException {
    String added;
    try (InputStream log = Files.newInputStream(ACCESS_LOG)) {
      log.skipNBytes(logBytesRead);
      added = new String(log.readAllBytes(), ISO_8859_1);
    }
    String whole = added.substring(0, added.lastIndexOf('\n') + 1);
    logBytesRead += whole.length();
    for (String line : whole.lines().toList()) {
      require(
          Json.read(line.getBytes(ISO_8859_1)).has("outcome") && !line.contains(SECRET),
          "each line of the access log is one request in JSON, with no secret",
          line);
    }
  }

  private static void serve(Socket gateway) throws IOException {
    InputStream in = new BufferedInputStream(gateway.getInputStream());
    while (true) {
      StrictHttp request = StrictHttp.readRequestHead(in);
      request.skipBody(in);
      checkForwarded(request);
      String answer = FakeApi.ok(request.startLine().startsWith("HEAD ") ? "" : "fine");
      gateway.getOutputStream().write(answer.getBytes(ISO_8859_1));
    }
  }

  private static void checkForwarded(StrictHttp request) {
    String target = request.startLine().split(" ")[1];
    boolean toProvider = target.startsWith("/provider/");
    require(
        toProvider || target.startsWith("/api/") || target.equals("*"),
        "a request stays under its route's base path",
        request);
    require(!target.startsWith("/api/admin/"), "a refused request is not passed on", request);
    same(request.values("host"), List.of(UPSTREAM.authority()), "the host is the route's");
    same(
        request.values("x-weir-caller"),
        List.of("ip:127.0.0.1"),
        "each request was counted, and no client chooses who it is");
    same(request.values("x-forwarded-for"), List.of("127.0.0.1"), "the address is the peer's");
    if (toProvider) {
      same(request.values("authorization"), List.of("Bearer " + SECRET), "only the secret is sent");
      require(!request.startLine().startsWith("TRACE "), "no secret is echoed", request);
    } else {
      require(!request.toString().contains(SECRET), "a secret keeps to its route", request);
    }
  }
}
