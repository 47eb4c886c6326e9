package dev.weir.app.usage;

import static dev.weir.app.database.Database.await;

import dev.weir.Weir;
import dev.weir.app.BackgroundThread;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseUnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A node's usage records: it owns the threads that write them, compact them and delete old ones.
 */
public final class UsageRecords implements AutoCloseable {
  private static final Duration FLUSH_INTERVAL = Duration.ofMillis(500);
  private static final Duration PURGE_INTERVAL = Duration.ofMinutes(1);
  private static final String FLUSHING = "Writing usage records";
  private static final String PURGING = "Deleting old usage records";

  private final Database database;
  private final InstantSource clock;
  private final Duration retention;
  private final UsageRecorder recorder;
  private final RecordedTickets tickets;
  private final UsageFlusher flusher;
  private final BackgroundThread thread = new BackgroundThread("weir-usage");

  /** Separate, so that a long compaction cannot hold up a flush. */
  private final BackgroundThread maintenance = new BackgroundThread("weir-usage-maintenance");

  private boolean purging;
  private volatile boolean closed;

  /** {@code folder} holds what is unwritten if the node stops while the database is down. */
  public UsageRecords(Database database, Weir weir, Path folder, Duration retention) {
    this.database = database;
    this.clock = weir.clock();
    this.retention = retention;
    var buffer = new UsageBuffer();
    recorder = new UsageRecorder(buffer, clock);
    tickets = new RecordedTickets(weir, recorder, buffer);
    flusher = new UsageFlusher(database, buffer, new UsageSpool(folder), clock);
    thread.repeat(FLUSHING, Duration.ZERO, FLUSH_INTERVAL, flusher::flush);
    maintenance.repeat(
        "Compacting the usage journal", FLUSH_INTERVAL, FLUSH_INTERVAL, this::compact);
    maintenance.repeat(PURGING, Duration.ZERO, PURGE_INTERVAL, this::startPurge);
  }

  public UsageRecorder recorder() {
    return recorder;
  }

  public RecordedTickets tickets() {
    return tickets;
  }

  /** How many requests and settlements are missing from the records. */
  public long lost() {
    return flusher.lost();
  }

  /** Reads a page. The first one includes what this node has buffered, and the journal. */
  CompletableFuture<UsagePage> readLatest(UsageQuery query, @Nullable String cursor, int limit) {
    Database.Work<UsagePage> read = query.page(cursor, limit);
    if (cursor != null) {
      return database.read(read);
    }
    return flush()
        .thenCompose(done -> UsageJournal.compactFor(database, query.key()))
        .thenCompose(done -> database.read(read));
  }

  /**
   * The sum of these counter keys' records, for each rule and day. It leaves out what waits in the
   * journal, because longer counter keys count too, and so every shard would have to be compacted.
   */
  public CompletableFuture<List<DailySeries>> readDaily(
      List<String> counterKeys, LocalDate from, int days) {
    return flush().thenCompose(done -> database.read(DailySeries.query(counterKeys, from, days)));
  }

  private CompletableFuture<Boolean> flush() {
    var flushed = new CompletableFuture<Boolean>();
    Runnable flush =
        () -> {
          try {
            flusher.flush();
          } finally {
            flushed.complete(true);
          }
        };
    if (!thread.runSoon(FLUSHING, flush)) {
      flushed.complete(false);
    }
    return flushed;
  }

  @Override
  public void close() {
    closed = true;
    maintenance.close();
    thread.close();
    flusher.close();
  }

  private void compact() {
    try {
      // With a pause after each bounded compaction, a busy node could fall behind for good.
      boolean behind = true;
      while (behind && !closed) {
        behind = UsageJournal.compactOldest(database, clock.instant());
      }
    } catch (DatabaseUnavailableException tryLater) {
      // The database logs its own outages.
    }
  }

  private void startPurge() {
    if (!purging) {
      purgeSome();
    }
  }

  /** Deletes in small steps, between which other writes have their turn. */
  private void purgeSome() {
    purging = false;
    Instant now = clock.instant();
    LocalDate firstKeptDay = LocalDate.ofInstant(now.minus(retention), ZoneOffset.UTC);
    try {
      purging =
          await(database.read(sql -> UsageTable.hasExpired(sql, firstKeptDay, now)))
              && await(database.write(sql -> UsageTable.purge(sql, firstKeptDay, now)))
              && maintenance.runSoon(PURGING, this::purgeSome);
    } catch (DatabaseUnavailableException tryLater) {
      // The database logs its own outages.
    }
  }
}
