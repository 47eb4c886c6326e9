package dev.weir.memory;

import static java.util.Objects.requireNonNull;

import dev.weir.store.IdempotencyMarker;
import dev.weir.store.LimitSpec;
import dev.weir.store.Op;
import dev.weir.store.Part;
import dev.weir.store.StoreReply;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * The usage of one counter key, for a store that keeps it elsewhere as bytes. That store locks the
 * bytes, {@linkplain #decode decodes} them, {@linkplain #apply applies} operations, and writes back
 * the keys that {@linkplain #isChanged changed}. Not thread-safe.
 *
 * <p>The bytes are a stored format: {@code time skew sequence record}, in the terms of {@link
 * BatchWriter}. The record has no names, since the store knows them.
 *
 * <p>Each key has its own time, which never goes back. After the store's clock steps back, the
 * key's time continues from where it was, {@code skew} ahead, until the clock has caught up.
 */
public final class StoredKey {
  // An unused meter, so that the chain always has a head to add to.
  private Meter head = Meter.of(LimitSpec.PAUSE);
  private long now;
  private long skew;

  /** The last sequence number, if this key is an {@link IdempotencyMarker}. */
  private long sequence;

  private boolean changed;

  /** A counter key with no usage. */
  public StoredKey() {}

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws RuntimeException if the bytes are anything else
   */
  public static StoredKey decode(byte[] bytes) {
    var in = new BatchReader(ByteBuffer.wrap(bytes), UnaryOperator.identity());
    var key = new StoredKey();
    key.now = in.writtenAt();
    key.skew = in.duration();
    key.sequence = in.number();
    Meter saved = in.next(key.now).head();
    if (saved != null) {
      key.head = saved;
    }
    return key;
  }

  /**
   * Applies an operation.
   *
   * @param wall the store's wall clock, read after the keys were locked
   * @param keys finds a key by its limiter and counter key. It is asked for those of each part, and
   *     for the marker's name with the counter key of the only part.
   */
  public static StoreReply apply(Op op, long wall, BiFunction<String, String, StoredKey> keys) {
    IdempotencyMarker marker = op.marker();
    if (marker != null) {
      if (wall >= marker.expires()) {
        return StoreReply.NOT_APPLIED;
      }
      if (!keys.apply(marker.name(), op.parts().get(0).key()).mark(marker, wall)) {
        return StoreReply.DONE;
      }
    }
    List<Operation.Key> parts = new ArrayList<>(op.parts().size());
    for (Part part : op.parts()) {
      StoredKey key = keys.apply(part.limiter(), part.key());
      key.advance(wall);
      key.changed |= !op.verb().decides();
      parts.add(key.with(part));
    }
    return requireNonNull(new Operation(op, parts).run(false));
  }

  /** Whether it has to be written back. */
  public boolean isChanged() {
    return changed;
  }

  public byte[] encode() {
    var out = new BatchWriter(now);
    out.number(skew);
    out.number(sequence);
    out.record("", "", metersInUse());
    return out.finish().bytes();
  }

  /** The time from which it counts nothing, so that the store may forget it. */
  public long expires() {
    long left = 0;
    for (Meter meter : metersInUse()) {
      left = Math.max(left, meter.untilUnused(now));
    }
    return now + left;
  }

  private List<Meter> metersInUse() {
    List<Meter> used = new ArrayList<>(2);
    for (Meter meter = head; meter != null; meter = meter.next) {
      if (meter.used() > 0) {
        used.add(meter);
      }
    }
    return used;
  }

  private void advance(long wall) {
    if (wall + skew < now) {
      skew = now - wall;
      changed = true;
    } else if (wall >= now) {
      skew = 0;
    }
    now = wall + skew;
    MeterChain.advance(head, now);
  }

  /** Records a marker, as a pause until it expires. Returns false if it was recorded before. */
  private boolean mark(IdempotencyMarker marker, long wall) {
    if (marker.sequence() <= sequence) {
      return false;
    }
    advance(wall);
    MeterChain.charge(head, List.of(LimitSpec.PAUSE), marker.expires() - wall, now);
    sequence = marker.sequence();
    changed = true;
    return true;
  }

  private Operation.Key with(Part part) {
    var key =
        new Operation.Key(part) {
          @Override
          void changed() {
            changed = true;
          }
        };
    key.head = head;
    key.now = now;
    key.skew = skew;
    return key;
  }
}
