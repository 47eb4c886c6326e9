package dev.weir.memory;

import dev.weir.store.LimitSpec;
import dev.weir.store.Windows;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes one batch of a {@link ChangeJournal}, or one {@link StoredKey}. This is a stored format.
 *
 * <pre>
 * batch   = time record*
 * record  = limiter key count meter*      no meter: the key has no usage
 * meter   = limit serial usage            usage: see each meter's save
 * limit   = algorithm amount capacity period unit [months zone]
 * </pre>
 *
 * A number takes 7 bits to a byte, lowest first. Text is its length and its UTF-16 units, as
 * numbers, so that any string comes back as it was. A limiter or a limit is written as its index in
 * the batch, followed by its value the first time. So a batch can be read without any other.
 */
final class BatchWriter {
  private static final int MAX_NUMBER_BYTES = 10;

  private final Map<String, Integer> limiters = new HashMap<>();
  private final Map<LimitSpec, Integer> limits = new HashMap<>();
  private byte[] bytes = new byte[1024];
  private int size;
  private int records;

  BatchWriter(long now) {
    number(now);
  }

  /** The caller holds the key's lock. */
  void record(String limiter, String key, List<Meter> meters) {
    if (writeIndex(limiters, limiter)) {
      text(limiter);
    }
    text(key);
    number(meters.size());
    for (Meter meter : meters) {
      if (writeIndex(limits, meter.spec)) {
        limit(meter.spec);
      }
      number(meter.serial);
      meter.save(this);
    }
    records++;
  }

  void number(long value) {
    if (size + MAX_NUMBER_BYTES > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * bytes.length);
    }
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  int size() {
    return size;
  }

  ChangeJournal.Batch finish() {
    return new ChangeJournal.Batch(Arrays.copyOf(bytes, size), records);
  }

  /** Returns whether the value is new to this batch. */
  private <T> boolean writeIndex(Map<T, Integer> seen, T value) {
    int next = seen.size();
    Integer index = seen.putIfAbsent(value, next);
    number(index == null ? next : index);
    return index == null;
  }

  private void limit(LimitSpec spec) {
    text(spec.algorithm.name());
    number(spec.amount);
    number(spec.capacity);
    number(spec.period);
    text(spec.unit.name());
    Windows windows = spec.windows;
    if (windows != null) {
      ZoneId zone = windows.zone();
      number(windows.months());
      text(zone == null ? "" : zone.getId());
    }
  }

  private void text(String text) {
    number(text.length());
    for (int i = 0; i < text.length(); i++) {
      number(text.charAt(i));
    }
  }
}
