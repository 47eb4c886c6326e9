package dev.weir.jdbc;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import dev.weir.store.Bounds;
import dev.weir.store.Op;
import dev.weir.store.Part;
import dev.weir.store.PendingReply;
import dev.weir.store.StoreException;
import dev.weir.store.StoreReply;
import dev.weir.store.SystemTime;
import dev.weir.store.TimeSource;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/**
 * The one thread that talks to the database. It runs one {@link Batch} at a time, and operations
 * that arrive meanwhile form the next, so more load makes larger transactions rather than more.
 * Between batches it purges expired rows. During an outage it only probes.
 */
final class Worker {
  private static final long RECONNECT_INTERVAL = 250 * Bounds.MILLISECOND;
  private static final long PURGE_INTERVAL = 10 * Bounds.SECOND;
  private static final int FIRST_ATTEMPT_TIMEOUT_SECONDS = 10;

  /** A write, since a replica still answers reads. No user's limiter starts with a space. */
  private static final Op PROBE =
      Op.of(Op.Verb.PAUSE, new Part(" probe", "", List.of(), 1, 0, null));

  private final OpQueue queue;
  private final CounterTable table;
  private final Timeouts timeouts;
  private final TimeSource time;
  private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

  /** How far the database's clock is ahead of this node's, roughly. */
  private volatile long clockOffset;

  private long nextPurge;
  private long purgeFailures;

  Worker(OpQueue queue, CounterTable table, Timeouts timeouts, TimeSource time) {
    this.queue = queue;
    this.table = table;
    this.timeouts = timeouts;
    this.time = time;
  }

  /**
   * Waits for a first attempt to connect.
   *
   * @throws IllegalArgumentException if the database is of a kind that can never work
   */
  void start() {
    DaemonThreads.named("weir-jdbc").newThread(this::run).start();
    try {
      firstAttempt.completeOnTimeout(false, FIRST_ATTEMPT_TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException wrongKind) {
      stop();
      throw (IllegalArgumentException) wrongKind.getCause();
    }
    queue.reportHealth();
  }

  CompletableFuture<StoreReply> submit(Op op) {
    PendingOp request = pending(op, timeouts.silence());
    queue.submit(request);
    return request.reply();
  }

  long databaseTime() {
    return fakeTime().orElse(time.now() + clockOffset);
  }

  /** Waits a little for queued operations, such as the release of slots. */
  void stop() {
    queue.close();
    stopped
        .completeOnTimeout(false, timeouts.idleInTransactionMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void run() {
    while (!queue.isFinished()) {
      try {
        if (queue.isDown()) {
          reconnect();
        } else {
          serve();
        }
      } catch (Throwable failure) {
        BackgroundTasks.logFailure("Counting in PostgreSQL", failure);
      }
    }
    table.disconnect();
    stopped.complete(true);
  }

  private void serve() throws InterruptedException {
    List<PendingOp> requests = queue.take(nextPurge - SystemTime.INSTANCE.now());
    if (!requests.isEmpty()) {
      apply(requests);
    }
    if (SystemTime.INSTANCE.now() >= nextPurge && !queue.isDown()) {
      purge();
    }
  }

  private void reconnect() throws InterruptedException {
    boolean up = probe();
    if (up) {
      queue.setOutage(null);
    }
    firstAttempt.complete(up);
    if (!up) {
      queue.sleep(RECONNECT_INTERVAL);
    }
  }

  /** Returns whether a write got through in time. If it fails, that starts an outage. */
  private boolean probe() {
    try {
      table.connect(); // Before the deadline starts, since a handshake takes many round trips.
    } catch (SQLException | RuntimeException e) {
      if (!(e instanceof IllegalArgumentException && firstAttempt.completeExceptionally(e))) {
        queue.setOutage(failureOf(e));
      }
      table.disconnect();
      return false;
    }
    // The first probe also loads classes, so it has no deadline.
    PendingOp probe = pending(PROBE, firstAttempt.isDone() ? timeouts.silence() : Bounds.MAX_WAIT);
    apply(List.of(probe));
    return !probe.reply().isCompletedExceptionally();
  }

  private void apply(List<PendingOp> requests) {
    var batch = new Batch(requests, table, timeouts);
    queue.track(requests);
    try {
      batch.run();
    } catch (Throwable e) {
      BackgroundTasks.reportIfOutOfMemory(e);
      StoreException failure = failureOf(e);
      queue.setOutage(failure);
      batch.fail(failure);
      table.disconnect();
      return;
    } finally {
      queue.track(List.of());
    }
    clockOffset = batch.time() - time.now();
    batch.answer();
  }

  /** One short step. With no traffic, this is also how an outage is noticed. */
  private void purge() {
    nextPurge = SystemTime.INSTANCE.now() + PURGE_INTERVAL;
    try {
      table.connect();
      if (table.purge(fakeTime()) == CounterTable.MAX_PURGED_ROWS) {
        nextPurge = 0;
      }
      purgeFailures = 0;
    } catch (SQLException | RuntimeException e) {
      table.disconnect();
      if (probe()) {
        warnIfPurgeFailsAgain(e);
      }
    }
  }

  /** A single failure may be no more than a connection that was dropped while it was idle. */
  private void warnIfPurgeFailsAgain(Exception failure) {
    if (++purgeFailures == 2) {
      JdbcStore.LOG.log(
          Level.WARNING,
          "Expired rows cannot be deleted, so Weir's table grows. "
              + failureOf(failure).getMessage());
    }
  }

  private PendingOp pending(Op op, long timeout) {
    return new PendingOp(op, SystemTime.INSTANCE.now() + timeout, fakeTime(), new PendingReply());
  }

  private OptionalLong fakeTime() {
    return time.isFake() ? OptionalLong.of(time.now() - time.skew()) : OptionalLong.empty();
  }

  /** Only the first line of the message, since the driver's detail may quote a row. */
  private static StoreException failureOf(Throwable thrown) {
    if (thrown instanceof StoreException known) {
      return known;
    }
    String message = thrown instanceof SQLException ? thrown.getMessage() : thrown.toString();
    return new StoreException(
        "PostgreSQL failed: " + String.valueOf(message).lines().findFirst().orElse(""), thrown);
  }
}
