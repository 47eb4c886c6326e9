package dev.weir.app.usage;

import static dev.weir.app.database.Database.await;

import dev.weir.app.LogThrottle;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseUnavailableException;
import dev.weir.app.usage.UsageBatch.Addition;
import dev.weir.app.usage.UsageBatch.Settlement;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the buffer to the database in numbered batches, and keeps them through an outage. */
final class UsageFlusher {
  private static final Logger LOG = LoggerFactory.getLogger(UsageFlusher.class);

  /** Small enough that other work which waits for SQLite's one writer is not held up. */
  private static final int BATCH_SIZE = 50_000;

  private final Database database;
  private final UsageBuffer buffer;
  private final UsageSpool spool;
  private final InstantSource clock;
  private final String writer = UUID.randomUUID().toString();
  private final Deque<UsageBatch> unwritten = new ArrayDeque<>();
  private final LongAdder tooLate = new LongAdder();
  private final LogThrottle lossWarnings = new LogThrottle(Duration.ofMinutes(1));
  private final LogThrottle refusalWarnings = new LogThrottle(Duration.ofMinutes(1));
  private long batches;
  private long lossLogged;
  private boolean spoolWritten;

  UsageFlusher(Database database, UsageBuffer buffer, UsageSpool spool, InstantSource clock) {
    this.database = database;
    this.buffer = buffer;
    this.spool = spool;
    this.clock = clock;
  }

  /** Writes what it can. While a batch is stuck, new usage goes on adding up in the buffer. */
  synchronized void flush() {
    try {
      writeBatches();
      drainBuffer();
      writeBatches();
      if (!spoolWritten) {
        spool.replay(this::write);
        spoolWritten = true;
      }
    } catch (DatabaseUnavailableException tryLater) {
      // The database logs its own outages.
    } catch (RuntimeException e) {
      // Such as a missing grant, or a table that is being restored. Invoices need the batch.
      if (refusalWarnings.tryAcquire()) {
        LOG.error("The database refuses usage records, so they wait as in an outage.", e);
      }
    }
    if (lost() > lossLogged && lossWarnings.tryAcquire()) {
      logLoss();
    }
  }

  /** Writes what is left: to the database if it answers, and otherwise to the spool. */
  synchronized void close() {
    flush();
    drainBuffer();
    if (!unwritten.isEmpty()) {
      spool.save(writer, List.copyOf(unwritten));
      unwritten.clear();
    }
    if (lost() > lossLogged) {
      logLoss();
    }
  }

  /** How many requests and settlements are missing from the records. */
  long lost() {
    return buffer.lost() + tooLate.sum();
  }

  private void drainBuffer() {
    // Settlements first, so that the rows include each estimate that they correct.
    List<Settlement> settlements = buffer.drainSettlements();
    List<Addition> rows = buffer.drainRows();
    for (int i = 0; i < rows.size(); i += BATCH_SIZE) {
      unwritten.add(new UsageBatch(writer, ++batches, slice(rows, i), List.of()));
    }
    for (int i = 0; i < settlements.size(); i += BATCH_SIZE) {
      unwritten.add(new UsageBatch(writer, ++batches, List.of(), slice(settlements, i)));
    }
  }

  private static <T> List<T> slice(List<T> all, int start) {
    return all.subList(start, Math.min(all.size(), start + BATCH_SIZE));
  }

  private void writeBatches() {
    while (!unwritten.isEmpty()) {
      write(unwritten.element());
      unwritten.remove();
    }
  }

  private void write(UsageBatch batch) {
    tooLate.add(await(database.write(sql -> UsageTable.add(sql, batch, clock.instant()))));
  }

  private void logLoss() {
    lossLogged = lost();
    LOG.error(
        "The usage records lack {} requests and settlements since this node started, because the"
            + " database did not take them in time.",
        lossLogged);
  }
}
