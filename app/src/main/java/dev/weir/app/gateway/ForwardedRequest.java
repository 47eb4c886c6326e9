package dev.weir.app.gateway;

import dev.weir.app.server.GuardFilter;
import dev.weir.app.server.RequestHead;
import dev.weir.app.server.RequestId;
import dev.weir.app.server.Stream;
import dev.weir.http.Caller;
import dev.weir.http.Policy;
import dev.weir.http.internal.route.PathPrefix;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A client's request as an upstream gets it. */
final class ForwardedRequest {
  private static final Set<String> IDEMPOTENT_METHODS =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");
  private static final HeaderNameSet REPLACED =
      new HeaderNameSet(
          "host", "content-length", "expect", "x-weir-", "x-forwarded-for", "x-request-id");
  private static final HeaderNameSet FORWARDING =
      new HeaderNameSet("x-forwarded-", "forwarded", "x-real-ip");

  private static final AsciiString HOST = AsciiString.cached("Host");
  private static final AsciiString VIA = AsciiString.cached("Via");
  private static final AsciiString FORWARDED_FOR = AsciiString.cached("X-Forwarded-For");
  private static final AsciiString FORWARDED_HOST = AsciiString.cached("X-Forwarded-Host");
  private static final AsciiString FORWARDED_PROTO = AsciiString.cached("X-Forwarded-Proto");

