package dev.weir.app.links.write;

import static java.util.Objects.requireNonNull;

import dev.weir.app.database.Sql;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.SlugConflict;
import dev.weir.app.links.model.SlugStatus;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.SlugRow;
import dev.weir.app.links.storage.SlugTable;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets a slug. Requests for the same slug take turns on a database lock, and the link
 * that holds it is locked too, so that a click either comes before the decision or finds the new
 * holder. Locks are taken in one order everywhere: idempotency key, owner and destination, slug,
 * rows.
 */
public final class SlugAllocator {
  private static final int MAX_HANDOVERS_SHOWN = 20;

  /**
   * A request for a slug.
   *
   * @param hasApiKey whether the caller has an API key
   * @param owns whether a link is the caller's own
   */
  record SlugRequest(
      Slug slug, boolean suffix, boolean force, boolean hasApiKey, Predicate<StoredLink> owns) {}

  /** A slug that the caller may take, and the row of its previous holder if it had one. */
  record Grant(Method method, Slug asked, Slug slug, @Nullable SlugRow from) {
    enum Method {
      FREE,
      SUFFIXED,
      RECLAIMED
    }

    /** Sets the slug on a link that is about to be written. */
    void applyTo(StoredLink link) {
      link.slug = slug.spelling();
      link.options = link.options.withDomain(slug.domain().storedName());
      link.suffixedFor = method == Method.SUFFIXED ? asked.folded() : null;
      if (link.lostSlug != null && Slug.fold(link.lostSlug).equals(slug.folded())) {
        link.lostSlug = null;
        link.lostAt = null;
      }
    }
  }

  private final LinkSettings settings;

  public SlugAllocator(LinkSettings settings) {
    this.settings = settings;
  }

  /**
   * Decides which slug the request gets. Null means a conflict, which the caller must resolve. The
   * slug must be locked.
   */
  @Nullable Grant allocate(Sql sql, SlugRequest slugRequest, Instant now) {
    Slug slug = slugRequest.slug();
    if (!isTaken(sql, slug)) {
      return new Grant(Grant.Method.FREE, slug, slug, null);
    }
    SlugRow holder = SlugTable.find(sql, slug);
    if (holder != null && methodToTake(holder, slugRequest, now) != null) {
      // It seems available. Lock out clicks and edits, and check again.
      LinkTable.lock(sql, holder.link().id);
      holder = requireNonNull(SlugTable.find(sql, slug));
      Grant.Method method = methodToTake(holder, slugRequest, now);
      if (method != null) {
        return new Grant(method, slug, slug.on(holder.slug().domain()), holder);
      }
    }
    return slugRequest.suffix()
        ? new Grant(Grant.Method.SUFFIXED, slug, firstFree(sql, slug), null)
        : null;
  }

  private Grant.@Nullable Method methodToTake(
      SlugRow holder, SlugRequest slugRequest, Instant now) {
    if (!holder.redirects(now)
        && !holder.link().disabled
        && slugRequest.owns().test(holder.link())) {
      return Grant.Method.FREE;
    }
    boolean reclaimable = hasPassed(holder.reclaimableAt(slugRequest.hasApiKey(), settings), now);
    return slugRequest.force() && reclaimable ? Grant.Method.RECLAIMED : null;
  }

  /** Carries out a grant, for a link that has been written with it applied. */
  void assign(Sql sql, Grant grant, StoredLink link, Instant now) {
    SlugRow from = grant.from();
    if (from == null) {
      SlugTable.insert(sql, new SlugRow(grant.slug(), 0, now, null, link));
      return;
    }
    SlugTable.update(sql, new SlugRow(grant.slug(), from.caseVariant(), now, null, link));
    StoredLink previous = from.link();
    if (previous.seq == link.seq) {
      return;
    }
    if (from.releasedAt() == null) {
      previous.lostSlug = previous.slug;
      previous.lostAt = now;
      previous.slug = null;
      previous.suffixedFor = null;
      LinkTable.save(sql, previous);
    }
    SlugTable.recordHandover(sql, grant.slug(), now);
    if (grant.method() == Grant.Method.RECLAIMED) {
      Slug slug = grant.slug();
      sql.afterCommit(() -> settings.listener().slugChangedHands(slug, previous.id, link.id));
    }
  }

