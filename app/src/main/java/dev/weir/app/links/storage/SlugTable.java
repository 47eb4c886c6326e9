package dev.weir.app.links.storage;

import dev.weir.app.database.ResultRow;
import dev.weir.app.database.Sql;
import dev.weir.app.links.model.Domain;
import dev.weir.app.links.model.Domains;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.StoredLink;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All SQL on slugs: who holds each one ({@code slugs}), when it passed between links ({@code
 * slug_handovers}), and the next numeric suffix to try ({@code slug_suffixes}).
 *
 * <p>Their column {@code folded} holds the folded slug, followed by a tab and the host unless the
 * domain is the first. So a slug's rows on all domains lie together in the index, and 1.0.0, which
 * knows no domains, finds only those of the first.
 */
public final class SlugTable {
  private static final String WITH_LINK =
      "SELECT * FROM slugs JOIN links ON links.seq = slugs.link"
          + LinkOptionsTable.JOIN
          + " WHERE ";
  private static final String BEFORE_HOST = "\t";
  private static final String AFTER_ALL_HOSTS = "\n";

  private SlugTable() {}

  /** Makes other transactions that want this slug wait until this one ends. */
  public static void lock(Sql sql, Slug slug) {
    sql.lock("slug " + slug.folded());
  }

  /** The rows of a folded slug on these domains, with those that are stored under no host first. */
  public static List<SlugRow> onDomains(Sql sql, String folded, Domains domains) {
    // Not a range of keys, for which PostgreSQL would plan the joins again on every visit.
    List<String> keys = new ArrayList<>(List.of(folded));
    domains.all().forEach(domain -> keys.add(folded + BEFORE_HOST + domain.host()));
    String marks = String.join(", ", Collections.nCopies(keys.size(), "?"));
    return sql.list(
        WITH_LINK + "folded IN (" + marks + ") ORDER BY folded, twin",
        SlugTable::read,
        keys.toArray());
  }

  /** The rows of a slug on its domain: one at most, unless imported slugs differ only by case. */
  public static List<SlugRow> variants(Sql sql, Slug slug) {
    for (String domain : slug.domain().storedNames()) {
      List<SlugRow> rows =
          sql.list(WITH_LINK + "folded = ? ORDER BY twin", SlugTable::read, key(slug, domain));
      if (!rows.isEmpty()) {
        return rows;
      }
    }
    return List.of();
  }

  public static long countVariants(Sql sql, Slug slug) {
    return sql.number("SELECT COUNT(*) FROM slugs WHERE folded = ?", key(slug));
  }

  /** The slugs that a link holds, or was the last to hold. */
  public static List<SlugRow> ofLink(Sql sql, StoredLink link) {
    return sql.list(WITH_LINK + "link = ? ORDER BY folded, twin", SlugTable::read, link.seq);
  }

  /** The row with exactly this spelling, else the first that differs only by case. */
  public static @Nullable SlugRow find(Sql sql, Slug slug) {
    List<SlugRow> variants = variants(sql, slug);
    return variants.stream()
        .filter(row -> row.slug().spelling().equals(slug.spelling()))
        .findFirst()
        .orElse(variants.isEmpty() ? null : variants.get(0));
  }

  /** Whether any link holds this slug on its domain, or ever did. */
  public static boolean isHeld(Sql sql, Slug slug) {
    return slug.domain().storedNames().stream()
        .anyMatch(domain -> sql.exists("SELECT 1 FROM slugs WHERE folded = ?", key(slug, domain)));
  }

  public static boolean isHeldOnAnyDomain(Sql sql, String folded) {
    return heldOnAnyDomain(sql, folded) != null;
  }

  /** The slug as some link holds or held it, on a domain that this server may not serve. */
  public static @Nullable Slug heldOnAnyDomain(Sql sql, String folded) {
    return sql.one(
        "SELECT folded, spelling FROM slugs WHERE folded >= ? AND folded < ? ORDER BY folded LIMIT 1",
        SlugTable::readSlug,
        folded,
        folded + AFTER_ALL_HOSTS);
  }

