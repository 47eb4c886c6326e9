package dev.weir.memory;

import dev.weir.store.Bounds;
import dev.weir.store.LimitSpec;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * A concurrency limit: the slots that are held, each until it is freed or expires. Each slot has
 * its own id, so freeing it twice, or after it expired, never frees another caller's.
 */
final class SlotMeter extends Meter {
  private static final int SLOT_BYTES = 88;

  private final Map<Long, Long> ends = new HashMap<>(2);

  /** No slot ends before this. */
  private long soonest = Long.MAX_VALUE;

  /** The peak number of slots. A hash map does not shrink, so the bytes are estimated from this. */
  private int peak;

  SlotMeter(LimitSpec spec) {
    super(spec);
  }

  @Override
  long advance(long now) {
    if (now >= soonest) {
      ends.values().removeIf(end -> end <= now);
      soonest = ends.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
    }
    return ends.size();
  }

  @Override
  long used() {
    return ends.size();
  }

  @Override
  long until(long target, long now) {
    return Bounds.RETRY_HINT;
  }

  @Override
  long untilUnused(long now) {
    return Collections.max(ends.values()) - now;
  }

  /** Holds a slot until {@code end}, and returns how many bytes the meter grew by. */
  int hold(long slot, long end) {
    int before = bytes();
    ends.put(slot, end);
    soonest = Math.min(soonest, end);
    peak = Math.max(peak, ends.size());
    return bytes() - before;
  }

  /** Frees a slot, and returns whether it was held. */
  boolean release(long slot) {
    return ends.remove(slot) != null;
  }

  @Override
  void reset() {}

  @Override
  void save(BatchWriter out) {
    out.number(ends.size());
    ends.forEach(
        (slot, end) -> {
          out.number(slot);
          out.number(end);
        });
  }

  @Override
  void restore(BatchReader in, long now) {
    for (long left = in.number(); left > 0; left--) {
      hold(in.number(), in.time());
    }
  }

  @Override
  int bytes() {
    return 120 + SLOT_BYTES * peak;
  }
}
