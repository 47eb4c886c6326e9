package dev.weir.app.linksweb;

import static dev.weir.app.linksweb.LinkService.at;
import static dev.weir.app.linksweb.LinkService.to;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.BadInput;
import dev.weir.app.cli.Run;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Call;
import dev.weir.app.server.Reply;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The link service's caps in docs/reference/bounds.md: at each it works, and one past it is
 * refused.
 */
class LinkServiceLimitsTest {
  private static final String URL = "https://example.com/";
  @AutoClose private static final LinkService WEIR = LinkService.roomy("--trust-hints");

  static Stream<Arguments> sizes() {
    return Stream.of(
        size(
            "destination_url",
            32 * 1024,
            n -> create("destination_url", URL + "é" + "a".repeat(n - URL.length() - 2))),
        size("slug", 64, n -> create("slug", "s".repeat(n))),
        size("title", 1000, n -> create("title", "t".repeat(n))),
        size(
            "tags", 32, n -> create("tags", IntStream.range(0, n).mapToObj(i -> "t" + i).toList())),
        size("tags", 100, n -> create("tags", List.of("t".repeat(n)))),
        size("owner_hint", 256, n -> create("owner_hint", "h".repeat(n))),
        size("manage_secret", 256, n -> create("manage_secret", "s".repeat(n))),
        size("manage_secret", -20, n -> create("manage_secret", "s".repeat(-n))),
        size(
            "Idempotency-Key",
            255,
            n ->
                WEIR.served
                    .post("/api/links")
                    .json(to(URL).toString())
                    .header("Idempotency-Key", "k".repeat(n))),
        size("ttl_seconds", 0, n -> create("ttl_seconds", 36_525L * 86_400 + n)),
        size("expires_at", 0, n -> create("expires_at", "9999-12-31T23:59:59-00:0" + n)),
        size("limit", 200, n -> list("limit=" + n)),
        size("q", 1000, n -> list("q=" + "q".repeat(n))),
        size("from", 3660, LinkServiceLimitsTest::statistics));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource
  void sizes(String field, int cap, IntFunction<Call> call) {
    Reply atTheCap = call.apply(cap).send();
    Reply past = call.apply(cap + 1).send();

    assertThat(atTheCap.status()).as(atTheCap.body()).isIn(200, 201);
    assertThat(at(past.json(), "/status", "/code", "/field"))
        .containsExactly("422", "invalid_request", field);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      /api/links | {"destination_url": "https://example.com/"}  | 201
      /mcp       | {"jsonrpc": "2.0", "id": 1, "method": "ping"} | 200
      """)
  void aBodyIsAtMost128Kibibytes(String path, String json, int status) {
    String largest = json + " ".repeat(128 * 1024 - json.length());

    assertThat(WEIR.served.post(path).json(largest).send().status()).isEqualTo(status);
    assertThat(WEIR.served.post(path).json(largest + " ").send().problem())
        .isEqualTo("413 body_too_large");
  }

  @Test
  void aPublicUrlIsAtMost500Characters() {
    String longest = URL + "p".repeat(500 - URL.length());

    try (Served weir = Served.start("--public-url", longest)) {
      assertThat(weir.get("/llms.txt").send().body()).contains(longest);
    }
    assertThatThrownBy(() -> Served.start("--public-url", longest + "p"))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("--public-url");
  }

  @Test
  void aLinkIsFoundByItsFirstWordsAndASearchUsesItsFirst16() {
    // The destination's first three words are https, example and com.
    String destination = URL + words("d", 4, 33, "/");
    WEIR.make(
        to(
            destination,
            "title",
            "w".repeat(24) + "a " + words("t", 2, 65, " "),
            "owner_hint",
            "lister"));

    assertThat(List.of("d32", "t64", "w".repeat(24) + "b", words("t", 2, 17, "+") + "+absent"))
        .allMatch(LinkServiceLimitsTest::finds);
    assertThat(List.of("d33", "t65", "w".repeat(23) + "b", words("t", 2, 16, "+") + "+absent"))
        .noneMatch(LinkServiceLimitsTest::finds);
  }

  @Test
  void theLatest20DestinationsAreShownAndTheExportHasAll() {
    var link = WEIR.make(to(URL + "oldest"));
    for (int move = 1; move <= 21; move++) {
      WEIR.send("PATCH", link.path(), to(URL + move), link.proof());
    }

    assertThat(
            WEIR.get(link.path(), link.proof())
                .json()
                .path("history")
                .findValuesAsText("destination_url"))
        .hasSize(20)
        .contains(URL + 1, URL + 20);
    assertThat(Run.weir("links", "export", "--format", "json", "--data", WEIR.served.data()).out())
        .contains(URL + "oldest");
  }

  @Test
  void theLatest20HandOversOfASlugAreShown() {
    WEIR.make(to(URL, "slug", "wanted"));
    List<Instant> times = new ArrayList<>();
    for (int handOver = 0; handOver < 21; handOver++) {
      WEIR.served.clock().advance(Duration.ofDays(100));
      times.add(WEIR.served.clock().instant());
      WEIR.make(to(URL, "slug", "wanted", "force", true));
    }

    assertThat(WEIR.get("/api/slugs/wanted").json().path("changed_hands"))
        .map(time -> Instant.parse(time.asText()))
        .containsExactlyInAnyOrderElementsOf(times.subList(1, 21));
  }

  @Test
  void aReferrersHostPast100CharactersCountsAsOther() {
    var link = WEIR.make(to(URL));
    for (int length : List.of(100, 101)) {
      WEIR.served
          .get("/" + link.id())
          .header("User-Agent", LinkService.BROWSER)
          .header("Referer", "https://" + "h".repeat(length) + "/")
          .send();
    }

    assertThat(WEIR.get(link.path() + "/stats", link.proof()).body())
        .contains('"' + "h".repeat(100) + '"', "\"other\"")
        .doesNotContain("h".repeat(101));
  }

  private static Arguments size(String field, int cap, IntFunction<Call> call) {
    return Arguments.of(field, cap, call);
  }

  private static Call create(String field, Object value) {
    return WEIR.served.post("/api/links").json(to(URL, field, value).toString());
  }

  private static Call list(String query) {
    return WEIR.served.get("/api/links?" + query).header("X-Owner-Hint", "lister");
  }

  private static boolean finds(String q) {
    return list("q=" + q).send().json().get("links").size() == 1;
  }

  private static Call statistics(int days) {
    var link = WEIR.make(to(URL));
    LocalDate first = LocalDate.of(2010, 1, 1);
    return WEIR.served
        .get(link.path() + "/stats?from=" + first + "&to=" + first.plusDays(days - 1))
        .header("X-Manage-Secret", link.secret());
  }

  private static String words(String start, int first, int last, String between) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(i -> start + "%02d".formatted(i))
        .collect(joining(between));
  }
}
