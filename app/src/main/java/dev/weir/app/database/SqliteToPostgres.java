package dev.weir.app.database;

import dev.weir.app.BadInput;
import dev.weir.app.Failure;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Copies a SQLite database into PostgreSQL, in one transaction. It knows no feature's tables: it
 * copies whichever are there.
 */
public final class SqliteToPostgres {
  private static final int BATCH_SIZE = 2_000;
  // Any start of Weir fills these, so they are no sign that a database is in use.
  private static final Set<String> REPLACED =
      Set.of("weir_secrets", "weir_changes", "nodes", "node_reports");

  private record TableColumn(String name, boolean flag, boolean generated) {}

  private final Sql source;
  private final Sql target;

  SqliteToPostgres(Sql source, Sql target) {
    this.source = source;
    this.target = target;
  }

  /**
   * Returns the number of rows of each table of users' data. The SQLite database keeps its data.
   */
  public static Map<String, Long> run(DatabaseOptions options) {
    PostgresUri to = options.postgres();
    if (to == null) {
      throw new BadInput("Name the PostgreSQL database to move into: --database postgresql://…");
    }
    SqliteFolder from = options.existingFolder();
    Schema.prepare(from);
    Schema.prepare(to);
    try (Sql source = from.connect();
        Sql target = to.connectWithoutTimeouts()) {
      lockExclusively(source, from);
      return new SqliteToPostgres(source, target).copyAll(to);
    } catch (SqlFault e) {
      throw new Failure("Could not move " + from + " to " + to + ": " + e.getMessage(), e);
    }
  }

  /** Fails if a server is using the database, since what it wrote after the copy would be lost. */
  private static void lockExclusively(Sql source, SqliteFolder from) {
    try {
      source.exists("PRAGMA busy_timeout = 500");
      source.exists("PRAGMA locking_mode = EXCLUSIVE");
      source.update("BEGIN EXCLUSIVE");
    } catch (SqlFault e) {
      if (e.kind() == SqlFault.Kind.BUSY) {
        throw new Failure(from + " is in use. Stop the server, then run this again.", e);
      }
      throw e;
    }
  }

  Map<String, Long> copyAll(PostgresUri to) {
    List<String> tables =
        source.list(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> ? ORDER BY rowid",
            row -> row.text("name"),
            Schema.HISTORY);
    target.update("BEGIN");
    Map<String, Long> copied = new LinkedHashMap<>();
    for (String table : tables) {
      List<TableColumn> columns = columns(table);
      if (!columns.isEmpty()) { // Else it is SQLite's or some tool's, not Weir's.
        requireEmpty(table, to);
        copied.put(table, copy(table, columns));
      }
    }
    copied.keySet().removeAll(REPLACED);
    target.update("COMMIT");
    return copied;
  }

  private void requireEmpty(String table, PostgresUri to) {
    target.update("LOCK TABLE " + table + " IN EXCLUSIVE MODE");
    if (REPLACED.contains(table)) {
      target.update("DELETE FROM " + table);
    } else if (target.exists("SELECT 1 FROM " + table + " LIMIT 1")) {
      throw new BadInput(
          to
              + " already holds Weir's data, so nothing was copied. Name an"
              + " empty database, or merge with weir links export and weir links import.");
    }
  }

  private List<TableColumn> columns(String table) {
    return target.list(
        "SELECT column_name, data_type, is_identity FROM information_schema.columns"
            + " WHERE table_schema = current_schema() AND table_name = ? ORDER BY ordinal_position",
        row ->
            new TableColumn(
                row.text("column_name"),
                row.text("data_type").equals("boolean"),
                row.text("is_identity").equals("YES")),
        table);
  }

  private long copy(String table, List<TableColumn> columns) {
    String names =
        columns.stream().map(c -> '"' + c.name() + '"').collect(Collectors.joining(", "));
    String placeholders = String.join(", ", Collections.nCopies(columns.size(), "?"));
    String insert = "INSERT INTO %s (%s) VALUES (%s)".formatted(table, names, placeholders);
    List<Object[]> rows = new ArrayList<>();
    source.each(
        "SELECT " + names + " FROM " + table,
        row -> values(row, columns),
        values -> {
          rows.add(values);
          if (rows.size() == BATCH_SIZE) {
            target.batch(insert, rows);
            rows.clear();
          }
        });
    target.batch(insert, rows);
    for (TableColumn column : columns) {
      if (column.generated()) {
        String resume = "SELECT setval(pg_get_serial_sequence(?, ?), MAX(%s)) FROM %s";
        target.exists(resume.formatted(column.name(), table), table, column.name());
      }
    }
    target.update("ANALYZE " + table);
    return target.number("SELECT COUNT(*) FROM " + table);
  }

  private static Object[] values(ResultRow row, List<TableColumn> columns) throws SQLException {
    var values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Object value = row.result.getObject(i + 1);
      // SQLite has no booleans, and gives small numbers as Integers.
      if (value instanceof Integer number) {
        value = columns.get(i).flag() ? (Object) (number != 0) : (Object) number.longValue();
      }
      values[i] = value;
    }
    return values;
  }
}
