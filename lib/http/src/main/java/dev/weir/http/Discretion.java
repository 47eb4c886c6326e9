package dev.weir.http;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps secrets out of an error about a policy, which goes on to logs, alerts and terminals. A URL
 * can hold a password or a token, and so can the header or query value that names one caller. Both
 * may be too broken to take apart, or stand under the wrong key, so they are told by their looks.
 */
final class Discretion {
  private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"");
  private static final Pattern URL_KEY =
      Pattern.compile("(?:callers\\.\\w++\\.)?(?:url|jwks|issuer):");
  private static final Pattern SCHEME = Pattern.compile("(?:\\w++: ?)?[a-zA-Z]++://");
  private static final Pattern NAMED_CALLER = Pattern.compile("(?:header|query):[^=\\s]++=");
  private static final Pattern TELLING = Pattern.compile("@|://");
  private static final Pattern NO_URL = Pattern.compile("(?:user|tenant):[^/:]++|/[^/:][^:]*+");
  private static final Pattern QUERY = Pattern.compile("[?=]");

  private Discretion() {}

  /** The problem, which starts with the keys that lead to it, with each quotation made safe. */
  static String ofProblem(String problem) {
    boolean aboutUrl = URL_KEY.matcher(problem).lookingAt();
    return QUOTED
        .matcher(problem)
        .replaceAll(
            quoted -> {
              String text = quoted.group(1);
              return Matcher.quoteReplacement('"' + (aboutUrl ? ofUrl(text) : of(text)) + '"');
            });
  }

  /** A key or a value, up to where a secret could begin. */
  static String of(String text) {
    Matcher caller = NAMED_CALLER.matcher(text);
    if (caller.lookingAt()) {
      return caller.group() + "…";
    }
    boolean telling = TELLING.matcher(text).find() && !NO_URL.matcher(text).matches();
    if (telling || URL_KEY.matcher(text).lookingAt()) {
      return ofUrl(text);
    }
    Matcher query = QUERY.matcher(text);
    return query.find() ? text.substring(0, query.end()) + "…" : text;
  }

  private static String ofUrl(String text) {
    Matcher scheme = SCHEME.matcher(text);
    return (scheme.lookingAt() ? scheme.group() : "") + "…";
  }
}
