package dev.weir.memory;

import dev.weir.memory.ChangeQueue.Change;
import dev.weir.store.TimeSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the usage under limits of an hour or longer into batches of bytes, and back. {@link #drain}
 * gives what has changed, {@link #snapshot} gives everything, and {@link #restorer} reads either.
 *
 * <p>A record holds the whole usage of one counter key, never a difference, and replaces any
 * earlier record of that key. So nothing is counted twice, however often a batch is written or
 * read. A snapshot needs no pause either: with the changes drained meanwhile, in the order in which
 * all those batches were made, its last record of each key is the newest.
 *
 * <p>A record names its limits, so it needs no policy. A restored meter then meets a changed limit
 * just as one does after a reload.
 *
 * <p>One thread at a time may call this class, but any may call {@link #hasOverflowed} and {@link
 * #keys}.
 */
public final class ChangeJournal {
  private static final int BATCH_BYTES = 64 << 10;
  private static final int MAX_VISITS_PER_BATCH = 4096;

  /** Some counter keys' records. */
  @SuppressWarnings("ArrayRecordComponent") // Only passed on, and never compared.
  public record Batch(byte[] bytes, int records) {}

  /** Where batches go. */
  public interface Sink {
    void write(Batch batch) throws IOException;
  }

  private final MemoryStore store;
  private final Map<String, KeyTable> tables;
  private final ChangeQueue changes;
  private final MemoryBudget budget;
  private final TimeSource time;
  private final List<Meter> kept = new ArrayList<>();
  private @Nullable Batch unwritten;

  ChangeJournal(
      MemoryStore store,
      Map<String, KeyTable> tables,
      ChangeQueue changes,
      MemoryBudget budget,
      TimeSource time) {
    this.store = store;
    this.tables = tables;
    this.changes = changes;
    this.budget = budget;
    this.time = time;
  }

  /**
   * Writes the counter keys that have changed. A batch that the sink fails on is written first at
   * the next call.
   */
  public void drain(Sink sink) throws IOException {
    writeUnwritten(sink);
    // Counted first, since a busy key is queued again as soon as it is written.
    int left = changes.collect();
    while (left > 0) {
      var batch = new BatchWriter(time.now());
      for (; left > 0 && batch.size() < BATCH_BYTES; left--) {
        writeChange(changes.pollCounter(), batch);
      }
      // A settlement changes its marker before its counter keys. With all markers last in the
      // batch, none is saved without its marker, so a retry after a crash cannot apply it again.
      for (Change marker = changes.pollMarker(); marker != null; marker = changes.pollMarker()) {
        writeChange(marker, batch);
      }
      unwritten = batch.finish();
      writeUnwritten(sink);
    }
  }

  /** Whether changes came faster than they were drained, so that only a snapshot has them all. */
  public boolean hasOverflowed() {
    return changes.hasOverflowed();
  }

  /** Starts a snapshot, and clears {@link #hasOverflowed}. */
  public Snapshot snapshot() {
    boolean overflowed = changes.clearOverflow();
    if (overflowed) {
      // Its keys may have changed without being queued, so it must not follow their new records.
      unwritten = null;
    }
    return new Snapshot(overflowed);
  }

  /** Use it before any claim is made. */
  public UsageRestorer restorer() {
    return new UsageRestorer(store, budget, time);
  }

  /** The counter keys in the store, kept or not. A snapshot visits them all. */
  public long keys() {
    return store.keys();
  }

  private void writeUnwritten(Sink sink) throws IOException {
    if (unwritten != null && unwritten.records() > 0) {
      sink.write(unwritten);
    }
    unwritten = null;
  }

  private void writeChange(@Nullable Change change, BatchWriter batch) {
    if (change == null) {
      return;
    }
    Meter head = change.head().lock() ? change.head() : lockSuccessor(change);
    if (head == null) {
      batch.record(change.limiter(), change.key(), List.of());
      return;
    }
    try {
      head.setQueued(false);
      batch.record(change.limiter(), change.key(), keptMeters(change.limiter(), head));
    } finally {
      head.unlock();
    }
  }

  private @Nullable Meter lockSuccessor(Change change) {
    KeyTable table = tables.get(change.limiter());
    return table == null ? null : table.lock(change.key(), null);
  }

  /** The list is reused by the next call. */
  private List<Meter> keptMeters(String limiter, Meter head) {
    kept.clear();
    for (Meter meter = head; meter != null; meter = meter.next) {
      if (meter.used() > 0 && changes.keeps(limiter, meter)) {
        kept.add(meter);
      }
    }
    return kept;
  }

  /** A pass over the whole store, in short steps, between which changes may be drained. */
  public final class Snapshot {
    private final boolean followsOverflow;
    private final Iterator<Map.Entry<String, KeyTable>> nextTables = tables.entrySet().iterator();
    private Map.@Nullable Entry<String, KeyTable> table;
    private int nextShard;
    private Iterator<Meter> nextKeys = Collections.emptyIterator();

    private Snapshot(boolean followsOverflow) {
      this.followsOverflow = followsOverflow;
    }

    /** Whether it has changes that were never drained, and never will be. */
    public boolean followsOverflow() {
      return followsOverflow;
    }

    /** Writes at most one batch, and returns whether there is more. */
    public boolean step(Sink sink) throws IOException {
      var batch = new BatchWriter(time.now());
      boolean more = true;
      for (int i = 0; more && i < MAX_VISITS_PER_BATCH && batch.size() < BATCH_BYTES; i++) {
        more = visitNext(batch);
      }
      Batch made = batch.finish();
      if (made.records() > 0) {
        sink.write(made);
      }
      return more;
    }

    private boolean visitNext(BatchWriter batch) {
      if (table != null && nextKeys.hasNext()) {
        write(table.getKey(), table.getValue(), nextKeys.next().key, batch);
      } else if (table != null && nextShard < table.getValue().shardCount()) {
        nextKeys = table.getValue().heads(nextShard++);
      } else if (nextTables.hasNext()) {
        table = nextTables.next();
        nextShard = 0;
      } else {
        return false;
      }
      return true;
    }

    private void write(String limiter, KeyTable keys, String key, BatchWriter batch) {
      Meter head = keys.lock(key, null);
      if (head == null) {
        return;
      }
      try {
        List<Meter> meters = keptMeters(limiter, head);
        if (!meters.isEmpty()) {
          batch.record(limiter, key, meters);
        }
      } finally {
        head.unlock();
      }
    }
  }
}
