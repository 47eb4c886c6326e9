package dev.weir.app.replay.logs;

import dev.weir.app.BadInput;
import dev.weir.app.files.Table;
import dev.weir.app.files.Words;
import dev.weir.app.replay.logs.Columns.Slot;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** CSV or TSV with a header. */
final class TableFormat implements Format {
  private final Table table;
  private final List<List<Slot>> slots;
  private final Set<Field> fields = EnumSet.noneOf(Field.class);

  TableFormat(String file, Table table, Columns columns) {
    this.table = table;
    this.slots = table.header().stream().map(columns::slots).toList();
    for (Field field : Field.values()) {
      if (table.header().stream().anyMatch(name -> columns.holds(name, field))) {
        fields.add(field);
      } else if (columns.named().containsKey(field)) {
        throw missing(file, "\"" + Words.shown(columns.named().get(field)) + "\"", field);
      }
    }
    if (!isHeader(table.header(), columns)) {
      throw missing(file, "of times", Field.TIME);
    }
  }

  static boolean isHeader(List<String> cells, Columns columns) {
    return cells.stream()
        .anyMatch(name -> columns.holds(name, Field.TIME) || columns.holds(name, Field.DATE));
  }

  @Override
  public boolean next(Cells cells) throws IOException {
    Table.Row row = table.next();
    if (row == null) {
      return false;
    }
    cells.start(row.line());
    int sound = Math.min(slots.size(), row.cells().size() - (row.cutOff() ? 1 : 0));
    for (int i = 0; i < sound; i++) {
      cells.offer(slots.get(i), Escapes.inCell(row.cell(i)));
    }
    return true;
  }

  @Override
  public Set<Field> fields() {
    return fields;
  }

  private BadInput missing(String file, String column, Field field) {
    String names = Words.listed(table.header());
    return new BadInput(
        "%s: the header has no column %s. It has: %s. Name the right one with --columns %s=NAME."
            .formatted(file, column, names, field));
  }
}