  /** Moves a locked link to the granted slug, and saves it. */
  void rename(Sql sql, StoredLink link, Grant grant, Instant now) {
    SlugTable.release(sql, link, now);
    grant.applyTo(link);
    LinkTable.save(sql, link);
    assign(sql, grant, link, now);
  }

  /**
   * Describes the conflict, and the options, for a request that was not granted.
   *
   * @param movable whether the caller has proved that it may move a link
   */
  SlugConflict conflict(
      Sql sql, SlugRequest slugRequest, Owner owner, Predicate<StoredLink> movable, Instant now) {
    Slug slug = slugRequest.slug();
    SlugRow holder = SlugTable.find(sql, slug);
    StoredLink open = holder != null && holder.redirects(now) ? holder.link() : null;
    boolean ownsHolder = open != null && movable.test(open);
    StoredLink own = ownsHolder ? open : suffixedLink(sql, owner, slug, movable, now);
    Instant reclaimableAt =
        holder == null ? null : holder.reclaimableAt(slugRequest.hasApiKey(), settings);
    return new SlugConflict(
        holder == null ? slug.spelling() : holder.slug().spelling(),
        open != null && (ownsHolder || !isSecret(open, now)) ? open.destination.text() : null,
        hasPassed(reclaimableAt, now),
        reclaimableAt,
        firstFree(sql, slug).spelling(),
        own == null ? null : own.id,
        own == null ? null : own.slug,
        slug.domain().storedName());
  }

  private static boolean isSecret(StoredLink link, Instant now) {
    return link.maxClicks != null || link.options.hidesDestination(now);
  }

  private static @Nullable StoredLink suffixedLink(
      Sql sql, Owner owner, Slug slug, Predicate<StoredLink> movable, Instant now) {
    return LinkTable.suffixedLinks(sql, owner, slug).stream()
        .filter(link -> slug.domain().includes(link.options.domain()))
        .filter(link -> link.isActive(now) && movable.test(link))
        .findFirst()
        .orElse(null);
  }

  public SlugStatus status(Sql sql, Slug slug, boolean hasApiKey) {
    SlugRow holder = SlugTable.find(sql, slug);
    if (holder == null) {
      var state = SlugTable.isReserved(sql, slug) ? SlugStatus.State.HELD : SlugStatus.State.FREE;
      return new SlugStatus(slug.spelling(), state, false, null, null, List.of(), null);
    }
    Instant now = settings.now();
    Instant reclaimableAt = holder.reclaimableAt(hasApiKey, settings);
    return new SlugStatus(
        holder.slug().spelling(),
        hasPassed(holder.dormantAt(settings), now)
            ? SlugStatus.State.DORMANT
            : SlugStatus.State.HELD,
        hasPassed(reclaimableAt, now),
        reclaimableAt,
        holder.heldSince(),
        SlugTable.handovers(sql, holder.slug(), MAX_HANDOVERS_SHOWN),
        holder.releasedAt() == null ? holder.link().id : null);
  }

  boolean isTaken(Sql sql, Slug slug) {
    return SlugTable.isHeld(sql, slug) || SlugTable.isReserved(sql, slug);
  }

  /**
   * The first free suffix. Slug rows are never deleted, so the search resumes where it last
   * stopped.
   */
  private Slug firstFree(Sql sql, Slug slug) {
    long known = Math.max(2, SlugTable.nextSuffix(sql, slug));
    long number = known;
    while (isTaken(sql, slug.suffixed(number))) {
      number++;
    }
    if (number > known) {
      SlugTable.saveNextSuffix(sql, slug, number);
    }
    return slug.suffixed(number);
  }

  private static boolean hasPassed(@Nullable Instant time, Instant now) {
    return time != null && !time.isAfter(now);
  }
}