  /** The client's headers were checked when they were decoded, and the rest are Weir's own. */
  private static final HttpHeadersFactory UNCHECKED =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false);

  private final RequestHead request;
  private final long bodyLength;
  private final HttpHeaders headers;
  private final RouteSettings settings;
  private final String target;
  private final String strippedPrefix;

  /** Null unless the route adds a secret, which then takes their place. */
  private final @Nullable ClientCredentials droppedCredentials;

  private final Caller caller;
  private final boolean secure;
  private final boolean fromTrustedProxy;
  private final boolean webSocket;

  /** {@code stripped} is the client's path and query, after {@code strip}. */
  ForwardedRequest(Stream stream, Route route, String stripped, Policy policy) {
    this.request = stream.request();
    this.bodyLength = stream.body().length();
    this.headers = request.headers();
    this.settings = route.settings();
    boolean hasSecret = settings.headers().hasSecret();
    this.target = hasSecret ? ClientCredentials.withoutKeyParameter(stripped) : stripped;
    this.strippedPrefix = PathPrefix.removed(request.target(), stripped);
    this.droppedCredentials = hasSecret ? route.credentials() : null;
    this.caller = GuardFilter.verdictOf(stream).caller();
    this.secure = stream.connection().isSecure();
    this.fromTrustedProxy = policy.trustsProxy(request.peer());
    // No other upgrade is passed on: inside h2c, for one, requests would go uncounted.
    this.webSocket =
        headers.contains(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)
            && headers.containsValue(HttpHeaderNames.CONNECTION, HttpHeaderValues.UPGRADE, true)
            && request.method().equals("GET")
            && request.bodyLength() == 0;
  }

  RequestHead original() {
    return request;
  }

  boolean isWebSocket() {
    return webSocket;
  }

  boolean isFromTrustedProxy() {
    return fromTrustedProxy;
  }

  /** Whether it does no harm if it arrives twice. */
  boolean isIdempotent() {
    return IDEMPOTENT_METHODS.contains(request.method()) || hasIdempotencyKey();
  }

  boolean hasIdempotencyKey() {
    return !headers.get("Idempotency-Key", "").isEmpty();
  }

  /** Whether the upstream may take every later request on its connection to be this user's. */
  boolean logsInConnection() {
    return droppedCredentials == null && request.logsInConnection();
  }

  /** Maps the URLs in a response from this upstream back to those that the client uses. */
  UrlRewriter urlRewriter(UpstreamUrl upstream) {
    String host = settings.preserveHost() ? headers.get(HttpHeaderNames.HOST) : null;
    return new UrlRewriter(upstream, strippedPrefix, target, host, isForwardedAsHttps());
  }

  /** Whether the upstream is told that the client uses HTTPS. */
  private boolean isForwardedAsHttps() {
    String said = keepsForwarding() ? headers.get(FORWARDED_PROTO) : null;
    return said == null ? secure && !settings.hideCaller() : said.startsWith("https");
  }

  /** The head for one endpoint. A request with no body is whole. */
  HttpRequest headFor(Endpoint endpoint) {
    HttpHeaders out = UNCHECKED.newHeaders();
    String host = headers.get(HttpHeaderNames.HOST);
    out.add(HOST, settings.preserveHost() && host != null ? host : endpoint.hostHeader());
    copy(headers, out, keepsForwarding());
    addFraming(out);
    out.add(RequestId.HEADER, request.requestId());
    if (!settings.hideCaller()) {
      addForwarding(out, host);
      caller.writeHeaders(out::add);
      out.add(VIA, via(request.version()));
    }
    settings.headers().setOn(out);
    endpoint.addProxyCredentials(out);
    HttpMethod method = HttpMethod.valueOf(request.method());
    String uri = endpoint.targetOf(target);
    return request.bodyLength() == 0
        ? new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1,
            method,
            uri,
            Unpooled.EMPTY_BUFFER,
            out,
            EmptyHttpHeaders.INSTANCE,
            false)
        : new DefaultHttpRequest(HttpVersion.HTTP_1_1, method, uri, out, false);
  }

  /** A trailer can no more speak for the gateway than a header can. */
  HttpHeaders trailers(HttpHeaders sent) {
    if (sent.isEmpty()) {
      return sent;
    }
    HttpHeaders out = UNCHECKED.newHeaders();
    copy(sent, out, false);
    return out;
  }

  private static String via(HttpVersion version) {
    if (version.majorVersion() == 2) {
      return "2 weir";
    }
    return version.minorVersion() == 0 ? "1.0 weir" : "1.1 weir";
  }

  private boolean keepsForwarding() {
    return fromTrustedProxy && !settings.hideCaller();
  }

  private void copy(HttpHeaders from, HttpHeaders to, boolean keepForwarding) {
    // Not kept in a field, since the names can take 20 times the memory of their header.
    var hopByHop = new HopByHop(headers);
    boolean hasApiKey = caller.kind() == Caller.Kind.KEY;
    Iterator<Map.Entry<CharSequence, CharSequence>> all = from.iteratorCharSequence();
    while (all.hasNext()) {
      Map.Entry<CharSequence, CharSequence> header = all.next();
      CharSequence name = header.getKey();
      boolean dropped =
          REPLACED.contains(name)
              || hopByHop.contains(name)
              || (!keepForwarding && FORWARDING.contains(name))
              || settings.headers().replaces(name)
              || (droppedCredentials != null && droppedCredentials.includesHeader(name))
              || (hasApiKey && ClientCredentials.holdsWeirKey(name, header.getValue()));
      if (!dropped) {
        to.add(name, header.getValue());
      }
    }
  }

  private void addFraming(HttpHeaders out) {
    if (bodyLength == RequestHead.UNKNOWN_LENGTH) {
      out.add("Transfer-Encoding", "chunked");
    } else if (bodyLength > 0 || headers.contains(HttpHeaderNames.CONTENT_LENGTH)) {
      out.add("Content-Length", Long.toString(bodyLength));
    }
    if (webSocket) {
      out.add("Connection", "Upgrade").add("Upgrade", "websocket");
    }
  }

  /** What a trusted proxy said is kept and added to. What anyone else said is replaced. */
  private void addForwarding(HttpHeaders out, @Nullable String host) {
    String peer = request.peer();
    List<String> chain = fromTrustedProxy ? headers.getAll(FORWARDED_FOR) : List.of();
    out.add(FORWARDED_FOR, chain.isEmpty() ? peer : String.join(", ", chain) + ", " + peer);
    if (!(fromTrustedProxy && headers.contains(FORWARDED_PROTO))) {
      out.add(FORWARDED_PROTO, secure ? "https" : "http");
    }
    if (host != null && !(fromTrustedProxy && headers.contains(FORWARDED_HOST))) {
      out.add(FORWARDED_HOST, host);
    }
    if (fromTrustedProxy && headers.contains("Forwarded")) {
      out.add("Forwarded", peer.contains(":") ? "for=\"[" + peer + "]\"" : "for=" + peer);
    }
  }
}
