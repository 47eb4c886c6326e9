package dev.weir.app.files;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The small spellings of a cell: names, whole numbers, and the ways to say that it is empty. */
public final class Words {
  private static final int LONGEST_QUOTE = 80;
  private static final int MOST_DIGITS = 18;
  private static final Set<String> NOTHING =
      Set.of("", "-", "null", "NULL", "\\N", "N/A", "n/a", "NA", "#N/A", "NaN", "None");
  private static final Pattern NOT_IN_KEY = Pattern.compile("[^\\p{L}\\p{N}]");
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");
  private static final Pattern ZERO_FRACTION = Pattern.compile("[.,](0{1,2}|0{4,})$");
  private static final Pattern EXPONENT = Pattern.compile("\\d([.,]\\d+)?[eE]\\+?\\d\\d?");
  private static final Pattern LOOKS_GROUPED = Pattern.compile("\\d{1,3}\\.\\d{3}");
  private static final Pattern GROUPED =
      Pattern.compile("[1-9]\\d{0,2}([,. '’_])(\\d{2,3}\\1){0,4}\\d{3}");

  private Words() {}

  /** A column's name without case, accents, spaces or punctuation. */
  public static String key(String name) {
    String plain = Normalizer.normalize(name, Normalizer.Form.NFKD);
    return NOT_IN_KEY.matcher(plain).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** Also takes off the spaces that cannot be seen, which pasting from a page leaves. */
  public static String trim(String text) {
    int from = 0;
    int to = text.length();
    while (from < to && isSpace(text.charAt(from))) {
      from++;
    }
    while (from < to && isSpace(text.charAt(to - 1))) {
      to--;
    }
    return text.substring(from, to);
  }

  /** Whether a line is blank, a comment, or the fence around something pasted. */
  public static boolean isRemark(String line) {
    return line.isEmpty()
        || line.startsWith("#")
        || line.startsWith("//")
        || line.startsWith("```");
  }

  /** Whether this is how some program writes a missing value. */
  public static boolean isNothing(String text) {
    return text.length() <= 4 && NOTHING.contains(text);
  }

  /**
   * A count, such as {@code 1234}, {@code 1,234}, {@code 1 234} or {@code 1234.0}, or -1 if it is
   * none. Counts are whole, so {@code 1.234} can only be thousands.
   */
  public static long count(String text) {
    long plain = digits(text);
    if (plain >= 0 || text.length() > 2 * MOST_DIGITS) {
      return plain;
    }
    String number = Normalizer.normalize(trim(text), Normalizer.Form.NFKC);
    if (EXPONENT.matcher(number).matches()) {
      var value = new BigDecimal(number.replace(',', '.'));
      // 1.2E+07 is a rounded number, whose other digits are lost.
      return value.scale() < 0 ? -1 : digits(value.stripTrailingZeros().toPlainString());
    }
    number = ZERO_FRACTION.matcher(number).replaceFirst("");
    return digits(GROUPED.matcher(number).matches() ? number.replaceAll("\\D", "") : number);
  }

  /** A number whose point is known to be a decimal one, so written that {@link #count} agrees. */
  public static String decimal(String number) {
    return LOOKS_GROUPED.matcher(number).matches() ? number + "0" : number;
  }

  /** Someone's text made fit for a terminal: short, on one line, and with no control codes. */
  public static String shown(String text) {
    int end = Math.min(text.length(), LONGEST_QUOTE);
    if (end < text.length() && Character.isLowSurrogate(text.charAt(end))) {
      end--;
    }
    String start = printable(text.substring(0, end));
    return end < text.length() ? start + "…" : start;
  }

  /** As {@link #shown}, at any length. */
  public static String printable(String text) {
    return UNPRINTABLE.matcher(text).replaceAll("?");
  }

  /** The first few, as {@link #shown}, with commas between. */
  public static String listed(List<?> names) {
    return names.stream()
        .limit(30)
        .map(name -> shown(name.toString()))
        .collect(Collectors.joining(", "));
  }

  /** Such as {@code 1 line} or {@code 1,200 lines}. */
  public static String counted(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  private static long digits(String text) {
    if (text.isEmpty() || text.length() > MOST_DIGITS) {
      return -1;
    }
    long value = 0;
    for (int i = 0; i < text.length(); i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }

  private static boolean isSpace(char c) {
    return c <= ' ' || (c >= 0xA0 && (Character.isSpaceChar(c) || c == 0x200B || c == 0xFEFF));
  }
}
