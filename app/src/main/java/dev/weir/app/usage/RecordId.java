package dev.weir.app.usage;

import dev.weir.internal.Unit;
import dev.weir.store.Part;
import java.util.Comparator;
import java.util.regex.Pattern;

/**
 * What one row of the records is about. The unit is part of it, so that tokens are never added to
 * money when a rule changes its cost.
 *
 * @param day days since 1970, in UTC
 * @param key as {@link #keyOf} gives it
 * @param model empty if there is none
 */
record RecordId(long day, String key, String rule, String model, Unit unit) {
  static final String ANONYMOUS = "anonymous";

  static final Comparator<RecordId> ORDER =
      Comparator.comparingLong(RecordId::day)
          .thenComparing(RecordId::key)
          .thenComparing(RecordId::rule)
          .thenComparing(RecordId::model)
          .thenComparing(RecordId::unit);

  /**
   * The part of a counter key that is an address. The first group skips an escaped character, so
   * that only a bar that joins two parts can start one.
   */
  private static final Pattern ADDRESS = Pattern.compile("(\\\\.)|(^|\\|)ip:[^|]*");

  /** What the rows of different counter keys can have in common. */
  record Group(long day, String rule, String model, Unit unit) {
    boolean contains(RecordId id) {
      return day == id.day && unit == id.unit && rule.equals(id.rule) && model.equals(id.model);
    }

    RecordId idOf(String key) {
      return new RecordId(day, key, rule, model, unit);
    }
  }

  Group group() {
    return new Group(day, rule, model, unit);
  }

  /** A counter key as it is recorded: without addresses, and hashed if it is very long. */
  static String keyOf(String counterKey) {
    if (counterKey.indexOf('|') < 0) {
      return counterKey.startsWith("ip:") ? ANONYMOUS : storable(Part.storedKey(counterKey));
    }
    String key =
        ADDRESS
            .matcher(counterKey)
            .replaceAll(found -> found.group(1) != null ? "$1" : "$2" + ANONYMOUS);
    return storable(Part.storedKey(key));
  }

  /** PostgreSQL refuses NUL in text, which would fail a whole batch. */
  static String storable(String text) {
    return text.replace('\0', '\uFFFD');
  }
}
