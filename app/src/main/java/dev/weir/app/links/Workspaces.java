package dev.weir.app.links;

import dev.weir.app.WorkspaceToken;
import dev.weir.app.database.Database;
import dev.weir.app.database.Sql;
import dev.weir.app.links.model.Link;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkIds;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.Ownership;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.model.Workspace;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.WorkspaceTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes and finds workspaces, rotates their tokens, and brings links into them. Nothing is cached,
 * so a rotation applies on every node at once. Futures fail as those of {@link Links} do.
 */
public final class Workspaces {
  private static final int MAX_PER_ACCOUNT = 1_000;
  private static final int MIN_IDEMPOTENCY_KEY_LENGTH = 20;

  private final Database database;
  private final LinkSettings settings;

  Workspaces(Database database, LinkSettings settings) {
    this.database = database;
    this.settings = settings;
  }

  /** Without an API key and its account, the workspace is anonymous. */
  public CompletableFuture<Workspace.WithToken> create(
      String name, @Nullable String keyId, @Nullable String account) {
    return database.write(
        sql -> {
          String validName = Workspace.validName(name);
          if (account != null) {
            requireRoom(sql, account);
          }
          String token = WorkspaceToken.random();
          String hash = Workspace.hashOf(token);
          Workspace made;
          do {
            made = new Workspace(LinkIds.random(), validName, hash, keyId, account, settings.now());
          } while (!WorkspaceTable.insert(sql, made));
          return new Workspace.WithToken(made, token);
        });
  }

  private static void requireRoom(Sql sql, String account) {
    sql.lock("workspaces " + account);
    if (WorkspaceTable.countOfAccount(sql, account) >= MAX_PER_ACCOUNT) {
      throw new LinkException(
          LinkException.Reason.INVALID_REQUEST,
          "This account has "
              + MAX_PER_ACCOUNT
              + " workspaces, which is the limit; use one of them.");
    }
  }

  public CompletableFuture<Optional<Workspace>> findByToken(String token) {
    return database.read(sql -> Optional.ofNullable(WorkspaceTable.findByToken(sql, token)));
  }

  /** Newest first. */
  public CompletableFuture<List<Workspace>> ofAccount(String account) {
    return database.read(sql -> WorkspaceTable.ofAccount(sql, account));
  }

  /**
   * Rotates for the holder of the token. Of two that race, one fails, unless they have the same
   * idempotency key. With one, the new token is {@link WorkspaceToken#after} the old, so it can be
   * found again although it is not stored.
   */
  public CompletableFuture<Workspace.WithToken> rotate(
      Workspace.WithToken held, @Nullable String idempotencyKey) {
    return database.write(
        sql -> {
          if (idempotencyKey != null && idempotencyKey.length() < MIN_IDEMPOTENCY_KEY_LENGTH) {
            throw LinkException.invalid(
                "Idempotency-Key",
                "must be %d or more random characters, such as a UUID, since it leads to the new address."
                    .formatted(MIN_IDEMPOTENCY_KEY_LENGTH));
          }
          String token =
              idempotencyKey == null
                  ? WorkspaceToken.random()
                  : WorkspaceToken.after(held.token(), idempotencyKey);
          return rotate(sql, held.workspace(), token, held.workspace().keyId());
        });
  }

  /**
   * Rotates for an API key of the workspace's account, which need not know the token. That API key
   * pays from then on, or the new token would give its holder another key's plan and scopes.
   */
  public CompletableFuture<Workspace.WithToken> rotate(String id, String keyId, String account) {
    return database.write(
        sql -> {
          Workspace workspace = WorkspaceTable.lock(sql, id);
          if (workspace == null || !account.equals(workspace.account())) {
            throw new LinkException(
                LinkException.Reason.NOT_FOUND, "This API key has no workspace with this id.");
          }
          return rotate(sql, workspace, WorkspaceToken.random(), keyId);
        });
  }

  private static Workspace.WithToken rotate(
      Sql sql, Workspace workspace, String token, @Nullable String keyId) {
    WorkspaceTable.replaceToken(sql, workspace, token, keyId);
    Workspace rotated = WorkspaceTable.findByToken(sql, token);
    if (rotated == null) {
      throw new LinkException(
          LinkException.Reason.NOT_FOUND, "Another request has just rotated this workspace.");
    }
    return new Workspace.WithToken(rotated, token);
  }

  /** Fails as {@link #transfer} would for lack of proof, and changes nothing. */
  public CompletableFuture<Boolean> checkTransfer(
      String linkId, Workspace to, @Nullable String account, @Nullable String secret) {
    return database.read(sql -> needsTransfer(LinkTable.get(sql, linkId), to, account, secret));
  }

  /**
   * Brings a link into a workspace, on the proof of its secret or its owner's account. A link that
   * is there already stays as it is.
   */
  public CompletableFuture<Link> transfer(
      String linkId, Workspace to, @Nullable String account, @Nullable String secret) {
    return database.write(
        sql -> {
          StoredLink link = LinkTable.lock(sql, linkId);
          if (needsTransfer(link, to, account, secret)) {
            link.requireChangeable();
            link.usedAt = settings.now();
            LinkTable.transfer(sql, link, to);
          }
          return LinkTable.view(sql, link, settings);
        });
  }

  private static boolean needsTransfer(
      StoredLink link, Workspace to, @Nullable String account, @Nullable String secret) {
    if (to.owner().owns(link)) {
      return false;
    }
    Ownership.requireTransferProof(link, account, secret);
    return true;
  }
}
