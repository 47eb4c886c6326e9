package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.fitsAHeader;
import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.Base64URL;
import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.gateway.FakeApi;
import dev.weir.app.identity.ExternalIdentifiers;
import dev.weir.http.Caller;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Request;
import dev.weir.http.Verdict;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * JWTs at a guard whose issuer is in this process. An input is a header, a line break and claims,
 * which the issuer signs, since no fuzzer gets past a signature.
 */
final class TokenProperties {
  private static final String POLICY =
      """
      plans: [free, pro]
      callers: {jwt: {jwks: "%s", issuer: id, audience: api, tenant: org, plan: billing.plan, limits: limits}}
      rules: {a: {limit: unlimited}, b: {on-demand: true, limit: 1/s}}
      """;
  private static final Instant NOW = Instant.ofEpochSecond(1_800_000_000);
  private static final KeyPair KEYS = newKeys();
  private static Guard guard;

  private TokenProperties() {}

  static void jwt(byte[] input) throws IOException {
    if (guard == null) {
      start();
    }
    String[] parts = new String(input, ISO_8859_1).split("\n", 2);
    if (parts.length < 2) {
      require(!caller(parts[0]).verified(), "no token counts unsigned", parts[0]);
      return;
    }
    String signed = encode(parts[0]) + "." + encode(parts[1]);
    for (String forged : List.of("", signature(signed + "A"))) {
      require(!caller(signed + "." + forged).verified(), "no token counts unsigned", forged);
    }
    Caller caller = caller(signed + "." + signature(signed));
    if (caller.verified()) {
      claimsAllow(caller, parts[1]);
    }
  }

  private static void claimsAllow(Caller caller, String text) {
    JsonNode claims;
    try {
      claims = new ObjectMapper().readTree(new String(text.getBytes(ISO_8859_1), UTF_8));
    } catch (IOException notStrictJson) {
      return; // The issuer signed it, and parsers differ on what it means.
    }
    JsonNode audience = claims.path("aud");
    same(claims.path("iss").asText(), "id", "the issuer is the policy's");
    require(
        Stream.concat(Stream.of(audience), audience.valueStream())
            .anyMatch(one -> one.asText().equals("api")),
        "the audience is the policy's",
        claims);
    require(claims.path("exp").asDouble() > NOW.getEpochSecond(), "it has not expired", claims);
    require(claims.path("nbf").asDouble() < NOW.getEpochSecond() + 61, "it is not early", claims);
    if (claims.path("sub").isTextual()) {
      same(caller.key(), "user:" + claims.get("sub").asText(), "the caller is its subject");
    }
  }

  private static Caller caller(String token) {
    var request = Request.of("GET", "/", "192.0.2.1", Map.of("Authorization", "Bearer " + token));
    Verdict verdict = guard.check(request).join();
    require(
        verdict.allowed() || verdict.caller().verified(),
        "a bad token is counted by address, not refused",
        token);
    verdict.caller().writeHeaders((name, value) -> fitsAHeader(value));
    return verdict.caller();
  }

  private static String encode(String bytes) {
    return Base64URL.encode(bytes.getBytes(ISO_8859_1)).toString();
  }

  private static String signature(String signed) {
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(KEYS.getPrivate());
      signature.update(signed.getBytes(ISO_8859_1));
      return Base64URL.encode(signature.sign()).toString();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  /** Short, since signing is most of a run. */
  private static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(1024);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  /** The issuer can stop, since its keys are cached once they are fetched. */
  private static void start() throws IOException {
    var keys = new JWKSet(new RSAKey.Builder((RSAPublicKey) KEYS.getPublic()).keyID("k").build());
    var clock = new FakeClock(NOW);
    try (var issuer = new FakeApi()) {
      issuer.answers((head, wire) -> wire.send(FakeApi.ok(keys.toString())));
      guard =
          Guard.builder(Weir.builder().clock(clock).build())
              .policy(Policy.parse(POLICY.formatted(issuer.url()), "fuzz"))
              .identifier(ExternalIdentifiers.jwt(clock))
              .build();
      String good = "{\"iss\": \"id\", \"aud\": \"api\", \"sub\": \"ann\", \"exp\": 1900000000}";
      String signed = encode("{\"alg\": \"RS256\"}") + "." + encode(good);
      same(caller(signed + "." + signature(signed)).key(), "user:ann", "a good token counts");
    }
  }
}
