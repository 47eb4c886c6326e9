package dev.weir.app.replay.logs;

import dev.weir.app.files.CellText;
import dev.weir.app.files.Lines;
import java.io.IOException;
import java.util.Set;

/** A request a line, each in JSON or in the Common or Combined format. */
final class LineFormat implements Format {
  private final Lines lines;
  private final Columns columns;
  private final CommonLine common;
  private final JsonKeys json;
  private final Survey survey = new Survey();
  private boolean sawJson;

  LineFormat(Lines lines, Columns columns) throws IOException {
    this.lines = lines;
    this.columns = columns;
    this.common = new CommonLine(columns);
    this.json = new JsonKeys(columns);
    survey();
  }

  boolean sawJson() {
    return sawJson;
  }

  @Override
  public boolean next(Cells cells) throws IOException {
    for (String line = lines.next(); line != null; line = lines.next()) {
      String text = ContainerLine.unwrap(line);
      if (!CellText.isRemark(text)) {
        cells.start(lines.number());
        read(text, cells);
        return true;
      }
    }
    return false;
  }

  @Override
  public Set<Field> fields() {
    return survey.fields();
  }

  private void survey() throws IOException {
    var cells = new Cells(columns);
    for (String line : lines.peek(Survey.MOST)) {
      if (!survey.wantsMore()) {
        return;
      }
      cells.start(0);
      String text = ContainerLine.unwrap(line);
      read(text, cells);
      survey.add(cells, text.length() < CellText.trim(line).length());
    }
  }

  private void read(String line, Cells cells) {
    if (line.startsWith("{")) {
      sawJson |= survey.isEarly();
      json.readLine(line, cells);
    } else {
      common.read(line, cells);
    }
  }
}
