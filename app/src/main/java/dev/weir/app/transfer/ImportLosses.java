package dev.weir.app.transfer;

import dev.weir.app.files.Display;
import dev.weir.app.links.model.LinkValidation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Counts what links lose by being imported, so that each kind of loss gets one warning. */
final class ImportLosses {
  @SuppressWarnings("ImmutableEnumChecker") // The predicates hold no state.
  private enum Loss {
    REDIRECT_RULES(
        "Device, country or other redirect rules are dropped from %s. Every visitor goes to the main destination.",
        uses(
            "ios|android|apple|google|(ios|iphone|android)url|geo([a-z]{2})?|devicelongurls.*"
                + "|(has)?redirectrules|testvariants|deeplinks")),
    EXPIRED_URL(
        "The destination for after expiry is dropped from %s. An expired link leads nowhere.",
        uses("expiredurl")),
    CLOAKING(
        "Cloaking is dropped from %s. Visitors see the destination's address.",
        uses("cloaking|rewrite")),
    TITLE(
        "The title is shortened, or cleared of control characters, in %s.",
        ImportLosses::changesTitle),
    TAGS(
        "Tags that are too long, too many or hold control characters are cut in %s.",
        ImportLosses::changesTags);

    final String warning;
    final Predicate<ImportRow> affects;

    Loss(String warning, Predicate<ImportRow> affects) {
      this.warning = warning;
      this.affects = affects;
    }
  }

  private record Tally(long rows, long firstLine) {}

  private final Map<Loss, Tally> tallies = new EnumMap<>(Loss.class);

  void count(ImportRow row) {
    for (Loss loss : Loss.values()) {
      if (loss.affects.test(row)) {
        tallies.merge(
            loss,
            new Tally(1, row.line()),
            (earlier, one) -> new Tally(earlier.rows + 1, earlier.firstLine));
      }
    }
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    tallies.forEach(
        (loss, tally) ->
            warnings.add(
                loss.warning.formatted(
                    Display.plural(tally.rows, "row")
                        + (tally.rows == 1 ? " (line " : " (the first on line ")
                        + tally.firstLine
                        + ")")));
    return warnings;
  }

  /** Warns if a table has no column for something by which its shortener can close a link. */
  static List<String> ofMissingColumns(ColumnLayout table) {
    List<String> missing =
        table.shortener().restrictions().stream()
            .filter(column -> !table.has(column))
            .map(ImportLosses::inWords)
            .toList();
    if (missing.isEmpty()) {
      return List.of();
    }
    return List.of(
        ("The file has no column for %s, so a link that %s restricts in that way is imported"
                + " without the restriction."
                + " If you have such links, import the JSON of its API instead.")
            .formatted(String.join(" or ", missing), table.shortener().title));
  }

  private static String inWords(LinkColumn restriction) {
    return switch (restriction) {
      case EXPIRES -> "expiry";
      case VALID_SINCE -> "start dates";
      case MAX_CLICKS -> "click limits";
      case PASSWORD -> "passwords";
      default -> restriction.toString();
    };
  }

  private static Predicate<ImportRow> uses(String normalizedNames) {
    Pattern names = Pattern.compile(normalizedNames);
    return row ->
        row.valuesOf(names)
            .anyMatch(
                text -> !CellValues.isFalse(text) && !text.equals("[]") && !text.equals("{}"));
  }

  private static boolean changesTitle(ImportRow row) {
    String title = RowConverter.title(row);
    return !LinkValidation.cleanTitle(title).equals(title);
  }

  private static boolean changesTags(ImportRow row) {
    List<String> tags = RowConverter.tags(row);
    return !LinkValidation.cleanTags(tags).equals(tags);
  }
}