  /** How many links that are stored under this host have a slug that is also stored under none. */
  public static long countAlsoOnFirst(Sql sql, String host) {
    return sql.number(
        "SELECT COUNT(*) FROM link_options JOIN slugs own ON own.link = link_options.seq"
            + " WHERE domain = ? AND own.released_at IS NULL AND EXISTS (SELECT 1 FROM slugs"
            + " WHERE slugs.folded = replace(own.folded, ?, ''))",
        host,
        BEFORE_HOST + host);
  }

  /** Whether the slug is one of the server's own paths, or a link's id. */
  public static boolean isReserved(Sql sql, Slug slug) {
    return Slug.isServerPath(slug.folded()) || LinkTable.exists(sql, slug.folded());
  }

  public static void insert(Sql sql, SlugRow row) {
    sql.update(
        "INSERT INTO slugs VALUES (?, ?, ?, ?, ?, ?)",
        key(row.slug()),
        row.caseVariant(),
        row.slug().spelling(),
        row.link().seq,
        row.heldSince(),
        row.releasedAt());
    if (row.caseVariant() > 0) { // Redirect caches may hold the other variants.
      sql.announce(LinkTable.TOPIC, row.slug().folded());
    }
  }

  public static void update(Sql sql, SlugRow row) {
    sql.update(
        "UPDATE slugs SET (spelling, link, held_since, released_at) = (?, ?, ?, ?)"
            + " WHERE folded = ? AND twin = ?",
        row.slug().spelling(),
        row.link().seq,
        row.heldSince(),
        row.releasedAt(),
        key(row.slug()),
        row.caseVariant());
    sql.announce(LinkTable.TOPIC, row.slug().folded());
  }

  /** Takes its slug from a locked link, if it has one. The caller must then save the link. */
  public static void release(Sql sql, StoredLink link, Instant now) {
    if (link.slug != null) {
      sql.update(
          "UPDATE slugs SET released_at = ? WHERE link = ? AND released_at IS NULL", now, link.seq);
      sql.announce(LinkTable.TOPIC, Slug.fold(link.slug));
      link.slug = null;
      link.suffixedFor = null;
    }
  }

  /** The times at which the slug passed from one link to another, newest first. */
  public static List<Instant> handovers(Sql sql, Slug slug, int limit) {
    return sql.list(
        "SELECT changed_at FROM slug_handovers WHERE folded = ? ORDER BY changed_at DESC LIMIT ?",
        row -> row.instant("changed_at"),
        key(slug),
        limit);
  }

  public static void recordHandover(Sql sql, Slug slug, Instant at) {
    sql.update("INSERT INTO slug_handovers VALUES (?, ?)", key(slug), at);
  }

  /** The number at which the last search for a free suffix stopped; zero if there was none. */
  public static long nextSuffix(Sql sql, Slug slug) {
    return sql.number("SELECT MAX(first_free) FROM slug_suffixes WHERE folded = ?", key(slug));
  }

  public static void saveNextSuffix(Sql sql, Slug slug, long number) {
    sql.update(
        "INSERT INTO slug_suffixes VALUES (?, ?)"
            + " ON CONFLICT (folded) DO UPDATE SET first_free = excluded.first_free",
        key(slug),
        number);
  }

  private static String key(Slug slug) {
    return key(slug, slug.domain().storedName());
  }

  private static String key(Slug slug, String domain) {
    return domain.isEmpty() ? slug.folded() : slug.folded() + BEFORE_HOST + domain;
  }

  private static Slug readSlug(ResultRow row) throws SQLException {
    String[] key = row.text("folded").split(BEFORE_HOST, 2);
    return new Slug(row.text("spelling"), key[0], Domain.stored(key.length > 1 ? key[1] : ""));
  }

  private static SlugRow read(ResultRow row) throws SQLException {
    return new SlugRow(
        readSlug(row),
        row.number("twin"),
        row.instant("held_since"),
        row.instantOrNull("released_at"),
        LinkTable.read(row));
  }
}
