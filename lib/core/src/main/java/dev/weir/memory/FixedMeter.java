package dev.weir.memory;

import static java.util.Objects.requireNonNull;

import dev.weir.store.LimitSpec;
import dev.weir.store.Part.Receipt;

/** A fixed or calendar window: a count, and the time at which all of it returns. */
final class FixedMeter extends Meter {
  private long used;
  private long end;

  FixedMeter(LimitSpec spec) {
    super(spec);
  }

  @Override
  long advance(long now) {
    if (now >= end) {
      used = 0;
    }
    return used;
  }

  @Override
  long used() {
    return used;
  }

  @Override
  long until(long target, long now) {
    return end - now;
  }

  @Override
  int charge(long cost, long now) {
    if (used == 0) {
      end = requireNonNull(spec.windows).end(now);
    }
    used += cost;
    return 0;
  }

  @Override
  long mark() {
    return end;
  }

  @Override
  void refund(long units, Receipt receipt, long mark, LimitSpec chargedUnder, long now) {
    if (mark == end) {
      used = Math.max(0, used - units);
    }
  }

  @Override
  void reset() {
    used = 0;
    serial++;
  }

  @Override
  void save(BatchWriter out) {
    out.number(used);
    out.number(end);
  }

  @Override
  void restore(BatchReader in, long now) {
    used = in.units();
    end = Math.min(in.time(), requireNonNull(spec.windows).end(now));
  }

  @Override
  int bytes() {
    return 48;
  }
}
