package dev.weir.spring;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Splits a property that takes a list at its commas, as in {@code weir.plans=free,pro}. A comma
 * that belongs to an item stays, as in {@code 1,000/hour} or {@code /a,b}.
 */
final class CommaLists {
  /** A rule, or one of its exceptions. */
  private static final String SCOPE = "rules [^ ]+( except( \\d+)?)?";

  /** The name of a plan or of a caller, which is not the index of an item. */
  private static final String BY_PLAN = "( (?!\\d+$)[^ ]+)?";

  private record Kind(Pattern properties, Pattern separator) {
    Kind(String properties, String separator) {
      this(Pattern.compile(properties), Pattern.compile(separator));
    }
  }

  private static final List<Kind> KINDS =
      List.of(
          new Kind(
              "plans|callers trusted-proxies|exempt addresses|responses (headers|cors-origins)"
                  + ("|" + SCOPE + " (host|methods)")
                  + ("|rules [^ ]+ (refund-on|scope|warn-at|queue (priority|fair)|per"
                      + BY_PLAN
                      + ")"),
              ","),
          new Kind(
              "exempt paths|callers require|filter before-security|rules [^ ]+ except"
                  + ("|" + SCOPE + " path"),
              ",(?=\\s*/)"),
          new Kind(
              "(rules|upstreams) [^ ]+ limit" + BY_PLAN,
              "(?!(?<=\\d),\\d{3}(?!\\d)),(?=\\s*(\\d|\\$|unlimited))"));

  private CommaLists() {}

  /** The items of the property at this path under {@code weir}. Any other value is one item. */
  static List<String> split(List<String> path, String value) {
    String name = String.join(" ", path);
    for (Kind kind : KINDS) {
      if (kind.properties.matcher(name).matches()) {
        return Arrays.stream(kind.separator.split(value))
            .map(String::strip)
            .filter(item -> !item.isEmpty())
            .toList();
      }
    }
    return List.of(value);
  }
}
