package dev.weir.app.links.storage;

import dev.weir.app.database.Sql;
import dev.weir.app.links.model.Link;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.Workspace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A search of everybody's links, best match first: the links that the text names, then the links of
 * the owner that it names, and then those that have its words. A cursor starts with the number of
 * the group in which it continues.
 */
public final class OperatorSearch {
  /** Which links to keep. Null keeps both kinds. */
  public record Filter(@Nullable Boolean disabled, @Nullable Boolean pinned) {
    public static final Filter NONE = new Filter(null, null);
  }

  private enum Group {
    NAMED,
    OWNED,
    WORDS
  }

  private final SearchQuery query;
  private final Filter filter;
  private final @Nullable String owner;
  private final String baseUrl;
  private final LinkSettings settings;

  /** {@code owner} is the account that the text stands for, if that is not the text itself. */
  public OperatorSearch(
      SearchQuery query,
      Filter filter,
      @Nullable String owner,
      String baseUrl,
      LinkSettings settings) {
    this.query = query;
    this.filter = filter;
    this.owner = owner;
    this.baseUrl = baseUrl;
    this.settings = settings;
  }

  public SearchResults run(Sql sql) {
    String cursor = query.cursor() == null ? "0" : query.cursor();
    if (!cursor.matches("[0-2]([\\w-]{22})?")) {
      throw LinkException.invalid("cursor", "must be the one that the page before gave.");
    }
    List<String> ids = search(query.q(), null, query.limit()).exactIds(sql);
    Owner named = namedOwner(sql);
    List<Link> found = new ArrayList<>();
    String after = cursor.length() > 1 ? cursor.substring(1) : null;
    for (int number = cursor.charAt(0) - '0'; number < Group.values().length; number++) {
      int room = query.limit() - found.size();
      Group group = Group.values()[number];
      LinkSearch search = search(group == Group.WORDS ? query.q() : null, after, Math.max(1, room));
      after = null;
      if (!narrow(search, group, ids, named)) {
        continue;
      }
      SearchResults page = search.run(sql);
      if (room == 0 && !page.links().isEmpty()) {
        return new SearchResults(found, Integer.toString(number));
      }
      found.addAll(page.links());
      if (page.next() != null) {
        return new SearchResults(found, number + page.next());
      }
    }
    return new SearchResults(found, null);
  }

  /** Keeps to the group's links, without those of earlier groups. False if it can have none. */
  private static boolean narrow(
      LinkSearch search, Group group, List<String> ids, @Nullable Owner named) {
    if (!ids.isEmpty()) {
      String among = "IN (" + String.join(", ", Collections.nCopies(ids.size(), "?")) + ")";
      search.require((group == Group.NAMED ? "id " : "id NOT ") + among, ids.toArray());
    }
    if (named != null && group == Group.OWNED) {
      search.ownedBy(named);
    } else if (named != null && group == Group.WORDS) {
      search.notOwnedBy(named);
    }
    return switch (group) {
      case NAMED -> !ids.isEmpty();
      case OWNED -> named != null;
      case WORDS -> true;
    };
  }

  private LinkSearch search(@Nullable String q, @Nullable String cursor, int limit) {
    var search =
        new LinkSearch(
            new SearchQuery(q, query.tag(), query.destination(), cursor, limit), baseUrl, settings);
    if (filter.disabled != null) {
      search.require(filter.disabled ? "disabled" : "NOT disabled");
    }
    if (filter.pinned != null) {
      search.require(filter.pinned ? "pinned" : "NOT pinned");
    }
    return search;
  }

  /**
   * The workspace whose id is the text, or the account with links that it names, with or without
   * its kind.
   */
  private @Nullable Owner namedOwner(Sql sql) {
    if (owner != null) {
      return new Owner(owner, null);
    }
    String text = query.q() == null ? "" : query.q().strip();
    if (text.isEmpty() || text.indexOf('\0') >= 0) {
      return null;
    }
    Workspace workspace = WorkspaceTable.find(sql, text);
    if (workspace != null) {
      return workspace.owner();
    }
    for (String account : List.of(text, "tenant:" + text, "user:" + text)) {
      if (sql.exists("SELECT 1 FROM links WHERE account = ? LIMIT 1", account)) {
        return new Owner(account, null);
      }
    }
    return null;
  }
}
