package dev.weir.app.links.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.ibm.icu.text.IDNA;
import dev.weir.http.internal.net.PercentEncoding;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The URL that a link leads to. Only its scheme and authority are parsed; the rest is passed on
 * untouched, since decoding and encoding again is how shorteners break links.
 *
 * @param text as given
 * @param location as given, with only what a header cannot carry encoded
 * @param site host and port in one spelling, without a default port
 * @param normal the normalised form, equal for URLs that differ only in case of host, default port
 *     or escaping of non-ASCII
 */
public record DestinationUrl(String text, String location, String site, String normal) {
  static final int MAX_BYTES = 32 * 1024;
  private static final String FIELD = "destination_url";
  private static final Pattern START = Pattern.compile("(?i)(https?)://([^/?#]*)");
  private static final Pattern PARTS =
      Pattern.compile(
          "(?s)(?<scheme>[^:]*)://(?<host>[^/?#]*?)(?<port>:\\d{0,5}|)(?<rest>[/?#].*|)");
  private static final Pattern AUTHORITY =
      Pattern.compile("(\\[[0-9A-Fa-f:.]{2,45}]|[^:\\[\\]]{1,255})(?::(\\d{0,5}))?");
  private static final Pattern ASCII_HOST = Pattern.compile("\\[.*]|[\\w-]+(?:\\.[\\w-]+)*\\.?");
  private static final Pattern LOOPBACK = Pattern.compile("^(127\\.0\\.0\\.1|\\[::1])(?=:|$)");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  /** Validates a destination that a caller sent. */
  public static DestinationUrl parse(String given) {
    DestinationUrl url = parseLeniently(given);
    String host = url.site.replaceFirst(":\\d+$", "");
    if (host.equals("http") || host.equals("https")) {
      throw LinkException.invalid(FIELD, "repeats its scheme; write https:// only once.");
    }
    if (BrowserHosts.isBrokenAddress(host)) {
      throw LinkException.invalid(
          FIELD, "has a host that browsers refuse, since it is not a valid IP address.");
    }
    return url;
  }

  /** Accepts what any release could store, so that such a link can be found and restored. */
  public static DestinationUrl parseLeniently(String given) {
    String text = given.strip();
    if (text.isEmpty()) {
      throw LinkException.invalid(FIELD, "is required, such as https://example.com/page.");
    }
    if (text.length() > MAX_BYTES || text.getBytes(UTF_8).length > MAX_BYTES) {
      throw LinkException.invalid(FIELD, "is longer than the limit of 32 KiB.");
    }
    LinkValidation.requireText(FIELD, text);
    Matcher start = START.matcher(text);
    if (!start.lookingAt()) {
      throw LinkException.invalid(FIELD, "must start with http:// or https://.");
    }
    if (start.group(2).contains("@")) {
      throw LinkException.invalid(FIELD, "must not hold a user name or password before the host.");
    }
    Matcher authority = AUTHORITY.matcher(start.group(2));
    if (!authority.matches()) {
      throw badHost();
    }
    requireValidHost(authority.group(1));
    String digits = authority.group(2);
    if (digits != null && !digits.isEmpty()) {
      int port = Integer.parseInt(digits);
      if (port < 1 || port > 65_535) {
        throw LinkException.invalid(FIELD, "has a port outside 1 to 65535.");
      }
    }
    return stored(text);
  }

  /**
   * A destination that was validated when it was stored. It is not validated again, so that a
   * stricter {@link #parse} cannot break links that exist.
   */
  public static DestinationUrl stored(String text) {
    Matcher parts = PARTS.matcher(text);
    if (!parts.matches()) {
      throw new IllegalStateException("A stored destination has no scheme");
    }
    String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
    String host = encode(asciiHost(parts.group("host")), false);
    String site = host.toLowerCase(Locale.ROOT) + normalPort(scheme, parts.group("port"));
    String rest = encode(parts.group("rest"), false);
    return new DestinationUrl(
        text,
        parts.group("scheme") + "://" + host + parts.group("port") + rest,
        site,
        scheme + "://" + site + (rest.startsWith("/") ? rest : "/" + rest));
  }

  public static @Nullable DestinationUrl parseOrNull(String given) {
    try {
      return parse(given);
    } catch (LinkException noUrl) {
      return null;
    }
  }

