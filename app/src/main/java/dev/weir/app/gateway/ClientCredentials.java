package dev.weir.app.gateway;

import static java.util.stream.Collectors.joining;

import dev.weir.http.Policy;
import dev.weir.http.internal.config.LookupSettings;
import dev.weir.http.internal.net.TargetText;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parts of a request that say who the client is, or which of a provider's accounts to bill. A
 * route that adds a secret drops them all, and every route drops Weir's own API keys.
 */
final class ClientCredentials {
  private static final List<String> API_KEY_NAMES =
      List.of("authorization", "x-api-key", "api-key", "x-goog-api-key");
  private static final HeaderNameSet API_KEY_HEADERS = HeaderNameSet.of(API_KEY_NAMES);
  private static final Pattern WEIR_KEY = Pattern.compile("(?<!\\S)weir_");
  private static final List<String> ACCOUNT_NAMES =
      List.of("cookie", "openai-organization", "openai-project", "x-goog-user-project");

  private final HeaderNameSet headers;

  ClientCredentials(Policy policy) {
    List<String> lookedUp = policy.lookup().map(LookupSettings::header).stream().toList();
    this.headers =
        HeaderNameSet.of(
            Stream.of(API_KEY_NAMES, ACCOUNT_NAMES, lookedUp).flatMap(List::stream).toList());
  }

  static boolean holdsWeirKey(CharSequence name, CharSequence value) {
    if (!API_KEY_HEADERS.contains(name)) {
      return false;
    }
    // The plain search spares a long JWT the pattern, which is tried at every character.
    String credential = value.toString();
    return credential.contains("weir_") && WEIR_KEY.matcher(credential).find();
  }

  /** The target without its {@code key} parameters. The others stay byte for byte. */
  static String withoutKeyParameter(String target) {
    int mark = target.indexOf('?');
    if (mark < 0) {
      return target;
    }
    List<String> sent = Arrays.asList(target.substring(mark + 1).split("&", -1));
    List<String> kept = sent.stream().filter(parameter -> !isKey(parameter)).toList();
    String path = target.substring(0, mark);
    return kept.isEmpty() ? path : kept.stream().collect(joining("&", path + "?", ""));
  }

  boolean includesHeader(CharSequence name) {
    return headers.contains(name);
  }

  private static boolean isKey(String parameter) {
    return TargetText.decode(parameter.split("=", 2)[0]).equalsIgnoreCase("key");
  }
}
