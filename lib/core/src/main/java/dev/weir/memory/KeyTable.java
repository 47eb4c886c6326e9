package dev.weir.memory;

import static java.util.Objects.requireNonNull;

import dev.weir.store.LimitSpec;
import dev.weir.store.TimeSource;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/**
 * The counter keys of one limiter.
 *
 * <p>They are split over shards, one for each 4 MiB of the store's budget, so that resizing a
 * shard's {@link KeyIndex} is a short job however large the store is.
 *
 * <p>An empty index is dropped, and an empty table retired, under the write side of {@link
 * #structure}. Keys are added under its read side, so neither loses one. Look-ups need no lock.
 */
public final class KeyTable {
  /** The result of the fast path. */
  public enum FastPath {
    GRANTED,
    REFUSED,
    /** Nothing was charged, and the slow path has to decide. */
    UNDECIDED
  }

  /** A slot in the index, and an empty string. */
  private static final int ENTRY_BYTES = KeyIndex.SLOT_BYTES + 44;

  private static final int BYTES_PER_SHARD = 4 << 20;
  private static final int MAX_SHARDS = 1024;

  private final StampedLock structure = new StampedLock();
  private final TimeSource time;
  private final MemoryBudget budget;
  private final String limiter;

  /** Null unless the store has a {@link ChangeJournal}. */
  private final @Nullable ChangeQueue changes;

  /** Their number is a power of two. An empty shard may be null. */
  private final AtomicReferenceArray<@Nullable KeyIndex> shards;

  private volatile boolean retired;

  KeyTable(String limiter, TimeSource time, MemoryBudget budget, @Nullable ChangeQueue changes) {
    this.limiter = limiter;
    this.changes = changes;
    this.time = time;
    this.budget = budget;
    int wanted = (int) Math.min(MAX_SHARDS, Math.max(1, budget.max() / BYTES_PER_SHARD));
    this.shards = new AtomicReferenceArray<>(Integer.highestOneBit(wanted));
  }

  /**
   * The fast path: charges one counter key that is already stored, and holds no slot. It allocates
   * only when a sliding window outgrows its ring.
   *
   * @param only the single rate in {@code specs}, if that is all there is
   */
  @SuppressWarnings("ReferenceEquality") // Only picks the faster of two equivalent branches.
  public FastPath take(String key, @Nullable LimitSpec only, List<LimitSpec> specs, long cost) {
    Meter head = find(key);
    if (head == null || !head.lock()) {
      return FastPath.UNDECIDED;
    }
    boolean fits;
    int grown;
    try {
      // Read under the lock, so that a key never sees time go back.
      long now = time.now();
      if (head.spec == only && head.next == null) {
        fits = head.advance(now) <= head.spec.capacity - cost;
        grown = fits ? head.charge(cost, now) : 0;
      } else {
        MeterChain.advance(head, now);
        if (MeterChain.adopt(head, specs)) {
          changed(head);
        }
        fits = MeterChain.fits(head, specs, cost);
        grown = fits ? MeterChain.charge(head, specs, cost, now) : 0;
      }
      head.setRefused(!fits);
      if (fits) {
        changed(head);
      }
    } finally {
      head.unlock();
    }
    if (grown != 0) {
      budget.add(grown);
      budget.makeRoom(1);
    }
    return fits ? FastPath.GRANTED : FastPath.REFUSED;
  }

  /** Whether the store has dropped this table. It is then empty, and accepts no key. */
  public boolean isRetired() {
    return retired;
  }

  /** Notes that a key's usage has changed. The caller holds its lock. */
  void changed(Meter head) {
    if (changes != null) {
      changes.add(limiter, head);
    }
  }

  long size() {
    long size = 0;
    for (int shard = 0; shard < shardCount(); shard++) {
      size += size(shard);
    }
    return size;
  }

  int size(int shard) {
    KeyIndex keys = shards.get(shard);
    return keys == null ? 0 : keys.size();
  }

  int shardCount() {
    return shards.length();
  }

  /** The head of every key that stays in the shard from now on, and perhaps of others. */
  Iterator<Meter> heads(int shard) {
    KeyIndex keys = shards.get(shard);
    return keys == null ? Collections.emptyIterator() : keys.iterator();
  }

  void resetAll() {
    for (int shard = 0; shard < shardCount(); shard++) {
      heads(shard).forEachRemaining(head -> reset(head.key));
    }
  }

  private void reset(String key) {
    Meter head = lock(key, null);
    if (head == null) {
      return;
    }
    try {
      MeterChain.advance(head, time.now());
      MeterChain.reset(head);
      changed(head);
    } finally {
      head.unlock();
    }
  }

  /** Shrinks or drops a shard's index, if sweeps have removed most or all of its keys. */
  void compact(int shard) {
    KeyIndex keys = shards.get(shard);
    if (keys == null) {
      return;
    }
    keys.shrink();
    if (keys.size() > 0) {
      return;
    }
    long stamp = structure.writeLock();
    try {
      if (size(shard) == 0) {
        shards.set(shard, null);
      }
    } finally {
      structure.unlockWrite(stamp);
    }
  }

  /** Retires the table if it has no key, and returns whether it is retired. */
  boolean retireIfEmpty() {
    if (size() > 0) {
      return false;
    }
    long stamp = structure.writeLock();
    try {
      retired = size() == 0;
      return retired;
    } finally {
      structure.unlockWrite(stamp);
    }
  }

  /**
   * Locks a counter key. If it is absent, it is created with a meter for {@code first}, provided
   * that there is room and the table is not retired.
   */
  @Nullable Meter lock(String key, @Nullable LimitSpec first) {
    while (true) {
      Meter head = find(key);
      if (head == null) {
        if (first == null || retired || budget.isFull()) {
          return null;
        }
        head = Meter.of(first);
        head.lock();
        if (insert(key, head)) {
          return head;
        }
      } else if (head.lock()) {
        return head;
      }
    }
  }

  /** Removes a locked key, and unlocks it. */
  void remove(Meter head) {
    requireNonNull(shards.get(shardOf(head.key))).remove(head);
    budget.add(-bytes(head));
    head.unlockRemoved();
  }

  /** Adds a key with its meters. Returns false if it is present, or the table is retired. */
  boolean insert(String key, Meter head) {
    head.key = key;
    int bytes = bytes(head);
    if (!add(head)) {
      return false;
    }
    budget.add(bytes);
    return true;
  }

  private boolean add(Meter head) {
    long stamp = structure.readLock();
    try {
      return !retired && indexFor(head.key).add(head);
    } finally {
      structure.unlockRead(stamp);
    }
  }

  private @Nullable Meter find(String key) {
    KeyIndex keys = shards.get(shardOf(key));
    return keys == null ? null : keys.get(key);
  }

  /** The index of a key's shard, created if need be. The caller holds {@link #structure}. */
  private KeyIndex indexFor(String key) {
    int shard = shardOf(key);
    if (shards.get(shard) == null) {
      shards.compareAndSet(shard, null, new KeyIndex(budget::add));
    }
    return requireNonNull(shards.get(shard));
  }

  /** Some of the top 10 bits of a mixed hash. */
  private int shardOf(String key) {
    return ((key.hashCode() * 0x9e3779b9) >>> 22) & (shards.length() - 1);
  }

  static int bytes(Meter head) {
    String key = head.key;
    int width = 1;
    for (int i = 0; i < key.length(); i++) {
      if (key.charAt(i) > 0xff) {
        width = 2;
      }
    }
    return ENTRY_BYTES + width * key.length() + MeterChain.bytes(head);
  }
}
