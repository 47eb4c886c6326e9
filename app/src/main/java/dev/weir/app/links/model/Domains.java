package dev.weir.app.links.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The domains of a server: one for each public URL, in order. */
public final class Domains {
  private static final Pattern BARE_HOST = Pattern.compile("[^/:?#@\\s]+|\\[[^]]+]");
  private static final Pattern PORT_AND_FINAL_DOT = Pattern.compile("\\.?(:\\d+)?$");

  private final Map<String, Domain> byHost = new LinkedHashMap<>();
  private final Map<Domain, String> baseUrls = new LinkedHashMap<>();
  private final Domain first;

  /**
   * With no URL there is one domain, whose host is not known.
   *
   * @throws IllegalArgumentException if two URLs have the same host
   */
  public Domains(List<String> publicUrls) {
    for (String url : publicUrls) {
      var domain = new Domain(hostOf(DestinationUrl.stored(url)), byHost.isEmpty());
      if (byHost.putIfAbsent(domain.host(), domain) != null) {
        throw new IllegalArgumentException(
            "names " + domain.host() + " twice. Give one URL for each host.");
      }
      baseUrls.put(domain, url.replaceFirst("/+$", ""));
    }
    first = byHost.values().stream().findFirst().orElse(Domain.FIRST);
  }

  /** Validates a bare host, and returns it in lower-case ASCII. */
  public static String parseHost(String given) {
    String text = given.strip();
    DestinationUrl url =
        BARE_HOST.matcher(text).matches() ? DestinationUrl.parseOrNull("https://" + text) : null;
    if (url == null) {
      throw LinkException.invalid(
          "domain", "must be a bare host, such as go.example.com, with no scheme, port or path.");
    }
    return hostOf(url);
  }

  public static String hostOf(DestinationUrl url) {
    return PORT_AND_FINAL_DOT.matcher(url.site()).replaceFirst("");
  }

  public Domain first() {
    return first;
  }

  public List<Domain> all() {
    return List.copyOf(baseUrls.keySet());
  }

  public boolean areSeveral() {
    return byHost.size() > 1;
  }

  /** The domain that a request names; the first if it names none. */
  public Domain named(@Nullable String given, LinkCaller caller) {
    if (given == null) {
      return first;
    }
    Map<String, Domain> served = orAt(caller.baseUrl()).byHost;
    Domain domain = served.get(parseHost(given));
    if (domain == null) {
      throw LinkException.invalid(
          "domain",
          "must be one of this server's: %s. Leave it out for the first."
              .formatted(String.join(", ", served.keySet())));
    }
    return domain.first() ? first : domain;
  }

  /** The domain that answers a request to this host. The first answers for unknown hosts. */
  public Domain serving(String host) {
    String name = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
    boolean bareIpv6 = name.indexOf(':') >= 0 && !name.startsWith("[");
    return byHost.getOrDefault(
        (bareIpv6 ? "[" + name + "]" : name).toLowerCase(Locale.ROOT), first);
  }

  /** The domain of a stored link, which this server may not serve. */
  public Domain ofStored(String name) {
    return name.isEmpty() ? first : byHost.getOrDefault(name, Domain.stored(name));
  }

  /** What the domain's short links start with, without a final slash; null if it is not served. */
  public @Nullable String baseUrl(Domain domain) {
    return baseUrls.get(domain);
  }

  /** These domains or, if no public URL was given, the one at the server's own address. */
  public Domains orAt(@Nullable String ownUrl) {
    return byHost.isEmpty() && ownUrl != null ? new Domains(List.of(ownUrl)) : this;
  }

  /** Refuses a short link on any of these domains, which could cause a redirect loop. */
  public DestinationUrl requireElsewhere(DestinationUrl destination) {
    baseUrls.values().forEach(destination::requireNotUnder);
    return destination;
  }
}
