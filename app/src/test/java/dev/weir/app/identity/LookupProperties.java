package dev.weir.app.identity;

import static dev.weir.app.fuzz.Invariants.fitsAHeader;
import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.httpclient.SharedHttpClient.Response;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Request;
import dev.weir.http.Verdict;
import java.io.IOException;
import java.util.Map;

/** The fuzz target of an app's answer to a look-up. No connection is made. */
public final class LookupProperties {
  private static final Policy POLICY =
      Policy.parse(
          """
          plans: [free, pro]
          callers: {lookup: {header: X-Session, url: "http://127.0.0.1/who"}}
          rules:
            api: {per: tenant, limit: 5/min}
            pdf: {scope: pdf.write, limit: 5/min}
          """,
          "fuzz");

  private LookupProperties() {}

  public static void answers(byte[] body) throws IOException {
    DocumentFetcher app = (url, timeout, headers) -> completedFuture(new Response(200, body));
    try (Weir weir = Weir.builder().clock(new FakeClock()).build();
        Guard guard =
            Guard.builder(weir)
                .policy(POLICY)
                .identifier(new LookupIdentifier(weir, app))
                .build()) {
      Verdict verdict =
          guard.check(Request.of("GET", "/", "192.0.2.1", Map.of("X-Session", "s"))).join();
      verdict.caller().writeHeaders((name, value) -> fitsAHeader(value));
      verdict.writeHeaders(
          (name, value) -> fitsAHeader(value), (name, value) -> fitsAHeader(value));
      require(verdict.allowed() || verdict.problem().status() < 500, "no 5xx", verdict);
      if (verdict.caller().verified() || verdict.allowed()) {
        var answer = new ObjectMapper().readTree(body);
        same(
            verdict.caller().key(),
            "user:" + answer.path("user").asText(),
            "the app names the user");
        require(
            !verdict.allowed() || answer.path("scope").toString().contains("pdf.write"),
            "only the app grants a scope",
            answer);
      }
    }
  }
}
