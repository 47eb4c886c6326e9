package dev.weir.app.links;

import static dev.weir.app.database.Database.await;

import dev.weir.FakeClock;
import dev.weir.app.database.Database;
import dev.weir.app.database.Location;
import dev.weir.app.database.TestDatabase;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One node of links on a fake clock, with calls that wait for their results. */
final class Shortener implements AutoCloseable {
  static final String DOCS = "https://example.com/docs";
  static final String OTHER = "https://example.com/other";
  static final Caller NOBODY = caller(null, null, null);
  static final Visitor PERSON =
      visitor("Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0");
  static final Visitor CRAWLER = visitor("Twitterbot/1.0");
  static final Duration UNTIL_DORMANT = Duration.ofDays(91);

  private static final Map<TestDatabase, Location> REUSED = new ConcurrentHashMap<>();

  final Location location;
  final FakeClock clock;
  final LinkSettings settings;
  final Database database;
  final Links links;

  Shortener(Location location, FakeClock clock, UnaryOperator<LinkSettings> tune) {
    this.location = location;
    this.clock = clock;
    settings = tune.apply(LinkSettings.defaults().withClock(clock));
    database = Database.open(location);
    links = Links.start(database, settings);
  }

  static Shortener on(TestDatabase kind) {
    return on(kind, UnaryOperator.identity());
  }

  /** Empties a database that earlier tests have used, which is far quicker than making one. */
  static Shortener on(TestDatabase kind, UnaryOperator<LinkSettings> tune) {
    var node = new Shortener(REUSED.computeIfAbsent(kind, TestDatabase::fresh), newClock(), tune);
    await(node.database.write(sql -> tables().mapToInt(t -> sql.update("DELETE FROM " + t)).sum()));
    return node;
  }

  static Stream<String> tables() {
    return Stream.of(
        "links",
        "link_moves",
        "link_words",
        "link_clicks",
        "link_referrers",
        "slugs",
        "slug_handovers",
        "slug_suffixes",
        "click_writers",
        "idempotency_records");
  }

  static FakeClock newClock() {
    return new FakeClock(Instant.parse("2027-01-05T09:30:00Z"));
  }

  Operator operator() {
    return links.operator(() -> URI.create(NOBODY.baseUrl()));
  }

  Shortener anotherNode() {
    return new Shortener(location, clock, unused -> settings);
  }

  static Caller caller(String account, String hint, String secret) {
    return new Caller(account, hint, secret, "192.0.2.1", "https://s.example.com");
  }

  static Caller keyed(String account) {
    return caller(account, null, null);
  }

  static Caller hinted(String hint) {
    return caller(null, hint, null);
  }

  static Caller proving(String secret) {
    return caller(null, null, secret);
  }

  static Visitor visitor(String userAgent) {
    return new Visitor(false, false, userAgent, null, null);
  }

  Outcome create(Caller caller, NewLink request) {
    return await(links.create(caller, request, null)).value();
  }

  Outcome update(Caller caller, String id, Edit edit) {
    return await(links.update(caller, id, edit, null)).value();
  }

  Link delete(Caller caller, String id) {
    return await(links.delete(caller, id, null)).value();
  }

  Link get(Caller caller, String id) {
    return await(links.get(caller, id));
  }

  Stats stats(Caller caller, String id) {
    return await(links.stats(caller, id, null, null, null));
  }

  SlugStatus slug(String slug) {
    return await(links.slug(keyed("anyone"), slug));
  }

  /** As a server would: from the cache if that can tell. */
  Followed follow(String name, Visitor visitor) {
    Destination cached = links.followCached(name, visitor);
    return cached != null ? cached : await(links.follow(name, visitor));
  }

  /** Where a person's visit leads, or the name of the stop. */
  String visit(String name) {
    Followed end = follow(name, PERSON);
    return end instanceof Destination destination ? destination.location() : end.toString();
  }

  long count(String table) {
    return await(database.read(sql -> sql.number("SELECT COUNT(*) FROM " + table)));
  }

  static LinkException refusal(Runnable call) {
    try {
      call.run();
    } catch (LinkException refusal) {
      return refusal;
    }
    throw new AssertionError("The call was not refused");
  }

  @Override
  public void close() {
    links.close();
    database.close();
  }
}
