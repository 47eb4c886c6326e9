package dev.weir.app.links.storage;

import dev.weir.app.database.ResultRow;
import dev.weir.app.database.Sql;
import dev.weir.app.links.model.LinkIds;
import dev.weir.app.links.model.Workspace;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All SQL on workspaces. */
public final class WorkspaceTable {
  private static final String COLUMNS = "id, name, token_hash, key_id, account, created_at";
  private static final String SELECT = "SELECT " + COLUMNS + " FROM workspaces WHERE ";

  private WorkspaceTable() {}

  public static @Nullable Workspace find(Sql sql, String id) {
    return LinkIds.isPossible(id) ? sql.one(SELECT + "id = ?", WorkspaceTable::read, id) : null;
  }

  /** As {@link #find}, and nobody else can change it until this transaction ends. */
  public static @Nullable Workspace lock(Sql sql, String id) {
    return LinkIds.isPossible(id)
        ? sql.one(sql.locking(SELECT + "id = ?"), WorkspaceTable::read, id)
        : null;
  }

  public static @Nullable Workspace findByToken(Sql sql, String token) {
    return sql.one(SELECT + "token_hash = ?", WorkspaceTable::read, Workspace.hashOf(token));
  }

  /** Newest first. */
  public static List<Workspace> ofAccount(Sql sql, String account) {
    return sql.list(
        SELECT + "account = ? ORDER BY created_at DESC, id", WorkspaceTable::read, account);
  }

  public static long countOfAccount(Sql sql, String account) {
    return sql.number("SELECT COUNT(*) FROM workspaces WHERE account = ?", account);
  }

  /** Returns false, and changes nothing, if a workspace has this id or token. */
  public static boolean insert(Sql sql, Workspace workspace) {
    int rows =
        sql.update(
            "INSERT INTO workspaces ("
                + COLUMNS
                + ") VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            workspace.id(),
            workspace.name(),
            workspace.tokenHash(),
            workspace.keyId(),
            workspace.account(),
            workspace.createdAt());
    return rows == 1;
  }

  /** Changes nothing if the token has been replaced since {@code workspace} was read. */
  public static void replaceToken(
      Sql sql, Workspace workspace, String token, @Nullable String keyId) {
    String update =
        "UPDATE workspaces SET token_hash = ?, key_id = ? WHERE id = ? AND token_hash = ?";
    sql.update(update, Workspace.hashOf(token), keyId, workspace.id(), workspace.tokenHash());
  }

  private static Workspace read(ResultRow row) throws SQLException {
    return new Workspace(
        row.text("id"),
        row.text("name"),
        row.text("token_hash"),
        row.textOrNull("key_id"),
        row.textOrNull("account"),
        row.instant("created_at"));
  }
}
