package dev.weir.jdbc;

import static java.util.Objects.requireNonNull;

import dev.weir.jdbc.CounterTable.ChangedRow;
import dev.weir.jdbc.CounterTable.LockedRows;
import dev.weir.jdbc.CounterTable.Status;
import dev.weir.memory.StoredKey;
import dev.weir.store.IdempotencyMarker;
import dev.weir.store.Op;
import dev.weir.store.Part;
import dev.weir.store.StoreException;
import dev.weir.store.StoreReply;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Operations that are applied in one transaction, which reads and writes each row once.
 *
 * <p>They take effect at most once. The transaction is repeated only when it is known not to have
 * committed. If the answer to a commit is lost, a new connection asks what became of it.
 */
final class Batch {
  /** A connection may be lost by itself: a firewall drops it, or this node was paused. */
  private static final int MAX_ATTEMPTS = 3;

  private static final int STATUS_POLL_MILLIS = 20;

  private final List<PendingOp> requests;
  private final CounterTable table;
  private final Timeouts timeouts;
  private final List<StoreReply> replies = new ArrayList<>();
  private long time;
  private long transaction;

  /** Whether a commit was sent and its outcome is unknown. */
  private boolean inDoubt;

  Batch(List<PendingOp> requests, CounterTable table, Timeouts timeouts) {
    this.requests = requests;
    this.table = table;
    this.timeouts = timeouts;
  }

  /** Applies the operations. Follow it with {@link #answer}, or with {@link #fail} if it throws. */
  void run() throws SQLException {
    for (int attempt = 1; ; attempt++) {
      table.connect();
      try {
        transact();
        return;
      } catch (SQLException e) {
        table.disconnect();
        if (inDoubt && wasCommitted(e)) {
          return;
        }
        if (attempt == MAX_ATTEMPTS || requests.stream().allMatch(op -> op.reply().isDone())) {
          throw e;
        }
      }
    }
  }

  /** The database's clock during the transaction. */
  long time() {
    return time;
  }

  void answer() {
    for (int i = 0; i < requests.size(); i++) {
      requests.get(i).reply().complete(replies.get(i));
    }
  }

  void fail(StoreException cause) {
    for (PendingOp request : requests) {
      request.reply().resolveLate(inDoubt ? null : StoreReply.NOT_APPLIED, cause);
      request.reply().completeExceptionally(cause);
    }
  }

  private void transact() throws SQLException {
    List<RowId> ids = rowIds();
    LockedRows rows = lock(ids);
    time = rows.time();
    transaction = rows.transaction();
    Map<RowId, StoredKey> keys = new HashMap<>();
    for (int i = 0; i < ids.size(); i++) {
      keys.put(ids.get(i), decode(ids.get(i), rows.usages().get(i)));
    }
    replies.clear();
    for (PendingOp request : requests) {
      replies.add(apply(request, keys));
    }
    List<ChangedRow> changed = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      StoredKey key = requireNonNull(keys.get(ids.get(i)));
      if (key.isChanged()) {
        changed.add(new ChangedRow(rows.hexIds().get(i), key.encode(), key.expires()));
      }
    }
    if (changed.isEmpty()) {
      table.rollBack(); // Unlike a commit, this does not wait for the disk.
    } else {
      inDoubt = true;
      table.commit(changed);
      inDoubt = false;
    }
  }

  private StoreReply apply(PendingOp request, Map<RowId, StoredKey> keys) {
    if (request.reply().isDone()) {
      return StoreReply.NOT_APPLIED; // It timed out, and its caller has gone on without it.
    }
    return StoredKey.apply(
        request.op(),
        request.fakeTime().orElse(time),
        (limiter, key) -> requireNonNull(keys.get(new RowId(limiter, key))));
  }

  private List<RowId> rowIds() {
    Set<RowId> ids = new LinkedHashSet<>();
    for (PendingOp request : requests) {
      Op op = request.op();
      for (Part part : op.parts()) {
        ids.add(new RowId(part.limiter(), part.key()));
      }
      IdempotencyMarker marker = op.marker();
      if (marker != null) {
        ids.add(new RowId(marker.name(), op.parts().get(0).key()));
      }
    }
    return List.copyOf(ids);
  }

  private LockedRows lock(List<RowId> ids) throws SQLException {
    for (long waited = 0; waited < timeouts.totalWaitMillis(); waited += timeouts.lockMillis()) {
      LockedRows rows = table.lock(ids);
      if (rows != null) {
        return rows;
      }
    }
    throw new StoreException(
        "Another session has kept Weir's table, or a row of it, locked for "
            + timeouts.totalWaitMillis()
            + " ms, or PostgreSQL is overloaded. Look in pg_stat_activity.",
        null);
  }

  /** Asks what became of the commit, and throws {@code lost} if that stays unknown. */
  private boolean wasCommitted(SQLException lost) throws SQLException {
    table.connect();
    for (long waited = 0; waited < timeouts.totalWaitMillis(); waited += STATUS_POLL_MILLIS) {
      Status status = table.status(transaction);
      if (status != Status.IN_PROGRESS) {
        inDoubt = false;
        return status == Status.COMMITTED;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(STATUS_POLL_MILLIS));
    }
    throw lost;
  }

  /** A damaged row counts as absent, or it would fail every batch that it is in. */
  private static StoredKey decode(RowId id, byte[] usage) {
    try {
      return usage.length == 0 ? new StoredKey() : StoredKey.decode(usage);
    } catch (RuntimeException damaged) {
      JdbcStore.LOG.log(
          Level.WARNING,
          "A row of the limiter " + id.limiter() + " is damaged, so its usage starts afresh.");
      return new StoredKey();
    }
  }
}
