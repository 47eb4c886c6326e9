package dev.weir.memory;

import dev.weir.internal.Unit;
import dev.weir.store.Bounds;
import dev.weir.store.LimitSpec;
import dev.weir.store.LimitSpec.Algorithm;
import dev.weir.store.Windows;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Decodes what a {@link BatchWriter} wrote. */
final class BatchReader {
  /** About 8,000 years in microseconds, so that a sum of a few times cannot overflow. */
  private static final long MAX_TIME = 1L << 58;

  private static final int MAX_MONTHS = 1_200;

  /** A counter key, with the meters that still count anything. */
  record SavedKey(String limiter, String key, @Nullable Meter head) {}

  private final ByteBuffer bytes;
  private final UnaryOperator<LimitSpec> intern;
  private final List<String> limiters = new ArrayList<>();
  private final List<LimitSpec> limits = new ArrayList<>();
  private final long writtenAt;

  BatchReader(ByteBuffer bytes, UnaryOperator<LimitSpec> intern) {
    this.intern = intern;
    this.bytes = bytes;
    this.writtenAt = time();
  }

  long writtenAt() {
    return writtenAt;
  }

  boolean hasNext() {
    return bytes.hasRemaining();
  }

  SavedKey next(long now) {
    int limiter = numberUpTo(limiters.size());
    if (limiter == limiters.size()) {
      limiters.add(text());
    }
    String key = text();
    Meter head = null;
    for (long left = number(); left > 0; left--) {
      int limit = numberUpTo(limits.size());
      if (limit == limits.size()) {
        limits.add(intern.apply(limit()));
      }
      Meter meter = Meter.of(limits.get(limit));
      meter.serial = (char) number();
      meter.restore(this, now);
      if (meter.advance(now) > 0) {
        meter.next = head;
        head = meter;
      }
    }
    return new SavedKey(limiters.get(limiter), key, head);
  }

  long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  /** Damage must show here, since later it would fail the other counter keys of an operation. */
  long number(long min, long max) {
    long value = number();
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "Expected a number from " + min + " to " + max + ", not " + value);
    }
    return value;
  }

  int numberUpTo(int max) {
    return (int) number(0, max);
  }

  long time() {
    return number(-MAX_TIME, MAX_TIME);
  }

  long duration() {
    return number(0, MAX_TIME);
  }

  long units() {
    return number(0, 2 * Bounds.MAX_USED);
  }

  private LimitSpec limit() {
    Algorithm algorithm = Algorithm.valueOf(text());
    boolean isRate = algorithm != Algorithm.SLOTS && algorithm != Algorithm.PAUSE;
    long amount = number(algorithm == Algorithm.BUCKET ? 1 : 0, Long.MAX_VALUE);
    long capacity = number();
    long period = number(isRate ? 1 : 0, Bounds.MAX_WAIT);
    Unit unit = Unit.valueOf(text());
    Windows windows = null;
    if (algorithm == Algorithm.FIXED) {
      int months = numberUpTo(MAX_MONTHS);
      String zone = text();
      windows = new Windows(period, months, zone.isEmpty() ? null : ZoneId.of(zone));
    }
    return new LimitSpec(algorithm, amount, capacity, period, windows, unit);
  }

  private String text() {
    var text = new char[numberUpTo(bytes.remaining())];
    for (int i = 0; i < text.length; i++) {
      text[i] = (char) number();
    }
    return new String(text);
  }
}
