package dev.weir.app.usage;

import static dev.weir.app.database.Database.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.Logged;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseLocation;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.usage.UsageBatch.Addition;
import dev.weir.app.usage.UsageBatch.Settlement;
import dev.weir.app.usage.UsagePage.Row;
import dev.weir.app.usage.UsageQuery.Dimension;
import dev.weir.internal.Unit;
import dev.weir.testing.Race;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UsageTableTest {
  private static final LocalDate FIRST = LocalDate.of(2026, 12, 1);
  private static final Instant NOW = Instant.parse("2026-12-20T00:00:00Z");

  private Database database;

  @AfterEach
  void close() {
    database.close();
  }

  @ParameterizedTest
  @EnumSource
  void repeatedBatchesAndSettlementsFromRacingNodesCountOnce(TestDatabase kind) throws Exception {
    database = Database.open(kind.fresh());
    List<Addition> rows = IntStream.range(0, 20).mapToObj(i -> used(0, "k" + i, "", 10)).toList();

    Race.of(
        4,
        node -> {
          for (int number = 1; number <= 5; number++) {
            List<Addition> shuffled = new ArrayList<>(rows);
            Collections.shuffle(shuffled, new Random(node * 10L + number));
            var settlement = refund(number, node % 2 == 0);
            var batch =
                new UsageBatch("node" + node, number, shuffled, List.of(settlement, settlement));
            write(batch, NOW);
            write(batch, NOW);
          }
          return true;
        });

    assertThat(all(query(null, "rule"), 10))
        .containsExactly(new Row("api", null, null, null, 400, 0, 4_000 - 5, "plain"));

    // By now the confirmed settlements are forgotten, so an unconfirmed one may be a repeat.
    Instant later = NOW.plus(Duration.ofHours(3));
    await(database.write(sql -> UsageTable.purge(sql, FIRST, later)));
    assertThat(write(new UsageBatch("late", 1, List.of(), List.of(refund(9, false))), later))
        .isOne();
    assertThat(all(query(null, "rule"), 10).get(0).units()).isEqualTo(3_995);
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void pagesOfEveryGroupingHoldEachRowOnce(TestDatabase kind) {
    database = Database.open(kind.fresh());
    List<Addition> rows = new ArrayList<>();
    for (int day : List.of(-1, 0, 1, 30, 31)) {
      for (String key : List.of("a", "B", "é\uD83D\uDE00", RecordId.keyOf("nul\0"))) {
        rows.add(used(day, key, "", 1));
        rows.add(used(day, key, "large", 2));
      }
    }
    rows.add(new Addition(new RecordId(FIRST.toEpochDay(), "a", "api", "", Unit.MONEY), 1, 0, 0));
    write(new UsageBatch("node", 1, rows, List.of()), NOW);

    for (String by :
        List.of(
            "rule", "key", "day", "model", "key,day", "key,model", "day,model", "key,day,model")) {
      List<Row> whole = all(query(null, by), 100);
      assertThat(all(query(null, by), 1)).as(by).isEqualTo(whole).doesNotHaveDuplicates();
      assertThat(whole.stream().mapToLong(Row::units).sum()).as(by).isEqualTo(3 * 4 * 3);
      assertThat(whole).as("money is apart").anyMatch(row -> row.unit().equals("microdollars"));
      assertThat(all(query("nul\0", by), 1).stream().mapToLong(Row::units).sum())
          .as(by)
          .isEqualTo(9);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void oneCustomersMonthAndEachPageOfAnExportAreFoundThroughAnIndex(TestDatabase kind) {
    database = Database.open(kind.fresh());
    String fill =
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 19999)"
            + " INSERT INTO usage_records SELECT '2026-12-' || (10 + i % 20), 'k' || (i / 20),"
            + " 'api', '', 'plain', 1, 0, 1 FROM n";
    await(database.write(sql -> sql.update(fill)));
    boolean sqlite = kind == TestDatabase.SQLITE;
    if (!sqlite) {
      await(database.write(sql -> sql.update("ANALYZE usage_records")));
    }

    for (String by : List.of("rule", "key", "day", "model", "day,model", "key,day,model")) {
      UsageQuery query = query("k7", by);
      String cursor = await(database.read(query.page(null, 1))).nextCursor();
      assertThat(List.of(plan(sqlite, query, null), plan(sqlite, query, cursor)))
          .as(by)
          .allSatisfy(
              plan -> assertThat(plan).contains("usage_by_key").containsPattern("counter_key ?="));
    }
    List<Object> range = List.of("k7|", "k7}", "2026-12-12", "2026-12-18");
    assertThat(plan(sqlite, new UsageQuery.Statement(DailySeries.OF_KEY_RANGE, range)))
        .as("a customer's chart")
        .contains("usage_by_key")
        .containsPattern("counter_key ?>");
    UsageQuery export = query(null, "key,day,model");
    assertThat(plan(sqlite, export, await(database.read(export.page(null, 1))).nextCursor()))
        .containsPattern(
            sqlite ? "PRIMARY KEY \\(\\(day,counter_key" : "Index Cond:.*ROW\\(day, counter_key")
        .doesNotContain("Sort", "TEMP B-TREE");
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void purgingDeletesOnlyTheDaysBeforeTheFirstThatIsKept(TestDatabase kind) {
    database = Database.open(kind.fresh());
    List<Addition> rows = new ArrayList<>(List.of(used(1, "kept", "", 1)));
    IntStream.range(0, 2_001).forEach(i -> rows.add(used(0, "k" + i, "", 1)));
    write(new UsageBatch("node", 1, rows, List.of()), NOW);
    await(UsageJournal.compactFor(database, null));
    Database.Work<Boolean> purge = sql -> UsageTable.purge(sql, FIRST.plusDays(1), NOW);

    assertThat(List.of(await(database.write(purge)), await(database.write(purge))))
        .containsExactly(true, false);
    assertThat(all(query(null, "key"), 10)).extracting(Row::key).containsExactly("kept");
  }

  @ParameterizedTest
  @EnumSource
  void largeBatchesWaitInTheJournalAndCountOnceWhoeverCompactsThem(TestDatabase kind)
      throws Exception {
    database = Database.open(kind.fresh());
    List<Addition> rows =
        IntStream.range(0, UsageJournal.MIN_ROWS).mapToObj(i -> used(0, "é" + i, "m", 2)).toList();
    write(new UsageBatch("first", 1, rows, List.of()), NOW);

    assertThat(UsageJournal.compactOldest(database, NOW.plusSeconds(119))).isFalse();
    assertThat(all(query(null, "key"), 500)).isEmpty();
    assertThat(UsageJournal.compactOldest(database, NOW.plus(UsageJournal.MAX_AGE))).isFalse();
    assertThat(
            all(query(null, "key"), 500).stream()
                .map(Row::key)
                .map(UsageJournal::shardOf)
                .distinct())
        .hasSize(1);
    await(UsageJournal.compactFor(database, "é77"));
    assertThat(all(query("é77", "model"), 500))
        .containsExactly(new Row("api", "é77", null, "m", 1, 0, 2, "plain"));

    Race.of(
        3,
        node -> {
          for (int number = 1; number <= 2; number++) {
            write(new UsageBatch("node" + node, number, rows, List.of()), NOW);
            write(new UsageBatch("node" + node, number, rows, List.of()), NOW);
            await(UsageJournal.compactFor(database, null));
          }
          return true;
        });
    assertThat(all(query(null, "key"), 500)).hasSameSizeAs(rows).allMatch(row -> row.units() == 14);
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void aBatchThatTheDatabaseRejectsIsKeptUntilItIsTaken(TestDatabase kind, @TempDir Path folder) {
    database = Database.open(kind.fresh());
    var buffer = new UsageBuffer();
    var flusher = new UsageFlusher(database, buffer, new UsageSpool(folder), () -> NOW);
    await(database.write(sql -> sql.update("ALTER TABLE usage_records RENAME TO restoring")));

    try (var log = new Logged("dev.weir.app.usage")) {
      buffer.add(used(0, "ann", "", 2));
      flusher.flush();
      buffer.add(used(0, "ann", "", 3));
      flusher.close();
      assertThat(log.lines()).anyMatch(line -> line.contains("refuses usage records"));
    }
    await(database.write(sql -> sql.update("ALTER TABLE restoring RENAME TO usage_records")));
    new UsageFlusher(database, buffer, new UsageSpool(folder), () -> NOW).flush();

    assertThat(all(query("ann", "rule"), 10)).extracting(Row::units).containsExactly(5L);
    assertThat(flusher.lost()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void aLongBacklogIsCompactedInStepsAndAReaderWaitsForAllOfThem(TestDatabase kind) {
    database = Database.open(kind.fresh());
    int entries = 2 * UsageJournal.MAX_ENTRIES + 1;
    await(
        database.write(
            sql -> {
              IntStream.range(0, entries)
                  .forEach(i -> UsageJournal.append(sql, List.of(used(0, "ann", "", 1)), NOW));
              return true;
            }));

    UsageJournal.compactOldest(database, NOW.plus(UsageJournal.MAX_AGE));
    assertThat(all(query("ann", "rule"), 1).get(0).units()).isEqualTo(UsageJournal.MAX_ENTRIES);
    await(UsageJournal.compactFor(database, "ann"));
    assertThat(all(query("ann", "rule"), 1).get(0).units()).isEqualTo(entries);
  }

  @Test
  void aCompactionOfManyCustomersStopsSoThatOtherWritesHaveTheirTurn() {
    database = Database.open(TestDatabase.SQLITE.fresh());
    List<Addition> rows =
        IntStream.range(0, 2 * UsageJournal.MAX_ROWS)
            .mapToObj(i -> used(0, "ann", "m" + i, 1))
            .toList();
    int size = UsageJournal.MAX_ROWS / 10;
    for (int i = 0; i < 20; i++) {
      write(new UsageBatch("node", i + 1, rows.subList(i * size, (i + 1) * size), List.of()), NOW);
    }

    assertThat(UsageJournal.compactOldest(database, NOW.plus(UsageJournal.MAX_AGE)))
        .as("the next compaction should follow at once")
        .isTrue();
    assertThat(all(query("ann", "rule"), 1).get(0).units()).isEqualTo(UsageJournal.MAX_ROWS);
    await(UsageJournal.compactFor(database, "ann"));
    assertThat(all(query("ann", "rule"), 1).get(0).units()).isEqualTo(rows.size());
  }

  @Test
  void aCustomersChartCompactsNothingAndFindsANameWithABar(@TempDir Path folder) {
    database = Database.open(TestDatabase.SQLITE.fresh());
    List<Addition> rows =
        List.of(used(0, "user:a|1", "", 1), used(0, "user:a\\|1|model:m", "m", 2));
    write(new UsageBatch("small", 1, rows, List.of()), NOW);
    List<Addition> many =
        IntStream.range(0, UsageJournal.MIN_ROWS).mapToObj(i -> used(0, "k" + i, "", 1)).toList();
    write(new UsageBatch("large", 1, many, List.of()), NOW);

    var clock = new FakeClock(NOW);
    try (var weir = Weir.builder().clock(clock).build();
        var records = new UsageRecords(database, weir, folder, Duration.ofDays(400))) {
      assertThat(await(records.readDaily(List.of("user:a|1"), FIRST, 2)))
          .flatMap(DailySeries::units)
          .containsExactly(3L, 0L);
    }
    assertThat(all(query(null, "key"), 500)).hasSameSizeAs(rows);
  }

  @Test
  void settlementsCountWhateverTheUriSaysAboutBatchedInserts() {
    String uri = TestDatabase.newPostgresUri();
    database =
        Database.open(
            DatabaseLocation.postgres(
                uri + (uri.contains("?") ? "&" : "?") + "reWriteBatchedInserts=true"));
    List<Settlement> refunds = List.of(refund(1, true), refund(2, true));

    write(new UsageBatch("node", 1, List.of(used(0, "k1", "", 10)), refunds), NOW);

    assertThat(all(query(null, "rule"), 10)).extracting(Row::units).containsExactly(8L);
  }

  private String plan(boolean sqlite, UsageQuery query, String cursor) {
    return plan(sqlite, query.statement(cursor, 100));
  }

  private String plan(boolean sqlite, UsageQuery.Statement statement) {
    String explain = (sqlite ? "EXPLAIN QUERY PLAN " : "EXPLAIN ") + statement.text();
    String column = sqlite ? "detail" : "QUERY PLAN";
    List<String> lines =
        await(
            database.read(
                sql -> sql.list(explain, row -> row.text(column), statement.args().toArray())));
    return String.join("\n", lines);
  }

  private int write(UsageBatch batch, Instant now) {
    return await(database.write(sql -> UsageTable.add(sql, batch, now)));
  }

  private List<Row> all(UsageQuery query, int pageSize) {
    List<Row> rows = new ArrayList<>();
    String cursor = null;
    do {
      UsagePage page = await(database.read(query.page(cursor, pageSize)));
      rows.addAll(page.rows());
      cursor = page.nextCursor();
    } while (cursor != null);
    return rows;
  }

  private static UsageQuery query(String key, String by) {
    return new UsageQuery(null, key, FIRST, FIRST.plusDays(30), Dimension.parseAll(by));
  }

  private static Addition used(int day, String key, String model, long units) {
    return new Addition(
        new RecordId(FIRST.toEpochDay() + day, key, "api", model, Unit.PLAIN), 1, 0, units);
  }

  private static Settlement refund(long ticket, boolean confirmed) {
    var correction = new Addition(used(0, "k1", "", 0).id(), 0, 0, -1);
    return new Settlement(ticket, NOW.toEpochMilli(), confirmed, List.of(correction));
  }
}
