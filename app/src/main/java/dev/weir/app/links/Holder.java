package dev.weir.app.links;

import dev.weir.app.database.Row;
import dev.weir.app.database.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The link that holds a slug, or held it last.
 *
 * @param releasedAt when the link gave the slug up, if it has
 */
record Holder(
    Slug slug, long twin, Instant heldSince, @Nullable Instant releasedAt, StoredLink link) {

  private static final String JOINED =
      "SELECT * FROM slugs JOIN links ON links.seq = slugs.link WHERE ";

  /** One holder at most, unless imported slugs differ only by case. */
  static List<Holder> all(Sql sql, String folded) {
    return sql.list(JOINED + "folded = ? ORDER BY twin", Holder::read, folded);
  }

  static List<Holder> of(Sql sql, StoredLink link) {
    return sql.list(JOINED + "link = ? ORDER BY folded, twin", Holder::read, link.seq);
  }

  /** The holder of this very spelling, else the first of those that differ by case. */
  static @Nullable Holder find(Sql sql, Slug slug) {
    List<Holder> twins = all(sql, slug.folded());
    return twins.stream()
        .filter(twin -> twin.slug.spelling().equals(slug.spelling()))
        .findFirst()
        .orElse(twins.isEmpty() ? null : twins.get(0));
  }

  void insert(Sql sql) {
    sql.update(
        "INSERT INTO slugs VALUES (?, ?, ?, ?, ?, ?)",
        slug.folded(),
        twin,
        slug.spelling(),
        link.seq,
        heldSince,
        releasedAt);
  }

  void save(Sql sql) {
    sql.update(
        "UPDATE slugs SET (spelling, link, held_since, released_at) = (?, ?, ?, ?)"
            + " WHERE folded = ? AND twin = ?",
        slug.spelling(),
        link.seq,
        heldSince,
        releasedAt,
        slug.folded(),
        twin);
    sql.announce(LinkTable.TOPIC, slug.folded());
  }

  boolean leadsSomewhere(Instant now) {
    return releasedAt == null && link.isActive(now);
  }

  /** When the slug turns dormant if it stays unused; null for never. */
  @Nullable Instant dormantAt(LinkSettings settings) {
    if (!link.canTurnDormant()) {
      return null;
    }
    Instant lastUse = releasedAt != null ? releasedAt : link.usedAt.plus(settings.slack());
    return lastUse.plus(settings.dormancy());
  }

  /** As {@link #dormantAt}, but a caller without a key can never take a keyed owner's slug. */
  @Nullable Instant reclaimableAt(boolean keyed, LinkSettings settings) {
    return keyed || link.owner.account() == null ? dormantAt(settings) : null;
  }

  private static Holder read(Row row) throws SQLException {
    return new Holder(
        new Slug(row.text("spelling"), row.text("folded")),
        row.number("twin"),
        row.instant("held_since"),
        row.instantOrNull("released_at"),
        LinkTable.read(row));
  }
}
