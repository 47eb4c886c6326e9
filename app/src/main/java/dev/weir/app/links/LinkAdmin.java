package dev.weir.app.links;

import static java.util.Objects.requireNonNullElse;

import dev.weir.app.audit.Actor;
import dev.weir.app.database.Database;
import dev.weir.app.database.Sql;
import dev.weir.app.links.model.DestinationUrl;
import dev.weir.app.links.model.Link;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.model.Workspace;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.OperatorSearch;
import dev.weir.app.links.storage.SearchQuery;
import dev.weir.app.links.storage.SearchResults;
import dev.weir.app.links.storage.WorkspaceTable;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the operator may do to anybody's link. Only a move or a hand-over counts as a use of it. */
public final class LinkAdmin {
  private final Database database;
  private final Supplier<URI> address;
  private final LinkSettings settings;

  LinkAdmin(Database database, Supplier<URI> address, LinkSettings settings) {
    this.database = database;
    this.address = address;
    this.settings = settings;
  }

  /**
   * Searches all links, deleted ones too.
   *
   * @param owner the account that the query's text stands for, as an API key stands for its tenant
   */
  public CompletableFuture<SearchResults> search(
      SearchQuery query, OperatorSearch.Filter filter, @Nullable String owner) {
    return database.read(
        sql ->
            new OperatorSearch(query, filter, owner, address.get().toString(), settings).run(sql));
  }

  public CompletableFuture<Link> get(String id) {
    return database.read(sql -> LinkTable.view(sql, LinkTable.get(sql, id), settings));
  }

  /**
   * Pins or disables a link, or undoes that. Null leaves a setting as it is. A pinned link's slug
   * never turns dormant. A disabled link answers 410, and nobody can take its slug, not even its
   * owner.
   */
  public CompletableFuture<Link> change(
      String id, @Nullable Boolean pinned, @Nullable Boolean disabled, Actor actor) {
    return database.write(
        sql -> {
          StoredLink link = LinkTable.lock(sql, id);
          Link was = LinkTable.view(sql, link, settings);
          if (link.disabled) {
            link.usedAt = settings.now(); // Time spent disabled does not count towards dormancy.
          }
          if (disabled != null && disabled != link.disabled) {
            link.disabled = disabled;
            record(
                sql, actor, disabled ? "link.disable" : "link.enable", was, "disabled", disabled);
          }
          if (pinned != null && pinned != link.pinned) {
            link.pinned = pinned;
            record(sql, actor, pinned ? "link.pin" : "link.unpin", was, "pinned", pinned);
          }
          LinkTable.save(sql, link);
          return LinkTable.view(sql, link, settings);
        });
  }

  /** Points a link at another destination, for an owner who has lost every proof. */
  public CompletableFuture<Link> move(String id, String destination, Actor actor) {
    return database.write(
        sql -> {
          DestinationUrl to =
              settings
                  .domains()
                  .orAt(address.get().toString())
                  .requireElsewhere(DestinationUrl.parse(destination));
          StoredLink link = LinkTable.lock(sql, id);
          link.requireChangeable();
          String from = link.destination.text();
          if (!from.equals(to.text())) {
            link.usedAt = settings.now();
            LinkTable.move(sql, link, to, link.usedAt);
            LinkTable.save(sql, link);
            actor.record(
                sql,
                "link.move",
                "link:" + link.id,
                Map.of("destination_url", from),
                Map.of("destination_url", to.text()));
          }
          return LinkTable.view(sql, link, settings);
        });
  }

  /** Hands a link to a workspace. Its former proofs stop working. */
  public CompletableFuture<Link> transfer(String id, String workspaceId, Actor actor) {
    return database.write(
        sql -> {
          Workspace to = WorkspaceTable.find(sql, workspaceId);
          if (to == null) {
            throw LinkException.invalid(
                "workspace_id",
                "names no workspace. Give the workspace's ten-character id, not its address.");
          }
          StoredLink link = LinkTable.lock(sql, id);
          link.requireChangeable();
          if (!to.owner().owns(link)) {
            actor.record(
                sql,
                "link.transfer",
                "link:" + link.id,
                new AuditedOwner(link.owner),
                new AuditedOwner(to.owner()));
            link.usedAt = settings.now();
            LinkTable.transfer(sql, link, to);
          }
          return LinkTable.view(sql, link, settings);
        });
  }

  /** An owner without its hint's hash, from which the hint could be guessed. */
  private record AuditedOwner(@Nullable String account, @Nullable String workspaceId) {
    AuditedOwner(Owner owner) {
      this(owner.account(), owner.workspace());
    }
  }

  private static void record(
      Sql sql, Actor actor, String action, Link link, String setting, boolean value) {
    String slug = requireNonNullElse(link.slug(), link.id());
    actor.record(
        sql,
        action,
        "link:" + link.id(),
        new TreeMap<>(Map.of("slug", slug, setting, !value)),
        new TreeMap<>(Map.of("slug", slug, setting, value)));
  }
}
