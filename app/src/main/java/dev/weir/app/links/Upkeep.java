package dev.weir.app.links;

import static dev.weir.app.database.Database.await;

import dev.weir.app.database.Database;
import dev.weir.app.database.Unavailable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The background work, on one thread: writing buffered clicks, and purging what has expired. */
final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final int FLUSH_MILLIS = 750;
  // Small, so that creates waiting for the same writer are not held up.
  private static final int GROUPS_PER_WRITE = 1_000;

  private record Batch(long number, List<Clicks.Tally> tallies) {}

  private final Database database;
  private final LinkSettings settings;
  private final Clicks clicks;
  private final String writer = Hashes.text(Hashes.random(12));
  private final Deque<Batch> unwritten = new ArrayDeque<>();
  private final AtomicReference<@Nullable CompletableFuture<Void>> asked = new AtomicReference<>();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            var daemon = new Thread(task, "weir-clicks");
            daemon.setDaemon(true);
            return daemon;
          });
  private long batches;

  Upkeep(Database database, LinkSettings settings, Clicks clicks) {
    this.database = database;
    this.settings = settings;
    this.clicks = clicks;
    thread.scheduleWithFixedDelay(this::flush, FLUSH_MILLIS, FLUSH_MILLIS, TimeUnit.MILLISECONDS);
    thread.scheduleWithFixedDelay(this::purge, 0, 1, TimeUnit.MINUTES);
  }

  /** Completes once a flush that starts after this call has ended, however it went. */
  CompletableFuture<Void> flushSoon() {
    var mine = new CompletableFuture<Void>();
    CompletableFuture<Void> waiting = asked.compareAndExchange(null, mine);
    if (waiting != null) {
      return waiting;
    }
    try {
      thread.execute(
          () -> {
            asked.set(null);
            flush();
            mine.complete(null);
          });
    } catch (RejectedExecutionException closed) {
      mine.complete(null);
    }
    return mine;
  }

  void close() {
    flushSoon().join();
    thread.shutdown();
    synchronized (this) {
      long lost =
          Stream.concat(
                  unwritten.stream().flatMap(b -> b.tallies().stream()), clicks.drain().stream())
              .mapToLong(tally -> tally.count)
              .sum();
      unwritten.clear();
      if (lost > 0) {
        LOG.warn("Visits that could not be written before shutdown: {}", lost);
      }
    }
  }

  private synchronized void flush() {
    // While a batch is stuck, new clicks go on adding up in the buffer, which has a bound.
    if (writeBatches()) {
      List<Clicks.Tally> tallies = clicks.drain();
      for (int i = 0; i < tallies.size(); i += GROUPS_PER_WRITE) {
        int end = Math.min(tallies.size(), i + GROUPS_PER_WRITE);
        unwritten.add(new Batch(++batches, tallies.subList(i, end)));
      }
      writeBatches();
      long dropped = clicks.takeDropped();
      if (dropped > 0) {
        LOG.warn("Visits not counted, because the buffer was full: {}", dropped);
      }
    }
  }

  /** Returns whether none is left. */
  private boolean writeBatches() {
    while (!unwritten.isEmpty()) {
      Batch batch = unwritten.element();
      try {
        await(
            database.write(
                sql ->
                    ClickTable.add(sql, writer, batch.number(), batch.tallies(), settings.now())));
        batch.tallies().forEach(t -> settings.listener().clicks(t.group.client().kind(), t.count));
      } catch (Unavailable tryLater) {
        return false;
      } catch (RuntimeException e) {
        LOG.error("A batch of clicks failed, and is dropped", e);
      }
      unwritten.remove();
    }
    return true;
  }

  private void purge() {
    try {
      await(database.write(sql -> ClickTable.forgetOldWriters(sql, settings.now())));
      purgeRecords();
    } catch (Unavailable tryLater) {
      // The outage is reported elsewhere.
    }
  }

  /** A little at a time, so that flushes get their turn. */
  private void purgeRecords() {
    database
        .write(sql -> IdempotencyRecord.purge(sql, settings.now()))
        .thenAccept(
            more -> {
              if (more) {
                purgeRecords();
              }
            });
  }
}
