package dev.weir.client;

import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.util.Objects;
import java.util.stream.Stream;

/** What the JDK's client tells of an attempt's earlier hops. */
final class JdkHops {
  private JdkHops() {}

  static Progress before(HttpResponse<?> response) {
    return Progress.after(
        Stream.<HttpResponse<?>>iterate(
                response, Objects::nonNull, hop -> hop.previousResponse().orElse(null))
            .skip(1)
            .map(HttpResponse::statusCode));
  }

  /** A failure does not say which hop it came from. */
  static Progress beforeFailure(HttpClient client) {
    return client.followRedirects() == HttpClient.Redirect.NEVER
        ? Progress.DIRECT
        : Progress.MAYBE_DONE;
  }
}
