package dev.weir.app.usage;

import dev.weir.app.database.Database;
import dev.weir.app.database.Sql;
import dev.weir.app.usage.UsageBatch.Addition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table in which large batches wait before they are added to the records.
 *
 * <p>Usage must reach the database within a second, and with many customers nearly every request of
 * that second has a row of its own to update. Appending them as a few blobs is far cheaper. Any
 * node compacts them two minutes later, and so updates each row once. The journal is split into
 * shards by counter key, which keeps each compaction short, and lets a query compact only what it
 * reads.
 */
final class UsageJournal {
  /** A smaller batch goes straight to the records. */
  static final int MIN_ROWS = 200;

  static final Duration MAX_AGE = Duration.ofMinutes(2);

  /**
   * Stored entries depend on this number. It is small because a shard's rows lie on nearly every
   * page of their day, so that each shard writes all those pages again.
   */
  static final int SHARDS = 8;

  // A compaction reads no further entries once it has reached either bound, so that it never holds
  // SQLite's one writer for long.
  static final int MAX_ENTRIES = 500;
  static final int MAX_ROWS = 30_000;

  private static final int ENTRIES_PER_READ = 10;

  private record Entry(long shard, Instant writtenAt) {}

  private UsageJournal() {}

  static void append(Sql sql, List<Addition> additions, Instant now) {
    List<Object[]> entries = new ArrayList<>();
    additions.stream()
        .collect(Collectors.groupingBy(addition -> shardOf(addition.id().key())))
        .forEach(
            (shard, rows) -> entries.add(new Object[] {shard, now, AdditionCodec.encode(rows)}));
    sql.batch("INSERT INTO usage_journal (shard, written_at, additions) VALUES (?, ?, ?)", entries);
  }

  /**
   * Compacts the shard of the oldest entry, if that has waited long enough. Blocks.
   *
   * @return whether the compaction stopped at a bound, so that the next one should follow at once
   */
  static boolean compactOldest(Database database, Instant now) {
    String query = "SELECT shard, written_at FROM usage_journal ORDER BY seq LIMIT 1";
    Database.Work<List<Entry>> findOldest =
        sql -> sql.list(query, row -> new Entry(row.number("shard"), row.instant("written_at")));
    for (Entry oldest : Database.await(database.read(findOldest))) {
      if (Duration.between(oldest.writtenAt, now).abs().compareTo(MAX_AGE) >= 0) {
        return Database.await(database.write(sql -> compact(sql, oldest.shard)));
      }
    }
    return false;
  }

  /** Brings the records of one counter key up to date, or with null those of all. */
  static CompletableFuture<?> compactFor(Database database, @Nullable String key) {
    String query = "SELECT DISTINCT shard FROM usage_journal WHERE shard BETWEEN ? AND ?";
    int first = key == null ? 0 : shardOf(RecordId.keyOf(key));
    int last = key == null ? SHARDS - 1 : first;
    return database
        .read(sql -> sql.list(query, row -> row.number("shard"), first, last))
        .thenCompose(
            shards -> {
              // One at a time, so that other writes have their turn.
              CompletableFuture<Boolean> done = CompletableFuture.completedFuture(true);
              for (long shard : shards) {
                done = done.thenCompose(before -> compactAll(database, shard));
              }
              return done;
            });
  }

  private static CompletableFuture<Boolean> compactAll(Database database, long shard) {
    return database
        .write(sql -> compact(sql, shard))
        .thenCompose(
            more -> more ? compactAll(database, shard) : CompletableFuture.completedFuture(true));
  }

  /** Moves a shard's oldest entries into the records, and returns whether there may be more. */
  private static boolean compact(Sql sql, long shard) {
    sql.lock("usage journal " + shard);
    var sums = new RowSums(0);
    boolean more = true;
    for (int read = 0; more && read < MAX_ENTRIES && sums.size() < MAX_ROWS; ) {
      List<byte[]> entries = takeOldest(sql, shard);
      for (byte[] entry : entries) {
        AdditionCodec.decode(entry).forEach(sums::add);
      }
      read += entries.size();
      more = entries.size() == ENTRIES_PER_READ;
    }
    UsageTable.addRows(sql, sums.additions());
    return more;
  }

  private static List<byte[]> takeOldest(Sql sql, long shard) {
    return sql.list(
        "DELETE FROM usage_journal WHERE seq IN"
            + " (SELECT seq FROM usage_journal WHERE shard = ? ORDER BY seq LIMIT ?)"
            + " RETURNING additions",
        row -> row.bytes("additions"),
        shard,
        ENTRIES_PER_READ);
  }

  static int shardOf(String key) {
    return Math.floorMod(key.hashCode(), SHARDS);
  }
}
