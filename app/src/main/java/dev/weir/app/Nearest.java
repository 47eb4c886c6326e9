package dev.weir.app;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Finds the name that someone most likely meant. */
public final class Nearest {
  /** Of an overlap that is 0.5 for the same name. */
  private static final double NEAR = 0.3;

  private Nearest() {}

  /** Shared pairs of letters find a part of a name, such as {@code url}, as well as a slip. */
  public static String to(String name, Collection<String> known) {
    Set<String> pairs = pairs(name);
    return known.stream()
        .max(Comparator.comparingDouble(other -> overlap(pairs, pairs(other))))
        .orElseThrow();
  }

  /** The nearest of the names that are near: a slip of the fingers away, or much the same. */
  public static Optional<String> ifNear(String name, Collection<String> known) {
    List<String> near = known.stream().filter(other -> isNear(name, other)).toList();
    return near.isEmpty() ? Optional.empty() : Optional.of(to(name, near));
  }

  /** A name without its case and separators. */
  public static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }

  private static boolean isNear(String name, String other) {
    String typed = letters(name);
    String known = letters(other);
    return typed.equals(known)
        || (Math.min(typed.length(), known.length()) >= 3
            && (known.contains(typed)
                || isOneSlip(typed, known)
                || overlap(pairs(name), pairs(other)) >= NEAR));
  }

  /** One letter added, dropped or changed, or two neighbours swapped. */
  private static boolean isOneSlip(String one, String other) {
    int shorter = Math.min(one.length(), other.length());
    int start = 0;
    while (start < shorter && one.charAt(start) == other.charAt(start)) {
      start++;
    }
    int end = 0;
    while (start + end < shorter
        && one.charAt(one.length() - 1 - end) == other.charAt(other.length() - 1 - end)) {
      end++;
    }
    String a = one.substring(start, one.length() - end);
    String b = other.substring(start, other.length() - end);
    return (a.length() <= 1 && b.length() <= 1)
        || (a.length() == 2 && b.contentEquals(new StringBuilder(a).reverse()));
  }

  private static double overlap(Set<String> some, Set<String> others) {
    return some.stream().filter(others::contains).count() / (double) (some.size() + others.size());
  }

  private static Set<String> pairs(String name) {
    String padded = "^" + letters(name) + "$";
    Set<String> pairs = new HashSet<>();
    for (int i = 0; i < padded.length() - 1; i++) {
      pairs.add(padded.substring(i, i + 2));
    }
    return pairs;
  }
}
