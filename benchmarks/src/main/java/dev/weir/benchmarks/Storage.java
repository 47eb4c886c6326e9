package dev.weir.benchmarks;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Links on SQLite, through the command's own REST API. */
final class Storage {
  private static final String UNIT = "a second";
  private static final String NEW_LINK =
      "string.format('{\"destination_url\": \"https://example.com/%.0f\"%s}', n, ";
  private static final int USUAL = 100_000;
  private static final int GROWTH_WARM_UP_SECONDS = 20;

  /** Its cache holds about 20,000 links, so at either size most visits read the database. */
  private static final List<String> SMALL_HEAP = List.of("-Xmx128m");

  private Storage() {}

  static void compareCreates() throws Exception {
    try (var bench = new Bench();
        Connection sqlite =
            DriverManager.getConnection("jdbc:sqlite:" + bench.folder.resolve("plain.db"));
        Statement setUp = sqlite.createStatement()) {
      setUp.execute("PRAGMA journal_mode = WAL");
      setUp.execute("PRAGMA synchronous = FULL");
      setUp.execute("CREATE TABLE links (id TEXT PRIMARY KEY, destination TEXT)");
      String weir = bench.weir("data", Bench.policy(""));
      String peer = "one committed insert at a time";
      new Turns()
          .add(
              "Weir",
              Wrk.creating(bench, weir, NEW_LINK + "'')").warmedFor(Wrk.WARM_UP_SECONDS)::rate)
          .add(peer, () -> inserts(sqlite))
          .run()
          .print("Durable creates, 64 clients", UNIT, "2", "Weir", peer);
    }
  }

  static void compareGrowth() throws Exception {
    try (var bench = new Bench()) {
      Map<String, Wrk> small = loads(bench, USUAL);
      Map<String, Wrk> large = loads(bench, 10 * USUAL);
      for (Map.Entry<String, Wrk> work : small.entrySet()) {
        Wrk grown = large.getOrDefault(work.getKey(), work.getValue());
        grown.warmedFor(GROWTH_WARM_UP_SECONDS);
        work.getValue().warmedFor(GROWTH_WARM_UP_SECONDS);
        new Turns()
            .add("large", () -> grown.rate(2))
            .add("100,000 links", () -> work.getValue().rate(2))
            .run()
            .print("A million links: " + work.getKey(), UNIT, "flat", "large", "100,000 links");
      }
    }
  }

  private static Map<String, Wrk> loads(Bench bench, int links) throws IOException {
    String data = bench.folder.resolve("data" + links).toString();
    String key = Bench.run(Bench.weirCommand("keys", "create", "--data", data)).strip();
    Bench.run(
        Bench.weirCommand(
            "links", "import", table(bench, links).toString(), "--data", data, "--owner", key));
    String weir = bench.weir(data, Bench.policy(""));
    String asOwner = "wrk.format('GET', '/api/links%s, {['X-API-Key'] = '" + key + "'})";
    Map<String, Wrk> loads = new LinkedHashMap<>();
    loads.put(
        "redirect to one of 10,000 in use",
        Wrk.scripted(
            bench,
            weir,
            "wrk.format('GET', '/s' .. math.random(10000) * " + (links / 10_001) + ")"));
    String toAny = "wrk.format('GET', '/s' .. math.random(" + links + "))";
    loads.put("redirect to any", Wrk.scripted(bench, weir, toAny));
    loads.put(
        "redirect to any, with a small cache",
        Wrk.scripted(bench, bench.weir(SMALL_HEAP, data, Bench.policy("")), toAny));
    loads.put("list", Wrk.scripted(bench, weir, asOwner.formatted("'")));
    loads.put(
        "search",
        Wrk.scripted(
            bench, weir, asOwner.formatted("?q=topic' .. math.random(" + links / 10 + ") .. 'x'")));
    loads.put("create", Wrk.creating(bench, weir, NEW_LINK + "'')"));
    loads.put(
        "create under a slug with thousands of suffixes",
        Wrk.creating(
            bench, weir, NEW_LINK + "', \"slug\": \"docs\", \"on_conflict\": \"suffix\"')"));
    return loads;
  }

  /** Ten links share each word of their titles, at either size. */
  private static Path table(Bench bench, int links) throws IOException {
    Path file = bench.folder.resolve(links + ".csv");
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write("slug,url,title\n");
      for (int i = 1; i <= links; i++) {
        out.write(
            "s" + i + ",https://example.com/page/" + i + ",topic" + (1 + i % (links / 10)) + "x\n");
      }
    }
    return file;
  }

  private static double inserts(Connection sqlite) throws SQLException {
    long start = System.nanoTime();
    int count = 0;
    try (PreparedStatement insert =
        sqlite.prepareStatement("INSERT INTO links VALUES (hex(randomblob(5)), ?)")) {
      for (; System.nanoTime() - start < Wrk.TURN_SECONDS * 1_000_000_000L; count++) {
        insert.setString(1, "https://example.com/" + count);
        insert.executeUpdate();
      }
    }
    return count * 1e9 / (System.nanoTime() - start);
  }
}
