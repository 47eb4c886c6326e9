package dev.weir.app.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.weir.app.server.HostAndPort;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.Iterator;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps the upstream's references to itself onto the gateway, in the headers of one response. A
 * reference to anything else stays as it is.
 */
final class UrlRewriter {
  private static final AsciiString LINK = AsciiString.cached("link");
  private static final AsciiString REFRESH = AsciiString.cached("refresh");
  private static final String HOST_COOKIE = "__Host-";
  private static final Pattern ABSOLUTE = Pattern.compile("(?i)(https?:)?//([^/?#]*)");
  private static final Pattern DEFAULT_PORT = Pattern.compile(":(?:80|443)$");
  private static final Pattern WHOLE_VALUE = Pattern.compile(".+", Pattern.DOTALL);
  private static final Pattern LINK_TARGET = Pattern.compile("(?<=<)[^<>]*(?=>)");
  private static final Pattern REFRESH_URL = Pattern.compile("(?i)(?<=url=['\"]?)[^'\"]+");
  private static final Pattern COOKIE_PATH = Pattern.compile("(?i)(?<=;[ \t]{0,8}path=)/[^;\\s]*");

  private final UpstreamUrl upstream;
  private final String strippedPrefix;
  private final String forwardedTarget;
  private final @Nullable String preservedHost;
  private final boolean forwardedAsHttps;

  /**
   * A rewriter for one request's response.
   *
   * @param strippedPrefix what {@code strip} took from the request's path, which is put back
   * @param forwardedTarget what {@code strip} left of the request's path and query
   * @param preservedHost the client's {@code Host}, if the upstream was sent that
   * @param forwardedAsHttps whether the upstream was told that its client uses HTTPS
   */
  UrlRewriter(
      UpstreamUrl upstream,
      String strippedPrefix,
      String forwardedTarget,
      @Nullable String preservedHost,
      boolean forwardedAsHttps) {
    this.forwardedTarget = forwardedTarget;
    this.preservedHost = preservedHost;
    this.strippedPrefix = strippedPrefix;
    this.upstream = upstream;
    this.forwardedAsHttps = forwardedAsHttps;
  }

  void rewrite(HttpHeaders headers) {
    rewrite(headers, HttpHeaderNames.LOCATION, WHOLE_VALUE, UrlRewriter::toGateway);
    rewrite(headers, HttpHeaderNames.CONTENT_LOCATION, WHOLE_VALUE, UrlRewriter::toGateway);
    rewrite(headers, LINK, LINK_TARGET, UrlRewriter::toGateway);
    rewrite(headers, REFRESH, REFRESH_URL, UrlRewriter::toGateway);
    if (!upstream.basePath().isEmpty() || !strippedPrefix.isEmpty()) {
      rewrite(headers, HttpHeaderNames.SET_COOKIE, COOKIE_PATH, UrlRewriter::toCookiePath);
    }
  }

  /** A URL of the upstream, as one that reaches it through the gateway. */
  String toGateway(String url) {
    Matcher absolute = ABSOLUTE.matcher(url);
    if (!absolute.lookingAt()) {
      return url.startsWith("/") && !isPublicPath(url)
          ? requireNonNullElse(mapPath(url), url)
          : url;
    }
    String path = url.substring(absolute.end());
    String mapped = mapPath(path);
    if (mapped == null) {
      return url;
    } else if (isUpstream(absolute.group(1), absolute.group(2))) {
      return mapped;
    }
    // The scheme stays, since this may be the app's redirect to HTTPS.
    return isPreservedHost(absolute.group(2)) && !strippedPrefix.isEmpty() && !isPublicPath(path)
        ? absolute.group() + mapped
        : url;
  }

  /** Null if the path is not one that the gateway reaches. */
  private @Nullable String mapPath(String path) {
    if (!path.startsWith(upstream.basePath())) {
      return null;
    }
    String rest = path.substring(upstream.basePath().length());
    if (rest.isEmpty() || rest.startsWith("?") || rest.startsWith("#")) {
      return (strippedPrefix.isEmpty() ? "/" : strippedPrefix) + rest;
    }
    // A browser reads either of these as the start of another host's name.
    boolean elsewhere = rest.startsWith("//") || rest.startsWith("/\\");
    return rest.startsWith("/") && !elsewhere ? strippedPrefix + rest : null;
  }

  private boolean isPreservedHost(String authority) {
    return preservedHost != null
        && withoutDefaultPort(authority).equalsIgnoreCase(withoutDefaultPort(preservedHost));
  }

  private static String withoutDefaultPort(String authority) {
    return DEFAULT_PORT.matcher(authority).replaceFirst("");
  }

  /**
   * An app that has been told its public URL writes the prefix itself. But one that was just asked
   * for a path that starts like the prefix has such paths of its own.
   */
  private boolean isPublicPath(String path) {
    return !strippedPrefix.isEmpty()
        && startsWithPrefix(path)
        && !startsWithPrefix(upstream.basePath() + forwardedTarget);
  }

  private boolean startsWithPrefix(String path) {
    int end = strippedPrefix.length();
    return path.startsWith(strippedPrefix)
        && (path.length() == end || "/?#".indexOf(path.charAt(end)) >= 0);
  }

  /**
   * An app behind a TLS balancer writes https:// before its own plain address. But with no port and
   * no such balancer, another scheme is another server, and mapping it would redirect for ever.
   */
  private boolean isUpstream(@Nullable String scheme, String authority) {
    HostAndPort named = HostAndPort.parse(authority);
    if (named == null || !named.host().equalsIgnoreCase(upstream.host())) {
      return false;
    }
    if (named.port() != HostAndPort.NO_PORT) {
      return named.port() == upstream.port();
    }
    boolean https = scheme == null ? upstream.secure() : scheme.equalsIgnoreCase("https:");
    return upstream.port() == (upstream.secure() ? 443 : 80)
        && (https == upstream.secure() || (https && forwardedAsHttps));
  }

  /** A cookie for the upstream's root must also be sent with a request for the prefix alone. */
  private String toCookiePath(String path) {
    String mapped = toGateway(path);
    return !strippedPrefix.isEmpty() && mapped.equals(strippedPrefix + "/")
        ? strippedPrefix
        : mapped;
  }

  /** A browser refuses such a cookie with any path but the root. */
  private static boolean isHostCookie(CharSequence value) {
    return AsciiString.regionMatches(value, true, 0, HOST_COOKIE, 0, HOST_COOKIE.length());
  }

  private void rewrite(
      HttpHeaders headers,
      AsciiString name,
      Pattern url,
      BiFunction<UrlRewriter, String, String> mapping) {
    if (!headers.contains(name)) {
      return;
    }
    Iterator<Map.Entry<CharSequence, CharSequence>> all = headers.iteratorCharSequence();
    while (all.hasNext()) {
      Map.Entry<CharSequence, CharSequence> header = all.next();
      if (name.contentEqualsIgnoreCase(header.getKey()) && !isHostCookie(header.getValue())) {
        header.setValue(
            url.matcher(header.getValue())
                .replaceAll(found -> Matcher.quoteReplacement(mapping.apply(this, found.group()))));
      }
    }
  }
}
