package dev.weir.memory;

import dev.weir.store.LimitSpec;

/** A pause: in use until its end, which only ever moves later. */
final class PauseMeter extends Meter {
  private long end;
  private boolean paused;

  PauseMeter() {
    super(LimitSpec.PAUSE);
  }

  @Override
  long advance(long now) {
    paused &= now < end;
    return used();
  }

  @Override
  long used() {
    return paused ? 1 : 0;
  }

  @Override
  long until(long target, long now) {
    return end - now;
  }

  /** The cost of a pause is its length. */
  @Override
  int charge(long cost, long now) {
    end = paused ? Math.max(end, now + cost) : now + cost;
    paused = true;
    return 0;
  }

  @Override
  void reset() {
    paused = false;
  }

  @Override
  void save(BatchWriter out) {
    out.number(end);
  }

  @Override
  void restore(BatchReader in, long now) {
    end = in.time();
    paused = true;
  }

  @Override
  int bytes() {
    return 40;
  }
}
