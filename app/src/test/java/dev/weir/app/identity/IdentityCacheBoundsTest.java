package dev.weir.app.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import com.nimbusds.jose.util.Base64URL;
import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.httpclient.SharedHttpClient.Response;
import dev.weir.http.Identifier;
import dev.weir.http.Identity;
import dev.weir.http.Policy;
import dev.weir.http.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The sizes of the identity caches in docs/reference/bounds.md. Real sockets or signatures would
 * take minutes at this scale, so fakes count the checks.
 */
class IdentityCacheBoundsTest {
  private static final int MAX_ENTRIES = 100_000;
  private static final Policy POLICY =
      Policy.parse(
          """
          callers:
            jwt: {jwks: "http://127.0.0.1/keys", issuer: id, audience: api}
            lookup: {header: Authorization, url: "http://127.0.0.1/who", per-address: unlimited}
          rules: {}
          """,
          "test");

  private final FakeClock clock = new FakeClock();
  private final AtomicInteger checks = new AtomicInteger();

  @Test
  void aHundredThousandConfirmedLookUpsAndAsManyDeniedAreRememberedApart() {
    DocumentFetcher app =
        (url, timeout, headers) -> {
          checks.incrementAndGet();
          return answer(
              headers.get("Authorization").startsWith("good") ? 200 : 401, "{\"user\": 1}");
        };
    try (Weir weir = Weir.builder().clock(clock).build()) {
      var lookups = new LookupIdentifier(weir, app);
      IntFunction<String> good = i -> "good" + i;
      IntFunction<String> bad = i -> "bad" + i;
      assertThat(checksOf(lookups, good, MAX_ENTRIES)).isEqualTo(MAX_ENTRIES);
      assertThat(checksOf(lookups, bad, MAX_ENTRIES)).isEqualTo(MAX_ENTRIES);
      assertIsFull(lookups, bad);
      assertIsFull(lookups, good);
    }
  }

  @Test
  void aHundredThousandVerifiedTokensAreRemembered() {
    var tokens =
        new JwtIdentifier(
            POLICY.jwt().orElseThrow(),
            (url, timeout, headers) -> answer(200, "{\"keys\": []}"),
            (token, keys) -> checks.incrementAndGet() > 0,
            clock);
    String signed =
        "Bearer %s.%s."
            .formatted(
                Base64URL.encode("{\"alg\":\"RS256\"}"),
                Base64URL.encode("{\"iss\":\"id\",\"aud\":\"api\",\"sub\":\"a\",\"exp\":4e9}"));
    assertThat(checksOf(tokens, i -> signed + i, MAX_ENTRIES)).isEqualTo(MAX_ENTRIES);
    assertIsFull(tokens, i -> signed + i);
  }

  @Test
  void itIsTheLeastUsedThatAreForgotten() {
    Cache<String, Integer> known = IdentityCache.newCache();
    known.put("regular", 0);
    for (int i = 0; i < MAX_ENTRIES + MAX_ENTRIES / 2; i++) {
      known.put("once" + i, i);
      if (i % 10_000 == 0) {
        assertThat(known.getIfPresent("regular")).isZero();
      }
    }
    assertThat(known.asMap().size()).isEqualTo(MAX_ENTRIES);
    assertThat(known.getIfPresent("regular")).isZero();
  }

  /** Asserts that every credential so far is cached, and that one more evicts one. */
  private void assertIsFull(Identifier identifier, IntFunction<String> credential) {
    assertThat(checksOf(identifier, credential, MAX_ENTRIES + 1)).isEqualTo(1);
    assertThat(
            IntStream.rangeClosed(0, MAX_ENTRIES)
                .anyMatch(
                    i -> checksOf(identifier, only -> credential.apply(MAX_ENTRIES - i), 1) > 0))
        .isTrue();
  }

  /** Presents {@code count} credentials, and returns how many missed the cache. */
  private int checksOf(Identifier identifier, IntFunction<String> credential, int count) {
    checks.set(0);
    List<CompletableFuture<Identity>> inFlight = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      var request = Request.of("GET", "/", "a", Map.of("Authorization", credential.apply(i)));
      inFlight.add(identifier.identify(request, POLICY));
      if (inFlight.size() == 250 || i == count - 1) {
        inFlight.forEach(CompletableFuture::join);
        inFlight.clear();
      }
    }
    return checks.get();
  }

  private static CompletableFuture<Response> answer(int status, String body) {
    return completedFuture(new Response(status, body.getBytes(UTF_8)));
  }
}
