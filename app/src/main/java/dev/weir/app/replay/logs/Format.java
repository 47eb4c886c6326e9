package dev.weir.app.replay.logs;

import dev.weir.app.BadInput;
import dev.weir.app.files.CellText;
import dev.weir.app.files.Lines;
import dev.weir.app.files.Table;
import dev.weir.app.files.Words;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;

/** A way of writing a log. */
interface Format {
  /** Fills in the next record that is not blank. False at the end. */
  boolean next(Cells cells) throws IOException;

  /** What this file's lines have, so that a line without it is known to be incomplete. */
  Set<Field> fields();

  /** Tells the format from the content. */
  static Format of(Lines lines, Columns columns) throws IOException {
    if (Pattern.compile("\\[\\s*\\{|\\{\\s*\\R").matcher(lines.opening()).lookingAt()) {
      return checked(new JsonDocument(lines, columns), lines, columns);
    }
    var byLine = new LineFormat(lines, columns);
    if (hasTimes(byLine) || byLine.sawJson()) {
      return checked(byLine, lines, columns);
    }
    Table table = Table.find(lines, cells -> TableFormat.isHeader(cells, columns));
    if (table == null) {
      table =
          Table.find(lines, cells -> cells.size() > 1 && cells.stream().allMatch(Format::isName));
    }
    return table == null ? byLine : new TableFormat(lines.name(), table, columns);
  }

  private static boolean isName(String cell) {
    return cell.length() < 40 && !CellText.key(cell).isEmpty();
  }

  private static boolean hasTimes(Format format) {
    return format.fields().contains(Field.TIME) || format.fields().contains(Field.DATE);
  }

  private static Format checked(Format format, Lines lines, Columns columns) {
    if (!hasTimes(format)) {
      throw new BadInput(
          lines.name() + ": no JSON key holds a time. Name it, as in --columns time=started_at.");
    }
    // A user, tenant or plan may well be missing from the first lines.
    for (Field field : EnumSet.of(Field.CALLER, Field.PATH, Field.COST)) {
      String name = columns.named().get(field);
      if (name != null && !format.fields().contains(field)) {
        throw new BadInput(
            "%s: its first lines have no \"%s\". Check --columns %s=%s."
                .formatted(lines.name(), Words.shown(name), field, Words.shown(name)));
      }
    }
    return format;
  }
}