  /** Refuses a short link of the server at {@code baseUrl}, which could cause a redirect loop. */
  void requireNotUnder(String baseUrl) {
    String name = nameUnder(baseUrl);
    if (name != null && !Slug.isServerPath(name)) {
      throw LinkException.invalid(
          FIELD, "is a short link of this server; give the address that it leads to.");
    }
  }

  /** What the server at {@code baseUrl} would take for a slug or an id, if this leads there. */
  public @Nullable String nameUnder(@Nullable String baseUrl) {
    DestinationUrl base = parseOrNull(requireNonNullElse(baseUrl, ""));
    if (base == null || !server(site).equals(server(base.site))) {
      return null;
    }
    List<String> root = base.segments();
    List<String> path = segments();
    return path.size() > root.size() && path.subList(0, root.size()).equals(root)
        ? String.join("/", path.subList(root.size(), path.size()))
        : null;
  }

  /** The host as people write it, if that is not ASCII; otherwise empty. */
  public String internationalHost() {
    return site.contains("xn--") ? International.toUnicode(site.split(":", 2)[0]) : "";
  }

  /** The path as it may reach a server, once browsers and proxies have decoded and tidied it. */
  private List<String> segments() {
    String path = normal.substring(normal.indexOf("://") + 3 + site.length()).split("[?#]", 2)[0];
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : decoded(path.replace("+", "%2B")).split("[/\\\\]")) {
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.add(segment);
      }
    }
    return List.copyOf(segments);
  }

  /** Decodes escapes and {@code +}. Text with a broken escape is returned as it is. */
  public static String decoded(String url) {
    return PercentEncoding.decodeForm(url).orElse(url);
  }

  /** One spelling for sites that differ only by a trailing dot, or in how they name loopback. */
  private static String server(String site) {
    String name =
        site.endsWith(".") ? site.substring(0, site.length() - 1) : site.replace(".:", ":");
    return LOOPBACK.matcher(name).replaceFirst("localhost");
  }

  /**
   * Percent-encodes spaces, controls and all beyond ASCII.
   *
   * @param octets whether each character stands for one byte, as in the text of a request line
   */
  public static String encode(String text, boolean octets) {
    var encoded = new StringBuilder(text.length());
    for (int i = 0, c; i < text.length(); i += Character.charCount(c)) {
      c = text.codePointAt(i);
      if (c > ' ' && c <= '~') {
        encoded.append((char) c);
      } else if (octets && c <= 0xff) {
        encoded.append('%').append(HEX.toHexDigits((byte) c));
      } else {
        for (byte part : Character.toString(c).getBytes(UTF_8)) {
          encoded.append('%').append(HEX.toHexDigits(part));
        }
      }
    }
    return encoded.toString();
  }

  private static void requireValidHost(String host) {
    if (!(Slug.isAscii(host) || International.isValid(host))
        || !ASCII_HOST.matcher(asciiHost(host)).matches()) {
      throw badHost();
    }
  }

  private static String asciiHost(String host) {
    return Slug.isAscii(host) ? host : International.toAscii(host, new IDNA.Info());
  }

  /** Drops leading zeros from a colon and its port, and drops both for the scheme's default. */
  private static String normalPort(String scheme, String colonAndPort) {
    int usual = scheme.equals("https") ? 443 : 80;
    int port = colonAndPort.length() < 2 ? usual : Integer.parseInt(colonAndPort.substring(1));
    return port == usual ? "" : ":" + port;
  }

  private static LinkException badHost() {
    return LinkException.invalid(FIELD, "needs a valid host, as in https://example.com/page.");
  }

  /** Hosts as browsers convert them. The JDK follows older rules, which turn ß into ss. */
  private static final class International {
    private static final IDNA RULES = IDNA.getUTS46Instance(IDNA.NONTRANSITIONAL_TO_ASCII);
    private static final Set<IDNA.Error> TOLERATED =
        Set.of(IDNA.Error.HYPHEN_3_4, IDNA.Error.LEADING_HYPHEN, IDNA.Error.TRAILING_HYPHEN);

    static boolean isValid(String host) {
      var info = new IDNA.Info();
      return !toAscii(host, info).startsWith("[") && TOLERATED.containsAll(info.getErrors());
    }

    static String toAscii(String host, IDNA.Info errors) {
      return RULES.nameToASCII(host, new StringBuilder(), errors).toString();
    }

    static String toUnicode(String host) {
      return RULES.nameToUnicode(host, new StringBuilder(), new IDNA.Info()).toString();
    }
  }
}
