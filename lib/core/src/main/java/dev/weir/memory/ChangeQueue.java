package dev.weir.memory;

import dev.weir.store.Bounds;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The counter keys whose kept usage has changed since it was last saved. A flag on the key's first
 * meter has it queued once, however often it changes. Any thread adds, and one at a time polls.
 *
 * <p>With many callers nearly every claim queues a key, and polling mostly waits for cache misses.
 * So counter keys wait in arrays, which can be read ahead, and not in a linked queue.
 */
final class ChangeQueue {
  private static final long MIN_KEPT_PERIOD = 3600 * Bounds.SECOND;
  private static final int STORE_BYTES_PER_CHANGE = 512;
  private static final int MIN_CAPACITY = 4096;
  private static final int STRIPES = 64;
  private static final int READ_AHEAD = 64;

  /** {@code head} saves a look-up, unless the key has left its table since. */
  record Change(String limiter, Meter head) {
    String key() {
      return head.key;
    }
  }

  private final String markerLimiter;
  private final long capacity;
  private final List<Stripe> stripes = Stream.generate(Stripe::new).limit(STRIPES).toList();
  private final Queue<Change> markers = new ConcurrentLinkedQueue<>();
  private final AtomicInteger size = new AtomicInteger();
  private final AtomicBoolean overflowed = new AtomicBoolean();

  /** What {@link #collect} took from the stripes. Those before {@link #polled} are done. */
  private List<Change> collected = List.of();

  private int polled;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads of readAhead.
  private int charsReadAhead;

  ChangeQueue(String markerLimiter, long storeBytes) {
    this.markerLimiter = markerLimiter;
    this.capacity = Math.max(MIN_CAPACITY, storeBytes / STORE_BYTES_PER_CHANGE);
  }

  /**
   * Whether a meter is saved. A ticket's marker is, however short its life, or a ticket could be
   * settled again after a restart. Slots and pauses have no period.
   */
  boolean keeps(String limiter, Meter meter) {
    return meter.spec.period >= MIN_KEPT_PERIOD || limiter.equals(markerLimiter);
  }

  /** The caller holds the key's lock. */
  void add(String limiter, Meter head) {
    if (head.isQueued() || !keepsAny(limiter, head)) {
      return;
    }
    if (size.get() >= capacity) {
      overflowed.set(true);
      return;
    }
    head.setQueued(true);
    var change = new Change(limiter, head);
    if (limiter.equals(markerLimiter)) {
      markers.add(change);
    } else {
      stripes.get((int) (Thread.currentThread().getId() % STRIPES)).add(change);
    }
    size.incrementAndGet();
  }

  /** Readies the queued counter keys for {@link #pollCounter}, and counts them and the markers. */
  int collect() {
    List<Change> all = new ArrayList<>(collected.subList(polled, collected.size()));
    stripes.forEach(stripe -> all.addAll(stripe.takeAll()));
    collected = all;
    polled = 0;
    return Math.max(all.size(), size.get());
  }

  @Nullable Change pollCounter() {
    if (polled == collected.size()) {
      return null;
    }
    if (polled % READ_AHEAD == 0) {
      readAhead();
    }
    size.decrementAndGet();
    return collected.get(polled++);
  }

  @Nullable Change pollMarker() {
    Change change = markers.poll();
    if (change != null) {
      size.decrementAndGet();
    }
    return change;
  }

  boolean hasOverflowed() {
    return overflowed.get();
  }

  /** Returns whether it had overflowed. */
  boolean clearOverflow() {
    return overflowed.getAndSet(false);
  }

  /** Brings the next keys into the cache. In this short loop, the processor overlaps the misses. */
  private void readAhead() {
    int chars = 0;
    for (int i = polled; i < Math.min(collected.size(), polled + READ_AHEAD); i++) {
      chars += collected.get(i).key().length();
    }
    charsReadAhead = chars;
  }

  private boolean keepsAny(String limiter, Meter head) {
    for (Meter meter = head; meter != null; meter = meter.next) {
      if (keeps(limiter, meter)) {
        return true;
      }
    }
    return false;
  }

  /** The changes of the threads whose ids lead here, so that event loops seldom share a lock. */
  private static final class Stripe {
    private List<Change> changes = new ArrayList<>();

    synchronized void add(Change change) {
      changes.add(change);
    }

    synchronized List<Change> takeAll() {
      List<Change> taken = changes;
      changes = new ArrayList<>(taken.size());
      return taken;
    }
  }
}
