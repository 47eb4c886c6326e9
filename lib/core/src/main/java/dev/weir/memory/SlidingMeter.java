package dev.weir.memory;

import dev.weir.store.LimitSpec;
import dev.weir.store.Part.Receipt;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A sliding window: a ring of charges in order of time, each of which returns one period later.
 *
 * <p>A limit up to 128 needs at most that many entries, and is exact. Above that, charges in the
 * same hundredth of a period share an entry with the time of the latest, so that a period spans 101
 * entries at most. A ring that still overflows, after a changed limit or an overrun, merges its
 * closest neighbours. Merging only ever makes a charge later, so no span admits more than the
 * limit.
 */
final class SlidingMeter extends Meter {
  private static final int MAX_EXACT_ENTRIES = 128;
  private static final int CELLS_PER_PERIOD = 100;
  private static final int MAX_COARSE_ENTRIES = CELLS_PER_PERIOD + 2;
  private static final long[] NO_TIMES = {};

  private long[] times = new long[2];

  /** Absent while every count is 1. */
  private long @Nullable [] counts;

  private long used;
  private short first;
  private short size;

  SlidingMeter(LimitSpec spec) {
    super(spec);
  }

  @Override
  long advance(long now) {
    long expired = now - spec.period;
    while (size > 0 && times[first] <= expired) {
      used -= count(0);
      first = (short) index(1);
      size--;
    }
    return used;
  }

  @Override
  long used() {
    return used;
  }

  @Override
  long until(long target, long now) {
    int entry = 0;
    for (long left = used - count(0); left > target; left -= count(entry)) {
      entry++;
    }
    return time(entry) + spec.period - now;
  }

  @Override
  int charge(long cost, long now) {
    int before = bytes();
    boolean exact = spec.capacity <= MAX_EXACT_ENTRIES;
    used += cost;
    if (size > 0 && (exact ? time(size - 1) == now : sameCell(time(size - 1), now))) {
      set(size - 1, now, count(size - 1) + cost);
    } else {
      while (size >= (exact ? MAX_EXACT_ENTRIES : MAX_COARSE_ENTRIES)) {
        mergeClosest();
      }
      if (size == times.length) {
        grow();
      }
      set(size++, now, cost);
    }
    return bytes() - before;
  }

  /**
   * Merging keeps entries in order, so a charge is in the first entry that is no earlier than it.
   */
  @Override
  void refund(long units, Receipt receipt, long mark, LimitSpec chargedUnder, long now) {
    long at = receipt.charged().now();
    if (at + spec.period <= now) {
      return;
    }
    int entry = size;
    while (entry > 0 && time(entry - 1) >= at) {
      entry--;
    }
    if (entry < size) {
      long back = Math.min(units, count(entry));
      used -= back;
      if (back == count(entry)) {
        remove(entry);
      } else {
        set(entry, time(entry), count(entry) - back);
      }
    }
  }

  @Override
  void reset() {
    used = 0;
    size = 0;
    serial++;
  }

  @Override
  void save(BatchWriter out) {
    out.number(size);
    for (int entry = 0; entry < size; entry++) {
      out.number(entry == 0 ? time(0) : time(entry) - time(entry - 1));
      out.number(count(entry));
    }
  }

  @Override
  void restore(BatchReader in, long now) {
    int entries = in.numberUpTo(MAX_EXACT_ENTRIES);
    if (entries > times.length) {
      times = new long[entries];
    }
    long time = 0;
    while (size < entries) {
      time = Math.min(now, size == 0 ? in.time() : time + in.duration());
      long count = in.units();
      set(size++, time, count);
      used += count;
    }
  }

  @Override
  int bytes() {
    return 48 + (16 + 8 * times.length) * (counts == null ? 1 : 2);
  }

  @Override
  void discard() {
    times = NO_TIMES;
    counts = null;
  }

  private boolean sameCell(long earlier, long later) {
    long cell = spec.period / CELLS_PER_PERIOD;
    return later - earlier < cell && later - Math.floorMod(later, cell) <= earlier;
  }

  private void mergeClosest() {
    int closest = 0;
    for (int entry = 1; entry < size - 1; entry++) {
      if (time(entry + 1) - time(entry) < time(closest + 1) - time(closest)) {
        closest = entry;
      }
    }
    set(closest + 1, time(closest + 1), count(closest) + count(closest + 1));
    remove(closest);
  }

  private void remove(int entry) {
    for (int later = entry + 1; later < size; later++) {
      set(later - 1, time(later), count(later));
    }
    size--;
  }

  private void grow() {
    int length =
        size >= MAX_COARSE_ENTRIES ? MAX_EXACT_ENTRIES : Math.min(MAX_COARSE_ENTRIES, 2 * size + 2);
    times = unrolled(times, length);
    if (counts != null) {
      counts = unrolled(counts, length);
    }
    first = 0;
  }

  private long[] unrolled(long[] ring, int length) {
    long[] larger = new long[length];
    System.arraycopy(ring, first, larger, 0, ring.length - first);
    System.arraycopy(ring, 0, larger, ring.length - first, first);
    return larger;
  }

  private void set(int entry, long time, long count) {
    int index = index(entry);
    times[index] = time;
    if (counts == null && count != 1) {
      counts = new long[times.length];
      Arrays.fill(counts, 1);
    }
    if (counts != null) {
      counts[index] = count;
    }
  }

  private long time(int entry) {
    return times[index(entry)];
  }

  private long count(int entry) {
    return counts == null ? 1 : counts[index(entry)];
  }

  private int index(int entry) {
    int index = first + entry;
    return index < times.length ? index : index - times.length;
  }
}
