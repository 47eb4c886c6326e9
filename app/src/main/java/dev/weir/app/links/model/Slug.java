package dev.weir.app.links.model;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import com.ibm.icu.text.Normalizer2;
import java.util.Locale;
import java.util.Set;

/**
 * A slug as it is written, and as it is compared. Unicode comes from ICU, not the JDK, so that
 * nodes on different Javas agree on which slugs are the same.
 */
public record Slug(String spelling, String folded, Domain domain) {
  static final int MAX_LENGTH = 64;
  static final int MAX_IMPORTED_LENGTH = 255;
  private static final String PUNCTUATION = "-_.";
  // Other shorteners allow these, and their links must go on working.
  private static final String IMPORTED_PUNCTUATION = PUNCTUATION + "~+@=/";

  private static final Set<String> SERVER_PATHS =
      Set.of(
          ".well-known",
          "api",
          "assets",
          "favicon.ico",
          "healthz",
          "llms.txt",
          "mcp",
          "openapi.json",
          "readyz",
          "robots.txt");

  /** On the first domain, as is every slug that is parsed. */
  private Slug(String spelling, String folded) {
    this(spelling, folded, Domain.FIRST);
  }

  public Slug on(Domain other) {
    return new Slug(spelling, folded, other);
  }

  /**
   * Whether a folded slug, or a path without its first slash, is or lies under the server's own.
   */
  public static boolean isServerPath(String path) {
    return SERVER_PATHS.contains(path.split("/", 2)[0]);
  }

  public static Slug parse(String text) {
    return parse(text, MAX_LENGTH, PUNCTUATION);
  }

  public static Slug parseImported(String text) {
    if (text.startsWith("/") || text.endsWith("/")) {
      throw LinkException.invalid("slug", "must not start or end with a slash.");
    }
    return parse(text, MAX_IMPORTED_LENGTH, IMPORTED_PUNCTUATION);
  }

  /** A slug that a link already has, which is not validated again. */
  public static Slug stored(String text) {
    String spelling = isAscii(text) ? text : Normalizer2.getNFCInstance().normalize(text);
    return new Slug(spelling, fold(spelling));
  }

  /**
   * Whether any link could have this name. Redirects depend on it, so it must accept every slug
   * that any release could store: put a stricter rule in {@link #parse} alone.
   */
  public static boolean isPossible(String text) {
    return !text.isEmpty()
        && text.length() <= 4 * MAX_IMPORTED_LENGTH
        && !text.endsWith("/")
        && text.codePoints().allMatch(c -> isAllowed(c, IMPORTED_PUNCTUATION));
  }

  private static Slug parse(String text, int maxLength, String punctuation) {
    String spelling =
        isAscii(text) || text.length() > 8 * maxLength
            ? text
            : Normalizer2.getNFCInstance().normalize(text);
    if (spelling.isEmpty() || spelling.codePointCount(0, spelling.length()) > maxLength) {
      throw LinkException.invalid(
          "slug", "must have 1 to " + maxLength + " characters; leave it out for a random code.");
    }
    for (int c : spelling.codePoints().toArray()) {
      if (!isAllowed(c, punctuation)) {
        String shown = c > ' ' && c <= '~' ? "'" + (char) c + "'" : "U+%04X".formatted(c);
        throw LinkException.invalid(
            "slug",
            "cannot hold %s; use letters, digits, emoji and %s"
                .formatted(c == ' ' ? "a space" : shown, String.join(" ", punctuation.split(""))));
      }
    }
    String folded = fold(spelling);
    // Clients remove "." and ".." from a path before they send it.
    for (String segment : folded.split("/", -1)) {
      if (segment.chars().allMatch(c -> c == '.')) {
        throw LinkException.invalid("slug", "needs something visible besides dots.");
      }
    }
    return new Slug(spelling, folded);
  }

  /** Removes differences of case, width, composition and invisible characters. */
  public static String fold(String text) {
    return isAscii(text)
        ? text.toLowerCase(Locale.ROOT)
        : Normalizer2.getNFKCCasefoldInstance().normalize(text);
  }

  /** This slug with a number after it, shortened where the two would be too long. */
  public Slug suffixed(long number) {
    String suffix = "-" + number;
    int kept =
        Math.min(spelling.codePointCount(0, spelling.length()), MAX_LENGTH - suffix.length());
    String longer = spelling.substring(0, spelling.offsetByCodePoints(0, kept)) + suffix;
    return new Slug(longer, fold(longer), domain);
  }

  static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0x7f) {
        return false;
      }
    }
    return true;
  }

  private static boolean isAllowed(int c, String punctuation) {
    if (c <= 0x7f) {
      return Character.isLetterOrDigit(c) || punctuation.indexOf(c) >= 0;
    }
    int type = UCharacter.getType(c);
    return UCharacter.isLetterOrDigit(c)
        || type == UCharacter.NON_SPACING_MARK
        || type == UCharacter.COMBINING_SPACING_MARK
        || UCharacter.hasBinaryProperty(c, UProperty.JOIN_CONTROL)
        || UCharacter.hasBinaryProperty(c, UProperty.EXTENDED_PICTOGRAPHIC)
        || UCharacter.hasBinaryProperty(c, UProperty.EMOJI_COMPONENT);
  }
}
