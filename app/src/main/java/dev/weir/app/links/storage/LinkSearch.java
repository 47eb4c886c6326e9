package dev.weir.app.links.storage;

import static java.util.Objects.requireNonNullElse;

import dev.weir.app.database.Sql;
import dev.weir.app.links.model.DestinationUrl;
import dev.weir.app.links.model.Domain;
import dev.weir.app.links.model.Domains;
import dev.weir.app.links.model.Hashes;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkSelection;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.StoredLink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists links, newest first, at a cost that does not grow with their number. If one of the words
 * sought is rare, only the links that have it are looked at. If all are common, links are read from
 * the newest, and a page soon fills.
 */
public final class LinkSearch {
  static final int RARE_WORD_THRESHOLD = 5_000;
  private static final int MAX_PAGE_SIZE = 200;
  private static final int MAX_QUERY_WORDS = 16;
  private static final int MAX_QUERY_LENGTH = 1_000;
  private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);
  private static final String HAVING_WORD = "FROM link_words WHERE word >= ? AND word < ?";
  private static final String NEWEST_FIRST = " ORDER BY created_at DESC, seq DESC";

  private final LinkSettings settings;
  private final @Nullable String baseUrl;
  private final int limit;
  private final StringBuilder conditions = new StringBuilder("TRUE");
  private final List<Object> args = new ArrayList<>();
  private final Set<String> words = new LinkedHashSet<>();
  private final String q;

  /** A search of everybody's links, until it is narrowed. */
  public LinkSearch(SearchQuery query, @Nullable String baseUrl, LinkSettings settings) {
    this.baseUrl = baseUrl;
    this.settings = settings;
    limit = query.limit();
    q = requireNonNullElse(query.q(), "").strip();
    if (limit < 1 || limit > MAX_PAGE_SIZE) {
      throw LinkException.invalid("limit", "must be from 1 to " + MAX_PAGE_SIZE + ".");
    }
    if (q.length() > MAX_QUERY_LENGTH) {
      throw LinkException.invalid("q", "may have at most " + MAX_QUERY_LENGTH + " characters.");
    }
    if (query.tag() != null) {
      requireWord(SearchIndex.ofTag(query.tag()));
    }
    if (query.destination() != null) {
      DestinationUrl destination = DestinationUrl.parseLeniently(query.destination());
      require("destination_key = ?", LinkTable.destinationKey(destination));
      words.addAll(SearchIndex.of(destination));
    }
    if (query.cursor() != null) {
      requireAfter(query.cursor());
    }
  }

  /** Narrows to the links that {@code owner} may manage, leaving out deleted ones. */
  public LinkSearch of(Owner owner) {
    if (!owner.exists()) {
      throw LinkException.notOwner(
          "Listing needs an API key, or the owner hint of soft-owned links.",
          List.of("api_key", "owner_hint"),
          false);
    }
    require("NOT deleted");
    ownedBy(owner);
    return this;
  }

  void ownedBy(Owner owner) {
    if (owner.hintHash() != null) {
      require("hint_hash = ?", owner.hintHash());
    }
    if (owner.account() != null) {
      require("account = ?", owner.account());
    } else {
      boolean all = settings.trustHints() || owner.workspace() != null;
      require(all ? "account IS NULL" : "account IS NULL AND soft");
    }
  }

  /** Leaves out what {@link #ownedBy} finds for a workspace, or for a whole account. */
  void notOwnedBy(Owner owner) {
    if (owner.hintHash() != null) {
      require("(hint_hash IS NULL OR hint_hash <> ?)", owner.hintHash());
    } else if (owner.account() != null) {
      require("(account IS NULL OR account <> ?)", owner.account());
    }
  }

  /** All the links of the owner, tag and destination, whatever the words and the page. */
  public LinkSelection selection() {
    return new LinkSelection(conditions.toString(), List.copyOf(args));
  }

  /** The links that {@code q} names: by id, by short URL, or by a slug on any domain. */
  List<String> exactIds(Sql sql) {
    String id = LinkTable.exists(sql, q) ? q : idBehindShortUrl(sql);
    if (id != null) {
      return List.of(id);
    }
    String name = DestinationUrl.decoded(q.replaceFirst("^/", ""));
    return settings.domains().orAt(baseUrl).all().stream()
        .map(domain -> idOfName(sql, name, domain))
        .filter(Objects::nonNull)
        .toList();
  }

  /** Runs the search, once. */
  public SearchResults run(Sql sql) {
    String id = LinkTable.exists(sql, q) ? q : idBehindShortUrl(sql);
    if (id != null) {
      require("id = ?", id);
      words.clear();
    } else if (!q.isEmpty()) {
      Set<String> sought = SearchIndex.split(DestinationUrl.decoded(q), MAX_QUERY_WORDS);
      if (sought.isEmpty()) {
        return new SearchResults(List.of(), null);
      }
      SearchIndex.withoutStopWords(sought).forEach(this::requireWord);
    }
    String rare = rarest(sql);
    String source = "links";
    String start = "";
    if (rare != null) {
      // Materialized, or the planner would scan the index on created_at to avoid a sort.
      start =
          "WITH found AS MATERIALIZED (SELECT seq, created_at, account, hint_hash, soft, deleted,"
              + " id, disabled, pinned, destination_key, words FROM links WHERE seq IN (SELECT link "
              + HAVING_WORD
              + ")) ";
      source = "found";
      args.addAll(0, List.of(rare, rare + LAST_CHARACTER));
    }
    args.add(limit + 1);
    String page = "SELECT seq FROM " + source + " WHERE " + conditions + NEWEST_FIRST + " LIMIT ?";
    String query = start + LinkTable.SELECT + " WHERE seq IN (" + page + ")" + NEWEST_FIRST;
    List<StoredLink> found = sql.list(query, LinkTable::read, args.toArray());
    return new SearchResults(
        found.stream().limit(limit).map(link -> LinkTable.view(sql, link, settings)).toList(),
        found.size() > limit ? cursorAfter(found.get(limit - 1)) : null);
  }

  private @Nullable String idBehindShortUrl(Sql sql) {
    DestinationUrl url = DestinationUrl.parseOrNull(q);
    if (url == null) {
      return null;
    }
    Domains domains = settings.domains().orAt(baseUrl);
    Domain domain = domains.serving(Domains.hostOf(url));
    return idOfName(sql, url.nameUnder(domains.baseUrl(domain)), domain);
  }

  private static @Nullable String idOfName(Sql sql, @Nullable String name, Domain domain) {
    if (name == null || !Slug.isPossible(name)) {
      return null;
    }
    String folded = Slug.fold(name);
    if (LinkTable.exists(sql, folded)) {
      return folded;
    }
    SlugRow row = SlugTable.find(sql, new Slug(name, folded, domain));
    return row == null ? null : row.link().id;
  }

  private @Nullable String rarest(Sql sql) {
    String count = "SELECT COUNT(*) FROM (SELECT 1 " + HAVING_WORD + " ORDER BY word LIMIT ?) few";
    String rarest = null;
    long fewest = RARE_WORD_THRESHOLD;
    for (String word : words) {
      long links = sql.number(count, word, word + LAST_CHARACTER, fewest);
      if (links < fewest) {
        rarest = word;
        fewest = links;
      }
    }
    return rarest;
  }

  private void requireWord(String start) {
    words.add(start);
    require("words LIKE ?", "% " + start + "%");
  }

  void require(String condition, Object... values) {
    conditions.append(" AND ").append(condition);
    Collections.addAll(args, values);
  }

  private static String cursorAfter(StoredLink link) {
    return Hashes.text(
        ByteBuffer.allocate(16).putLong(link.createdAt.toEpochMilli()).putLong(link.seq).array());
  }

  private void requireAfter(String cursor) {
    if (!cursor.matches("[\\w-]{22}")) {
      throw LinkException.invalid("cursor", "must be the one that the page before gave.");
    }
    ByteBuffer place = ByteBuffer.wrap(Base64.getUrlDecoder().decode(cursor));
    require("(created_at, seq) < (?, ?)", place.getLong(), place.getLong());
  }
}
