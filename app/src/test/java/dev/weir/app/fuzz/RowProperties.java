package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.store.Bounds.DAY;
import static dev.weir.store.Bounds.SECOND;

import dev.weir.memory.StoredKey;
import dev.weir.store.LimitSpec;
import dev.weir.store.LimitSpec.Algorithm;
import dev.weir.store.Op;
import dev.weir.store.Part;
import dev.weir.store.StoreReply;
import dev.weir.store.Windows;
import java.time.ZoneId;
import java.util.List;

/** A row of the PostgreSQL store. The saved-usage file holds its counts in the same form. */
final class RowProperties {
  private static final long NOW = 1_800_000_000 * SECOND;
  private static final Part PART =
      new Part(
          "api",
          "ann",
          List.of(
              new LimitSpec(Algorithm.SLIDING, 5, 5, 60 * SECOND, null),
              new LimitSpec(Algorithm.BUCKET, 9, 20, SECOND, null),
              new LimitSpec(
                  Algorithm.FIXED, 9, 9, DAY, new Windows(DAY, 0, ZoneId.of("Asia/Tokyo"))),
              new LimitSpec(Algorithm.SLOTS, 4, 4, 0, null)),
          2,
          60 * SECOND,
          null);
  private static final byte[] SOUND = soundRow();

  private RowProperties() {}

  /** The input is tried as a row, and as pairs of an offset and a byte to change in a sound one. */
  static void rows(byte[] input) {
    byte[] edited = SOUND.clone();
    for (int i = 0; i + 1 < input.length; i += 2) {
      edited[Byte.toUnsignedInt(input[i]) % edited.length] = input[i + 1];
    }
    useUnlessDamaged(input);
    useUnlessDamaged(edited);
  }

  /** The store starts a row afresh only if decoding throws. Any later failure fails its batch. */
  private static void useUnlessDamaged(byte[] row) {
    byte[] stored = row;
    for (Op.Verb verb : List.of(Op.Verb.TAKE, Op.Verb.FORCE, Op.Verb.RELEASE, Op.Verb.PEEK)) {
      StoredKey key;
      try {
        key = StoredKey.decode(stored);
      } catch (RuntimeException damaged) {
        return;
      }
      for (StoreReply.Key state : apply(verb, key, NOW + SECOND / 10).keys()) {
        require(
            state.readings().stream()
                .allMatch(
                    each -> each.used() >= 0 && each.resetAfter() >= 0 && each.retryAfter() >= 0),
            "no count and no wait is negative",
            state);
      }
      long expires = key.expires();
      require(
          expires >= NOW && expires < Long.MAX_VALUE / 2,
          "PostgreSQL can store the row's expiry",
          expires);
      stored = key.encode();
    }
  }

  private static StoreReply apply(Op.Verb verb, StoredKey key, long time) {
    return StoredKey.apply(new Op(verb, List.of(PART), time), time, (limiter, name) -> key);
  }

  private static byte[] soundRow() {
    var key = new StoredKey();
    apply(Op.Verb.TAKE, key, NOW - 1);
    require(apply(Op.Verb.TAKE, key, NOW).granted(), "the sound row holds usage", key);
    byte[] row = key.encode();
    require(!apply(Op.Verb.TAKE, StoredKey.decode(row), NOW + 1).granted(), "it reads back", key);
    return row;
  }
}
