package dev.weir.app.links.model;

import static dev.weir.app.database.Database.await;
import static dev.weir.app.links.LinkNode.DOCS;
import static dev.weir.app.links.LinkNode.NOBODY;
import static dev.weir.app.links.LinkNode.hinted;
import static dev.weir.app.links.LinkNode.keyed;
import static dev.weir.app.links.LinkNode.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.weir.app.database.TestDatabase;
import dev.weir.app.links.LinkNode;
import dev.weir.app.links.storage.SearchQuery;
import dev.weir.app.links.write.IdempotentRequest;
import dev.weir.app.links.write.NewLink;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class InvalidLinkTest {
  @AutoClose private static final LinkNode NODE = LinkNode.on(TestDatabase.SQLITE);

  static Stream<Arguments> requests() {
    Instant later = Instant.parse("2030-01-01T00:00:00Z");
    List<String> manyTags = IntStream.range(0, 33).mapToObj(n -> "t" + n).toList();
    return Stream.of(
        arguments(NewLink.to(null), "destination_url is required"),
        arguments(NewLink.to("example.com/a"), "destination_url must start with http"),
        arguments(NewLink.to("obsidian://open?note=1"), "destination_url must start with http"),
        arguments(NewLink.to("javascript:alert(1)"), "destination_url must start with http"),
        arguments(NewLink.to("https://a:b@example.com/"), "destination_url must not hold a user"),
        arguments(NewLink.to("https:///path"), "destination_url needs a valid host"),
        arguments(NewLink.to("https://exa mple.com"), "destination_url needs a valid host"),
        arguments(NewLink.to("https://a.example\\b"), "destination_url needs a valid host"),
        arguments(NewLink.to("https://a.example／b"), "destination_url needs a valid host"),
        arguments(NewLink.to("http://256.256.256.256"), "destination_url has a host that browsers"),
        arguments(NewLink.to("https://[0::0::0]"), "destination_url has a host that browsers"),
        arguments(NewLink.to("https://https//example.com"), "destination_url repeats its scheme"),
        arguments(NewLink.to("http://HTTPS://example.com"), "destination_url repeats its scheme"),
        arguments(NewLink.to("https://example.com:70000"), "destination_url has a port"),
        arguments(NewLink.to(DOCS + "\r\nSet-Cookie: a"), "destination_url holds a control"),
        arguments(NewLink.to(DOCS + "\ud800"), "destination_url holds a control or broken"),
        arguments(NewLink.to(DOCS + "é".repeat(16_384)), "destination_url is longer than"),
        arguments(NewLink.to("https://s.example.com/me").slug("me"), "destination_url is a short"),
        arguments(NewLink.to("HTTP://S.example.com.:80/me?x"), "destination_url is a short"),
        arguments(NewLink.to("https://s.example.com/api/../me"), "destination_url is a short"),
        arguments(NewLink.to("https://s.example.com/api/%2e%2e/me"), "destination_url is a short"),
        arguments(NewLink.to("https://s.example.com/api\\..\\me"), "destination_url is a short"),
        arguments(NewLink.to(DOCS).slug("menu?lang=de"), "slug cannot hold '?'"),
        arguments(NewLink.to(DOCS).slug("a/b"), "slug cannot hold '/'"),
        arguments(NewLink.to(DOCS).slug("my docs"), "slug cannot hold a space"),
        arguments(NewLink.to(DOCS).slug("a" + (char) 0x202e), "slug cannot hold U+202E"),
        arguments(NewLink.to(DOCS).slug(".."), "slug needs something visible"),
        arguments(NewLink.to(DOCS).slug("" + (char) 0x200d), "slug needs something visible"),
        arguments(NewLink.to(DOCS).slug(""), "slug must have 1 to 64"),
        arguments(NewLink.to(DOCS).slug("x".repeat(65)), "slug must have 1 to 64"),
        arguments(NewLink.to(DOCS).ttlSeconds(0L), "ttl_seconds must be from 1"),
        arguments(NewLink.to(DOCS).ttlSeconds(Long.MAX_VALUE), "ttl_seconds must be from 1"),
        arguments(NewLink.to(DOCS).ttlSeconds(1L).expiresAt(later), "expires_at cannot be given"),
        arguments(NewLink.to(DOCS).expiresAt(Instant.MIN), "expires_at must be in the future"),
        arguments(NewLink.to(DOCS).expiresAt(Instant.MAX), "expires_at must be before"),
        arguments(NewLink.to(DOCS).maxClicks(0L), "max_clicks must be 1 or more"),
        arguments(NewLink.to(DOCS).title("x".repeat(1001)), "title may have at most 1000"),
        arguments(NewLink.to(DOCS).title("a\0"), "title holds a control"),
        arguments(NewLink.to(DOCS).tags(List.of(" ")), "tags must each have 1 to 100"),
        arguments(NewLink.to(DOCS).tags(manyTags), "tags may number at most 32"),
        arguments(NewLink.to(DOCS).manageSecret("x".repeat(19)), "manage_secret must be 20 to"),
        arguments(NewLink.to(DOCS).manageSecret("é".repeat(20)), "manage_secret must be 20 to"),
        arguments(NewLink.to(DOCS).softOwnership(true), "owner_hint must have 16"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("requests")
  void isRefusedWithItsFieldAndTheFix(NewLink request, String start) {
    LinkException refusal = refusal(() -> NODE.create(hinted("short hint"), request));

    assertThat(refusal.reason()).isEqualTo(LinkException.Reason.INVALID_REQUEST);
    assertThat(refusal).hasMessageStartingWith(start);
    assertThat(refusal.field()).isEqualTo(start.split(" ")[0]);
    assertThat(NODE.count("links")).isZero();
  }

  @Test
  void hintsKeysAndQueriesHaveBounds() {
    NewLink request = NewLink.to(DOCS);
    var longKey = new IdempotentRequest("k".repeat(256), "");
    Function<SearchQuery, String> fault =
        q -> refusal(() -> await(NODE.links.list(keyed("a"), q))).field();

    assertThat(refusal(() -> NODE.create(hinted("h".repeat(257)), request)).field())
        .isEqualTo("owner_hint");
    assertThat(refusal(() -> await(NODE.links.create(NOBODY, request, longKey))).field())
        .isEqualTo("Idempotency-Key");
    assertThat(fault.apply(new SearchQuery(null, null, null, null, 201))).isEqualTo("limit");
    assertThat(fault.apply(new SearchQuery(null, null, null, "x", 1))).isEqualTo("cursor");
    assertThat(fault.apply(new SearchQuery("q".repeat(1001), null, null, null, 1))).isEqualTo("q");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/s/me", "/x/../s/me", "/%73/me", "//s/./me"})
  void noSpellingOfABasePathHidesAShortLink(String path) {
    DestinationUrl own = DestinationUrl.parse("https://s.example.com" + path);

    assertThat(refusal(() -> own.requireNotUnder("https://s.example.com/s/")))
        .hasMessageStartingWith("destination_url is a short");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/s", "/s/?me", "/sister/me", "/s/../me", "/s/api/links"})
  void theRestOfTheSiteMayBeLinkedTo(String path) {
    DestinationUrl other = DestinationUrl.parse("https://s.example.com" + path);

    var domains = new Domains(List.of("https://s.example.com/s/"));
    assertThat(domains.requireElsewhere(other)).isEqualTo(other);
  }
}
