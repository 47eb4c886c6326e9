package dev.weir.app.usage;

import dev.weir.app.usage.RecordId.Group;
import dev.weir.app.usage.UsageBatch.Addition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A hash table that adds up usage by row. It is not thread-safe.
 *
 * <p>With many customers nearly every request starts a row. As objects, those rows would lie
 * scattered over the heap, and reading them back would cost several cache misses each. So this
 * table copies each row to the end of a few arrays, which are later read in order.
 *
 * <p>Clients can choose counter keys whose hashes collide, so a look-up gives up after {@link
 * #MAX_PROBES} slots. The row is then stored a second time, which changes no total.
 */
final class RowSums {
  private static final int MAX_PROBES = 256;
  private static final int MIN_CAPACITY = 8;
  private static final int SLOTS_PER_ROW = 2;
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  // A row's fields in the array of numbers.
  private static final int HASH = 0;
  private static final int KEY_END = 1;
  private static final int REQUESTS = 2;
  private static final int REFUSED = 3;
  private static final int UNITS = 4;
  private static final int FIELDS = 5;

  private final StringBuilder keys = new StringBuilder();
  private final List<Group> groups;
  private long[] numbers;

  /** Each is a row's number plus one, or 0 if it is free. */
  private int[] slots;

  RowSums(int expectedRows) {
    int capacity = 2 * Integer.highestOneBit(Math.max(MIN_CAPACITY, expectedRows));
    groups = new ArrayList<>(capacity);
    numbers = new long[FIELDS * capacity];
    slots = new int[SLOTS_PER_ROW * capacity];
  }

  int size() {
    return groups.size();
  }

  void add(Addition addition) {
    if (!addToExisting(addition)) {
      append(addition);
    }
  }

  /** Returns false, and adds nothing, if the row is not found. */
  boolean addToExisting(Addition addition) {
    int hash = addition.id().hashCode();
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int row = slots[slotOf(hash, probe)] - 1;
      if (row < 0) {
        return false;
      }
      if (numbers[FIELDS * row + HASH] == hash && hasId(row, addition.id())) {
        addAmounts(row, addition);
        return true;
      }
    }
    return false;
  }

  void append(Addition addition) {
    int row = size();
    if (FIELDS * row == numbers.length) {
      grow();
    }
    RecordId id = addition.id();
    groups.add(row > 0 && groups.get(row - 1).contains(id) ? groups.get(row - 1) : id.group());
    numbers[FIELDS * row + HASH] = id.hashCode();
    numbers[FIELDS * row + KEY_END] = keys.append(id.key()).length();
    addAmounts(row, addition);
    index(row);
  }

  List<Addition> additions() {
    List<Addition> additions = new ArrayList<>(size());
    for (int row = 0, at = 0; row < size(); row++, at += FIELDS) {
      RecordId id = groups.get(row).idOf(keyOf(row));
      additions.add(
          new Addition(id, numbers[at + REQUESTS], numbers[at + REFUSED], numbers[at + UNITS]));
    }
    return additions;
  }

  private void addAmounts(int row, Addition addition) {
    numbers[FIELDS * row + REQUESTS] += addition.requests();
    numbers[FIELDS * row + REFUSED] += addition.refused();
    numbers[FIELDS * row + UNITS] += addition.units();
  }

  private boolean hasId(int row, RecordId id) {
    return groups.get(row).contains(id) && keyOf(row).equals(id.key());
  }

  private String keyOf(int row) {
    long start = row == 0 ? 0 : numbers[FIELDS * (row - 1) + KEY_END];
    return keys.substring((int) start, (int) numbers[FIELDS * row + KEY_END]);
  }

  private void grow() {
    numbers = Arrays.copyOf(numbers, 2 * numbers.length);
    slots = new int[2 * slots.length];
    for (int row = 0; row < size(); row++) {
      index(row);
    }
  }

  private void index(int row) {
    int hash = (int) numbers[FIELDS * row + HASH];
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = slotOf(hash, probe);
      if (slots[slot] == 0) {
        slots[slot] = row + 1;
        return;
      }
    }
  }

  private int slotOf(int hash, int probe) {
    int mask = slots.length - 1;
    return (((hash * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(mask)) + probe) & mask;
  }
}
