package dev.weir.app.usage;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.FakeClock;
import dev.weir.app.Logged;
import dev.weir.app.cli.Run;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Json;
import dev.weir.app.usage.UsageBatch.Addition;
import dev.weir.app.usage.UsageBatch.Settlement;
import dev.weir.internal.Unit;
import dev.weir.testing.Eventually;
import dev.weir.testing.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of usage records after their node stops: exports, retention and bounds. */
class UsageKeptTest {
  private static final String POLICY =
      "rules: {pages: {on-demand: true, limit: 100/month, record: true}}";

  @TempDir Path data;

  @Test
  void aCleanStopWritesEverythingAndTheExportIsSafeInASpreadsheet() throws IOException {
    YearMonth month;
    try (Served weir = Served.with().policy(POLICY).start("--data", data)) {
      month = YearMonth.from(weir.clock().instant().atZone(UTC));
      var usage = new UsageClient(weir);
      usage.claim("pages", "=1+1", 2);
      usage.claim("pages", "Müller, Inc.", 3);
      usage.claim("pages", "Müller, Inc.", 99);
    }

    assertThat(export("--month", month, "--by", "key").out())
        .isEqualTo(
            """
            rule,key,day,model,requests,refused,units,unit\r
            pages,'=1+1,,,1,0,2,plain\r
            pages,"Müller, Inc.",,,1,1,3,plain\r
            """);
    String json = export("--month", month, "--format", "json").out();
    assertThat(UsageClient.lines(Json.MAPPER.readTree(json).get("rows"), "key units"))
        .containsExactly("=1+1 2", "Müller, Inc. 3");
    Run empty = export("--month", month.minusMonths(1), "--format", "json");
    assertThat(Json.MAPPER.readTree(empty.out()).get("rows")).isEmpty();
    assertThat(empty.err()).contains("No usage of " + month.minusMonths(1));
    assertThat(export("--month", month, "--key", "acme").err()).contains("such as tenant:acme");
    assertThat(export("--month", "12/2026").err()).contains("such as 2026-12");
    assertThat(export("--month", month, "--by", "week").err()).contains("--by takes any of key");
  }

  @Test
  void recordsOlderThanTheRetentionAreDeleted() {
    FakeClock clock;
    try (Served weir = Served.with().policy(POLICY).start("--data", data)) {
      clock = weir.clock();
      new UsageClient(weir).claim("pages", "old", 1);
      clock.advance(Duration.ofDays(1));
      new UsageClient(weir).claim("pages", "new", 1);
    }
    clock.advance(Duration.ofDays(30));

    try (Served weir =
        Served.with().clock(clock).start("--data", data, "--usage-retention", "30d")) {
      var usage = new UsageClient(weir);
      Eventually.until(
          "one is left", () -> usage.rows("from=2000-01-01", "key").equals(List.of("new")));
    }
    assertThatThrownBy(() -> Served.start("--usage-retention", "90min"))
        .hasMessageContaining("at least 1d");
  }

  @Test
  void whatAnOutageLeftOnDiskIsAddedOnceAndADamagedFileIsKept() throws IOException {
    String spooled =
        """
        [{"writer": "w", "number": 1, "settlements": [], "additions": [{"requests": 2, "refused": 1,
          "units": 7, "id": {"day": 40000, "key": "k", "rule": "pages", "model": "", "unit": "TOKENS"}}]}]
        """;
    Files.writeString(data.resolve("unwritten-usage-w.json"), spooled);
    Files.writeString(data.resolve("unwritten-usage-copy.json"), spooled);
    Path damaged = Files.writeString(data.resolve("unwritten-usage-x.json"), "[{");

    try (var log = new Logged("dev.weir.app.usage");
        Served weir = Served.start("--data", data)) {
      assertThat(new UsageClient(weir).totals("from=2079-01-01&to=2079-12-31"))
          .containsExactly("2 1 7");
      assertThat(log.lines()).anyMatch(line -> line.contains(damaged + ", which stays"));
    }
    assertThat(damaged).exists();
    assertThat(data.resolve("unwritten-usage-w.json")).doesNotExist();
  }

