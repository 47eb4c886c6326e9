package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;

import dev.weir.app.cli.Served;
import dev.weir.app.server.Http2Wire;
import dev.weir.app.server.Wire;
import io.netty.handler.codec.http2.Http2Settings;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;

/**
 * An upstream's raw bytes at a gateway in this process, after which the upstream closes. They
 * answer a metered call under {@code follow-upstream}, on a route whose URLs are rewritten.
 */
final class ResponseProperties {
  private static final String POLICY =
      """
      routes:
        http1: {path: /http1/**, strip: /http1, to: "http://%s/base"}
        http2: {path: /http2/**, strip: /http2, to: "h2c://%s"}
      prices: {m: {input: 2.50, cached-input: 1, output: 10}}
      rules:
        slots: {limit: 1 concurrent, refund-on: 5xx}
        budget: {path: /*/v1/**, limit: $1000/min, cost: price, follow-upstream: true, max-pause: 30s}
      """;
  private static final String CALL = "{\"model\": \"m\", \"stream\": true}";

  private static final FuzzUpstream HTTP1 = new FuzzUpstream(ResponseProperties::answerHttp1);
  private static final FuzzUpstream HTTP2 = new FuzzUpstream(ResponseProperties::answerHttp2);
  private static final Served GATEWAY =
      Served.with().policy(POLICY.formatted(HTTP1.authority(), HTTP2.authority())).start();
  private static volatile byte[] response = {};

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(GATEWAY::close));
  }

  private ResponseProperties() {}

  static void http1(byte[] input) throws IOException {
    response = input;
    callModel("/http1");
    callOverHttp2("/http1/a", "application/json");
  }

  /** The input is the frames that follow the request, whose stream is 1. */
  static void http2(byte[] input) throws IOException {
    response = input;
    callModel("/http2");
    callOverHttp2("/http2/shop.Shop/Buy", "application/grpc");
  }

  private static void callModel(String prefix) throws IOException {
    letEverythingExpire();
    try (Wire wire = Wire.to(GATEWAY.port())) {
      wire.socket().setSoLinger(true, 0); // Or closed connections would use up the ports.
      wire.send(
          "POST %s/v1/chat/completions HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(prefix, CALL.length(), CALL));
      checkResponse(new BufferedInputStream(wire.socket().getInputStream()));
    }
    checkAfter();
  }

  private static void checkResponse(InputStream in) throws IOException {
    StrictHttp head = StrictHttp.readResponseHead(in);
    while (head.status() < 200) {
      require(head.status() != 101, "no protocol is switched unasked", head);
      head = StrictHttp.readResponseHead(in);
    }
    same(head.values("connection"), List.of("close"), "the connection's headers are Weir's own");
    try {
      if (head.status() != 204 && head.status() != 304) {
        head.skipBody(in);
      }
      same(in.read(), -1, "a request gets one response");
    } catch (EOFException | SocketException cutOff) {
      // So the client can tell that the response is not whole.
    }
  }

  /** {@link Http2Wire} throws if the gateway's frames break the protocol, or never end. */
  private static void callOverHttp2(String path, String type) throws IOException {
    letEverythingExpire();
    try (Http2Wire wire = Http2Wire.to(GATEWAY.port())) {
      wire.socket().setSoLinger(true, 0);
      Http2Wire.Message answer =
          wire.request(1, "POST " + path, true, "content-type", type).await(1);
      require(!answer.ended || answer.field(":status") != null, "a response has a status", path);
    }
    checkAfter();
  }

  private static void checkAfter() {
    HTTP1.reportFindings();
    HTTP2.reportFindings();
    same(
        GATEWAY.weir().find("slots").orElseThrow().claim("ip:127.0.0.1").peek().allowed(),
        true,
        "the call's slot is free once it has ended");
  }

  private static void letEverythingExpire() {
    GATEWAY.clock().advance(Duration.ofMinutes(2));
  }

  private static void answerHttp1(Socket gateway) throws IOException {
    InputStream in = new BufferedInputStream(gateway.getInputStream());
    StrictHttp.readRequestHead(in).skipBody(in);
    answerAndClose(gateway);
  }

  private static void answerHttp2(Socket gateway) throws IOException {
    try (Http2Wire wire = Http2Wire.accept(gateway, new Http2Settings().maxConcurrentStreams(1))) {
      wire.await(1);
      answerAndClose(gateway);
    }
  }

  /** It reads to the end, since closing with unread bytes would destroy the response. */
  private static void answerAndClose(Socket gateway) throws IOException {
    gateway.getOutputStream().write(response);
    gateway.shutdownOutput();
    gateway.getInputStream().transferTo(OutputStream.nullOutputStream());
  }
}
