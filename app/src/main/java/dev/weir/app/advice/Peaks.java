package dev.weir.app.advice;

import dev.weir.Limit;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Each caller's demand on one limit of one rule. Past its memory it keeps half of the callers. */
final class Peaks {
  /** A sample never shrinks below this, however little memory there is. */
  private static final int FEWEST = 64;

  /** With fewer callers than this, the 95th percentile is just the busiest of them. */
  private static final int ENOUGH_CALLERS = 20;

  private static final int ENOUGH_REQUESTS = 1_000;

  private final Limit limit;
  private final boolean capped;
  private final Supplier<Demand> fresh;

  private final Set<String> plans = new TreeSet<>();

  /** Open addressing: a map's nodes and boxes would double the memory and the cache misses. */
  private @Nullable Demand[] callers = new Demand[16];

  private int size;
  private int halvings;
  private long bytes;
  private long requests;

  /** If {@code capped}, use is known only up to the limit. */
  Peaks(Limit limit, boolean capped) {
    this.limit = limit;
    this.capped = capped;
    this.fresh = capped ? Demand.Observed::new : Demand.under(limit);
  }

  boolean capped() {
    return capped;
  }

  void add(long caller, String plan, long time, long cost, boolean refunded, long maxBytes) {
    requests++;
    if (!Keys.inSample(caller, halvings)) {
      return;
    }
    int slot = slotOf(caller);
    Demand demand = callers[slot];
    if (demand == null) {
      demand = fresh.get();
      demand.caller = caller;
      callers[slot] = demand;
      size++;
      plans.add(plan);
    } else {
      bytes -= demand.bytes();
    }
    demand.ask(time, cost, refunded);
    bytes += demand.bytes();
    if (bytes > maxBytes && size > FEWEST) {
      halvings++;
      rebuild(callers.length);
    } else if (2 * size > callers.length) {
      rebuild(2 * callers.length);
    }
  }

  /** {@code shared} says that all callers are counted under one key. */
  Sample sample(boolean shared) {
    long[] peaks =
        Arrays.stream(callers).filter(Objects::nonNull).mapToLong(Demand::peak).toArray();
    boolean enough = shared ? requests >= ENOUGH_REQUESTS : size >= ENOUGH_CALLERS;
    return new Sample(limit, plans.stream().toList(), peaks, halvings, capped, enough);
  }

  private int slotOf(long caller) {
    int mask = callers.length - 1;
    for (int slot = (int) caller & mask; ; slot = (slot + 1) & mask) {
      Demand demand = callers[slot];
      if (demand == null || demand.caller == caller) {
        return slot;
      }
    }
  }

  private void rebuild(int slots) {
    @Nullable Demand[] old = callers;
    callers = new Demand[slots];
    size = 0;
    bytes = 0;
    for (Demand demand : old) {
      if (demand != null && Keys.inSample(demand.caller, halvings)) {
        callers[slotOf(demand.caller)] = demand;
        size++;
        bytes += demand.bytes();
      }
    }
  }
}