  @Test
  void theApiAndTheExportIncludeWhatIsStillInTheJournal() {
    List<Addition> rows =
        IntStream.range(0, UsageJournal.MIN_ROWS).mapToObj(i -> request("k" + i)).toList();
    var spool = new UsageSpool(data);

    spool.save("a", List.of(new UsageBatch("a", 1, rows, List.of())));
    try (Served weir = Served.start("--data", data)) {
      assertThat(new UsageClient(weir).totals("key=k7&from=2079-07-01")).containsExactly("1 0 1");
    }

    assertThat(export("--month", "2079-07", "--by", "rule").out()).contains("pages,,,,200,0,200,");
  }

  @Test
  void theStoredFormOfJournalEntriesAndTicketsStaysReadable() {
    var refund = new Addition(new RecordId(64, "é", "r", "m", Unit.MONEY), 0, 1, -65);
    byte[] stored =
        HexFormat.of()
            .parseHex("8001" + "0272" + "026d" + "0a4d4f4e4559" + "02" + "04c3a9" + "00028101");
    List<Addition> mixed =
        List.of(
            request("a"),
            refund,
            new Addition(request("b").id(), Long.MAX_VALUE, 0, Long.MIN_VALUE));

    assertThat(AdditionCodec.decode(stored)).containsExactly(refund);
    assertThat(AdditionCodec.decode(AdditionCodec.encode(mixed)))
        .containsExactlyInAnyOrderElementsOf(mixed);
    assertThatThrownBy(() -> AdditionCodec.decode(Arrays.copyOf(stored, stored.length - 1)))
        .hasMessageContaining("cut short");
  }

  @Test
  void aFullBufferGoesOnAddingToItsRowsAndCountsWhatItLoses() {
    var buffer = new UsageBuffer();
    for (int i = 0; i <= UsageBuffer.MAX_ROWS; i++) {
      buffer.add(request("k" + i));
    }
    buffer.add(request("k0"));
    for (int i = 0; i <= UsageBuffer.MAX_SETTLEMENTS; i++) {
      buffer.add(new Settlement(i, 0, true, List.of()));
    }

    assertThat(buffer.lost()).isEqualTo(2);
    assertThat(buffer.drainRows().stream().mapToLong(Addition::requests).sum())
        .isEqualTo(UsageBuffer.MAX_ROWS + 1);
  }

  @Test
  void racingAdditionsAndDrainsLoseNothingEvenIfCounterKeysCollide() throws Exception {
    var buffer = new UsageBuffer();
    // "Aa" and "BB" have one hash, and so have all 512 strings of nine of them.
    List<String> keys =
        IntStream.range(512, 1024)
            .mapToObj(Integer::toBinaryString)
            .flatMap(bits -> Stream.of(bits, bits.replace("0", "Aa").replace("1", "BB")))
            .toList();
    Map<RecordId, Addition> sent = new ConcurrentHashMap<>();
    Map<RecordId, Addition> drained = new HashMap<>();
    Runnable drain =
        () -> buffer.drainRows().forEach(row -> drained.merge(row.id(), row, UsageKeptTest::sum));

    Race.of(
        4,
        thread -> {
          var random = new Random(thread);
          for (int i = 1; i <= 20_000; i++) {
            String key = keys.get(random.nextInt(keys.size()));
            var id = new RecordId(random.nextInt(2), key, "pages", "m" + i % 2, Unit.PLAIN);
            var request = new Addition(id, i % 2, 1 - i % 2, random.nextInt(100));
            sent.merge(id, request, UsageKeptTest::sum);
            buffer.add(request);
            if (thread == 0 && i % 5_000 == 0) {
              drain.run();
            }
          }
          return true;
        });
    drain.run();

    assertThat(drained).isEqualTo(sent);
    assertThat(buffer.lost()).isZero();
  }

  private static Addition sum(Addition a, Addition b) {
    return new Addition(
        a.id(), a.requests() + b.requests(), a.refused() + b.refused(), a.units() + b.units());
  }

  private static Addition request(String key) {
    return new Addition(new RecordId(40_000, key, "pages", "", Unit.PLAIN), 1, 0, 1);
  }

  private Run export(Object... flags) {
    List<Object> args = new ArrayList<>(List.of("usage", "export", "--data", data));
    args.addAll(List.of(flags));
    return Run.weir(args.toArray());
  }
}
