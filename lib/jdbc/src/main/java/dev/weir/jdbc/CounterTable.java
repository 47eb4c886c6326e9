package dev.weir.jdbc;

import dev.weir.store.Bounds;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All the SQL. Values are written into statements only as numbers and hexadecimal digits.
 *
 * <p>A batch takes two round trips: {@link #lock}, and then {@link #commit} or {@link #rollBack}.
 * One with a new counter key takes a third, to add its row.
 */
final class CounterTable {
  static final int MAX_PURGED_ROWS = 512;

  /** The SQL states of lock_timeout and statement_timeout. */
  private static final Set<String> TIMED_OUT = Set.of("55P03", "57014");

  private static final HexFormat HEX = HexFormat.of();

  // Half of each page stays free, so that an update finds room there and touches no index.
  private static final String CREATE =
      """
      CREATE TABLE %1$s (id bytea PRIMARY KEY, usage bytea NOT NULL, expires timestamptz NOT NULL)
        WITH (fillfactor = 50);
      CREATE INDEX ON %1$s (expires);
      COMMIT""";

  /** Nodes that start together take turns to create the table. The number is "weir" in ASCII. */
  private static final String LOCK_SCHEMA = "SELECT pg_advisory_xact_lock(2003134834)";

  // READ COMMITTED, so that a lock returns what its last holder wrote. A small table is often
  // bloated, and the planner would still scan it for each key.
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL lock_timeout = %d;
      SET LOCAL idle_in_transaction_session_timeout = %d;
      SET LOCAL statement_timeout = %d;
      SET LOCAL enable_seqscan = off;
      """;

  private static final String CLOCK_MICROS =
      "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint";

  // A batch locks the rows that exist, and then adds the others, each in the order of their ids. So
  // no two nodes can deadlock: an insert waits only for a node that is inserting or committing.
  // Both have a short statement_timeout, because lock_timeout starts afresh for each row. Both read
  // the clock after their last wait.
  private static final String LOCK =
      """
      SELECT string_agg(encode(id, 'hex') || ':' || encode(usage, 'hex'), ','),
          %s, pg_current_xact_id()::text::bigint
        FROM (SELECT id, usage FROM %s
          WHERE id = ANY (ARRAY(SELECT decode(hex, 'hex') FROM unnest(%s::text[]) hex))
          ORDER BY id FOR UPDATE) locked""";

  private static final String ADD =
      """
      INSERT INTO %s SELECT decode(hex, 'hex'), '', 'epoch' FROM unnest(%s::text[]) hex ORDER BY 1
        ON CONFLICT (id) DO NOTHING RETURNING %s""";

  private static final String COMMIT =
      """
      SET LOCAL statement_timeout = %d;
      INSERT INTO %s SELECT decode(id, 'hex'), decode(usage, 'hex'), to_timestamp(expires)
        FROM unnest(%s::text[], %s::text[], %s::bigint[]) changed (id, usage, expires)
        ON CONFLICT (id) DO UPDATE SET usage = excluded.usage, expires = excluded.expires;
      COMMIT""";

  // It waits for no row, so it cannot be part of a deadlock.
  private static final String PURGE =
      """
      DELETE FROM %1$s WHERE id = ANY (ARRAY(
          SELECT id FROM %1$s WHERE expires < %2$s LIMIT %3$d FOR UPDATE SKIP LOCKED))
        RETURNING 1;
      COMMIT""";

  /**
   * Rows that were locked.
   *
   * @param hexIds the ids that were asked for, as statements have them
   * @param usages one for each id, in the same order, and empty for a new row
   * @param time the database's clock, which is later than the last write to any of them
   */
  record LockedRows(List<String> hexIds, List<byte[]> usages, long time, long transaction) {}

  /** What {@link #LOCK} answers. The map has each row's usage by its id, both in hexadecimal. */
  private record Found(Map<String, String> usages, long time, long transaction) {}

  /** A row to write. */
  @SuppressWarnings("ArrayRecordComponent")
  record ChangedRow(String hexId, byte[] usage, long expires) {}

  /** What became of a transaction. */
  enum Status {
    COMMITTED,
    ABORTED,
    IN_PROGRESS
  }

  private final Session session;
  private final String table;
  private final Timeouts timeouts;

  CounterTable(Session session, TableName table, Timeouts timeouts) {
    this.session = session;
    this.table = table.quoted();
    this.timeouts = timeouts;
  }

  /** Connects if there is no connection, and then creates the table if it is missing. */
  void connect() throws SQLException {
    if (session.isOpen()) {
      return;
    }
    session.open();
    if (!exists()) {
      session.run(begin(timeouts.networkMillis()) + "SET LOCAL lock_timeout = 0;" + LOCK_SCHEMA);
      session.run(exists() ? "COMMIT" : sql(CREATE, table));
    }
  }

  void disconnect() {
    session.close();
  }

  /**
   * Begins a transaction, and locks and reads these rows.
   *
   * @return null, with no transaction, if the locks could not be taken in time
   */
  @Nullable LockedRows lock(List<RowId> ids) throws SQLException {
    List<String> wanted = ids.stream().map(id -> HEX.formatHex(id.bytes())).toList();
    String lock =
        begin(timeouts.lockAllMillis()) + sql(LOCK, CLOCK_MICROS, table, array(wanted, id -> id));
    try {
      // A try fails only if another node has just added one of the rows, which the next one finds.
      for (int tries = 0; tries <= ids.size(); tries++) {
        Found found = session.query(lock, CounterTable::readFound).get(0);
        List<String> missing = wanted.stream().filter(id -> !found.usages.containsKey(id)).toList();
        List<Long> addedAt = add(missing);
        if (addedAt.size() == missing.size()) {
          return new LockedRows(
              wanted,
              wanted.stream().map(id -> HEX.parseHex(found.usages.getOrDefault(id, ""))).toList(),
              addedAt.stream().reduce(found.time, Math::max),
              found.transaction);
        }
        rollBack();
      }
    } catch (SQLException e) {
      if (!TIMED_OUT.contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      rollBack();
    }
    return null;
  }

  void commit(List<ChangedRow> rows) throws SQLException {
    session.run(
        sql(
            COMMIT,
            timeouts.networkMillis(),
            table,
            array(rows, ChangedRow::hexId),
            array(rows, row -> HEX.formatHex(row.usage)),
            array(rows, row -> Long.toString(secondsOfNextMinute(row.expires)))));
  }

  void rollBack() throws SQLException {
    session.run("ROLLBACK");
  }

  Status status(long transaction) throws SQLException {
    String query = sql("SELECT pg_xact_status('%d'::xid8)", transaction);
    return switch (session.query(query, row -> String.valueOf(row.getString(1))).get(0)) {
      case "committed" -> Status.COMMITTED;
      case "aborted" -> Status.ABORTED;
      default -> Status.IN_PROGRESS;
    };
  }

  /** Deletes up to {@link #MAX_PURGED_ROWS} expired rows, and returns how many. */
  int purge(OptionalLong fakeTime) throws SQLException {
    String now =
        fakeTime.isEmpty()
            ? "now()"
            : sql("to_timestamp(%d)", fakeTime.getAsLong() / Bounds.SECOND);
    String purge = begin(timeouts.networkMillis()) + sql(PURGE, table, now, MAX_PURGED_ROWS);
    return session.query(purge, row -> true).size();
  }

  private String begin(long statementMillis) {
    return sql(BEGIN, timeouts.lockMillis(), timeouts.idleInTransactionMillis(), statementMillis);
  }

  /** Adds an empty row for each id that no other node has added, and returns the time of each. */
  private List<Long> add(List<String> ids) throws SQLException {
    return ids.isEmpty()
        ? List.of()
        : session.query(sql(ADD, table, array(ids, id -> id), CLOCK_MICROS), row -> row.getLong(1));
  }

  private static Found readFound(ResultSet row) throws SQLException {
    Map<String, String> usages = new HashMap<>();
    String pairs = row.getString(1);
    if (pairs != null) {
      for (String pair : pairs.split(",")) {
        int colon = pair.indexOf(':');
        usages.put(pair.substring(0, colon), pair.substring(colon + 1));
      }
    }
    return new Found(usages, row.getLong(2), row.getLong(3));
  }

  private boolean exists() throws SQLException {
    // Reading pg_class takes a lock, which makes the session notice a table that is new.
    String query = sql("SELECT 1 FROM pg_class WHERE oid = to_regclass('%s')", table);
    return !session.query(query, row -> true).isEmpty();
  }

  /** Rounded, so that most updates leave the indexed column as it is. */
  private static long secondsOfNextMinute(long time) {
    return (time / (60 * Bounds.SECOND) + 1) * 60;
  }

  private static <T> String array(List<T> items, Function<T, String> digits) {
    var literal = new StringJoiner(",", "'{", "}'");
    items.forEach(item -> literal.add(digits.apply(item)));
    return literal.toString();
  }

  /** In no locale, since some write numbers with digits of their own. */
  @SuppressWarnings("AnnotateFormatMethod")
  private static String sql(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }
}
