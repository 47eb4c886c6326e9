package dev.weir.app.links.clicks;

import static dev.weir.app.database.Database.await;
import static dev.weir.app.links.LinkNode.CRAWLER;
import static dev.weir.app.links.LinkNode.DOCS;
import static dev.weir.app.links.LinkNode.PERSON;
import static dev.weir.app.links.LinkNode.keyed;
import static dev.weir.app.links.LinkNode.refusal;
import static dev.weir.app.links.LinkNode.visitor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.BadInput;
import dev.weir.app.links.LinkNode;
import dev.weir.app.links.OnBothDatabases;
import dev.weir.app.links.clicks.ClickStats.Count;
import dev.weir.app.links.clicks.ClickStats.Day;
import dev.weir.app.links.model.LinkCaller;
import dev.weir.app.links.model.LinkListener;
import dev.weir.app.links.model.Visitor;
import dev.weir.app.links.model.Visitor.Kind;
import dev.weir.app.links.redirect.RedirectTarget;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.write.NewLink;
import dev.weir.testing.Eventually;
import dev.weir.testing.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClickStatsTest extends OnBothDatabases {
  private static final LinkCaller ANN = keyed("ann");

  private String newLink() {
    return node.create(ANN, NewLink.to(DOCS)).link().id();
  }

  private ClickStats stats(String id, String from, String to, String zone) {
    return await(node.links.stats(ANN, id, from, to, zone));
  }

  private static Visitor from(String referrer, String address) {
    return new Visitor(false, false, PERSON.userAgent(), referrer, address);
  }

  @Test
  void botsAreRedirectedAndCountedApart() {
    String id = newLink();
    Visitor head = new Visitor(true, false, PERSON.userAgent(), null, null);
    Visitor bareHead = new Visitor(true, false, null, null, null);

    assertThat(
            List.of(
                CRAWLER,
                head,
                head,
                bareHead,
                visitor("curl/8"),
                PERSON,
                from("https://News.example:8443/a?b", null)))
        .allMatch(visitor -> node.follow(id, visitor) instanceof RedirectTarget);

    ClickStats stats = node.stats(ANN, id);
    assertThat(stats.byKind()).isEqualTo(Map.of(Kind.HUMAN, 2L, Kind.AGENT, 1L, Kind.BOT, 4L));
    assertThat(List.of(stats.clicks(), stats.totalClicks(), node.get(ANN, id).clicks()))
        .containsOnly(3L);
    assertThat(stats.referrers())
        .containsExactly(new Count("direct", 2), new Count("news.example", 1));
    assertThat(stats.browsers()).containsExactly(new Count("Firefox", 2), new Count("curl", 1));
    assertThat(stats.systems()).containsExactly(new Count("Linux", 2), new Count("unknown", 1));
    assertThat(stats.countries()).isEmpty();
  }

  @Test
  void aSumCountsTheLinksThatTheOwnerCanListWithThatTag() {
    String old = tagged(ANN, "Spring");
    node.visit(old);
    node.clock.advance(Duration.ofDays(2));
    String fresh = tagged(ANN, "spring");
    String deleted = tagged(ANN, "spring");
    String theirs = tagged(keyed("bob"), "spring");
    Stream.of(old, fresh, deleted, theirs, tagged(ANN, "springs")).forEach(node::visit);
    node.follow(fresh, CRAWLER);
    node.delete(ANN, deleted);

    ClickStats sum = sum("spring", null);
    assertThat(List.of(sum.links(), sum.clicks(), sum.totalClicks())).containsExactly(2L, 3L, 3L);
    assertThat(sum.byDay()).extracting(Day::clicks).containsExactly(1L, 0L, 2L);
    assertThat(sum.byKind()).containsEntry(Kind.BOT, 1L);
    assertThat(sum.browsers()).containsExactly(new Count("Firefox", 3));
    assertThat(sum("spring", sum.byDay().get(2).date().toString()).clicks()).isEqualTo(2);
    assertThat(sum(null, null).clicks()).isEqualTo(4);
    assertThat(sum("unused", null).links()).isZero();
    assertThat(sum("unused", null).byDay()).extracting(Day::clicks).containsExactly(0L);
  }

  private String tagged(LinkCaller owner, String tag) {
    return node.create(owner, NewLink.to(DOCS).reuse(false).tags(List.of(tag))).link().id();
  }

  private ClickStats sum(String tag, String from) {
    return await(node.links.totalStats(ANN, tag, from, null, null));
  }

  @Test
  void daysAreCutInTheZoneAskedFor() {
    node.clock.set(Instant.parse("2027-06-01T11:00:00Z"));
    String id = newLink();
    for (int i = 0; i < 30; i++) { // Until 22:00 at UTC-4.
      node.clock.advance(Duration.ofMinutes(30));
      node.visit(id);
    }
    LocalDate first = LocalDate.of(2027, 6, 1);
    LocalDate second = first.plusDays(1);

    assertThat(stats(id, null, null, "america/new_york").zone()).hasToString("America/New_York");
    assertThat(stats(id, null, null, "-04:00").byDay()).containsExactly(new Day(first, 30));
    assertThat(stats(id, null, null, null).byDay())
        .containsExactly(new Day(first, 25), new Day(second, 5));
    assertThat(stats(id, "2027-05-31", "2027-06-01", " 05:45").byDay())
        .containsExactly(new Day(first.minusDays(1), 0), new Day(first, 14));
    assertThat(stats(id, "2027-06-01T14:00:00 02:00", "2027-06-01T13:00:00Z", null).clicks())
        .isEqualTo(2);
  }

  @Test
  void aBadRangeNamesItsField() {
    String id = newLink();

    assertThat(refusal(() -> stats(id, null, null, "Mars/Olympus")).field()).isEqualTo("tz");
    assertThat(refusal(() -> stats(id, null, "05/01/2027", null)).field()).isEqualTo("to");
    assertThat(refusal(() -> stats(id, "2027-02-30", null, null)).field()).isEqualTo("from");
    assertThat(refusal(() -> stats(id, "2027-01-06", "2027-01-05", null)))
        .hasMessageContaining("before");
    assertThat(refusal(() -> stats(id, "2001-01-01", null, null)))
        .hasMessageContaining("3660 days");
  }

  @Test
  void inventedReferrersCannotGrowALinksStatisticsWithoutEnd() {
    String id = newLink();
    IntStream.range(0, 250)
        .forEach(n -> node.follow(id, from("https://r" + n + ".example/", null)));
    Stream.of("<script>", "https://a\0b/", "x").forEach(odd -> node.follow(id, from(odd, null)));

    assertThat(node.stats(ANN, id).referrers()).hasSize(201).startsWith(new Count("other", 53));
  }

  @Test
  void clicksAreWrittenUnaskedAndAtShutdown() {
    String id = newLink();
    try (LinkNode other = node.anotherNode()) {
      other.visit(id);
      Eventually.until("the click is written", () -> node.get(ANN, id).clicks() == 1);
      Race.of(4, racer -> IntStream.range(0, 5_000).mapToObj(n -> other.visit(id)).toList());
    }

    assertThat(node.get(ANN, id).clicks()).isEqualTo(20_001);
  }

  @Test
  void aBatchSentAgainAfterALostAnswerCountsOnce() {
    String id = newLink();
    var clicks = new ClickBuffer(null);
    long seq = await(node.database.read(sql -> LinkTable.get(sql, id))).seq;
    clicks.add(seq, node.clock.millis(), new UserAgents().of(PERSON), PERSON);
    List<ClickBuffer.Tally> batch = clicks.drain();

    for (int i = 0; i < 2; i++) {
      await(
          node.database.write(sql -> ClickTable.add(sql, "node", 1, batch, node.clock.instant())));
    }

    assertThat(node.stats(ANN, id).clicks()).isEqualTo(1);
  }

  @Test
  void countriesComeFromAGeoIpFile(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("countries.mmdb"), GeoIpFile.lowerHalfIn("NZ"));
    restartWith(settings -> settings.withGeoIp(file));
    String id = newLink();

    Stream.of("10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "192.0.2.1", "not an address", null)
        .forEach(address -> node.follow(id, from(null, address)));

    assertThat(node.stats(ANN, id).countries())
        .containsExactly(new Count("NZ", 4), new Count("unknown", 3));
    assertThatThrownBy(() -> new CountryLookup(Files.writeString(file, "network,country")))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("not a readable MaxMind DB");
  }

  @Test
  void aGeoIpFileWithNoCountriesIsRefused(@TempDir Path folder) throws IOException {
    for (byte[] content : new byte[][] {GeoIpFile.ofOperators(), GeoIpFile.ofText()}) {
      Path file = Files.write(folder.resolve("other.mmdb"), content);
      assertThatThrownBy(() -> new CountryLookup(file))
          .isInstanceOf(BadInput.class)
          .hasMessageContaining("holds no countries");
    }
  }

  @Test
  void anIpv4FileKnowsNoIpv6Address(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("countries.mmdb"), GeoIpFile.lowerHalfIn("NZ"));
    assertThat(new CountryLookup(file).of("2001:db8::1")).isEqualTo("unknown");
  }

  @Test
  void clicksAreStillWrittenAfterAFlushFailsWithAnError() {
    var failures = new AtomicInteger();
    restartWith(
        settings ->
            settings.withListener(
                new LinkListener() {
                  @Override
                  public void clicks(Visitor.Kind kind, long count) {
                    failures.incrementAndGet();
                    throw new StackOverflowError("on purpose");
                  }
                }));
    LinkCaller owner = LinkNode.keyed("ann");
    String id = node.create(owner, NewLink.to(DOCS)).link().id();

    for (int visits = 1; visits <= 2; visits++) {
      int expected = visits;
      node.visit(id);
      Eventually.until("the periodic flush has run", () -> failures.get() == expected);
    }
    node.visit(id);
    assertThat(node.stats(owner, id).clicks()).isEqualTo(3);
  }
}
