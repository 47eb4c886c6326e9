package dev.weir.app.links.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.app.database.Sql;
import dev.weir.app.links.model.DestinationUrl;
import dev.weir.app.links.model.Domains;
import dev.weir.app.links.model.Expiry;
import dev.weir.app.links.model.LinkCaller;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkOptions;
import dev.weir.app.links.model.LinkOutcome;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.LinkValidation;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.Passwords;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.SlugRow;
import dev.weir.app.links.storage.SlugTable;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request to change a link. The constructor validates it, and {@link #run} applies all of it or
 * none.
 */
public final class LinkUpdate {
  private final LinkSettings settings;
  private final SlugAllocator allocator;
  private final LinkCaller caller;
  private final String id;
  private final LinkEdit edit;
  private final @Nullable DestinationUrl destination;
  private final Expiry expiry;
  private final @Nullable String title;
  private final List<String> tags;
  private final @Nullable Boolean forwardQuery;
  private @Nullable String passwordHash;

  public LinkUpdate(
      LinkSettings settings, SlugAllocator allocator, LinkCaller caller, String id, LinkEdit edit) {
    this.settings = settings;
    this.allocator = allocator;
    this.caller = caller;
    this.id = id;
    this.edit = edit;
    destination =
        edit.destination == null
            ? null
            : settings
                .domains()
                .orAt(caller.baseUrl())
                .requireElsewhere(DestinationUrl.parse(edit.destination));
    expiry = new Expiry(edit.ttlSeconds, edit.expiresAt);
    title = LinkValidation.title(edit.title);
    tags = LinkValidation.tags(edit.tags);
    forwardQuery =
        LinkValidation.forwardQuery(edit.forwardQuery, Boolean.TRUE.equals(edit.replaceQuery));
    LinkValidation.requireStartBeforeExpiry(edit.startsAt, Expiry.NEVER);
  }

  /**
   * Call this before {@link #run}. Completes with the hash, or with an empty string if the request
   * sets no password.
   *
   * @param owner reads the link's owner, and is asked only if there is a password
   */
  public CompletableFuture<String> hashPassword(
      Passwords passwords, Supplier<CompletableFuture<Owner>> owner) {
    String password = edit.password;
    if (password == null) {
      return CompletableFuture.completedFuture("");
    }
    return owner
        .get()
        .thenCompose(known -> passwords.hash(password, known, caller.address()))
        .thenApply(hash -> passwordHash = hash);
  }

  public LinkOutcome run(Sql sql) {
    Slug slug = edit.slug == null ? null : slug(edit.slug, LinkTable.get(sql, id));
    if (slug != null) {
      SlugTable.lock(sql, slug);
    }
    StoredLink link = LinkTable.lock(sql, id);
    link.requireChangeable();
    requireSameDomain(link);
    Instant now = settings.now();
    SlugAllocator.Grant grant = null;
    var method = SlugAllocator.Grant.Method.FREE;
    if (slug != null && !slug.spelling().equals(link.slug)) {
      SlugAllocator.SlugRequest slugRequest = slugRequest(slug, link);
      grant = link.holds(slug) ? respelling(sql, link, slug) : null;
      grant = grant != null ? grant : allocator.allocate(sql, slugRequest, now);
      if (grant == null) {
        return LinkOutcomes.taken(
            allocator.conflict(sql, slugRequest, link.owner, any -> false, now));
      }
      method = grant.method();
      if (method == SlugAllocator.Grant.Method.SUFFIXED && slug.folded().equals(link.suffixedFor)) {
        grant = null; // A repeat keeps the suffix that it got.
      }
    }
    apply(sql, link, now);
    if (grant != null) {
      allocator.rename(sql, link, grant, now);
    } else {
      LinkTable.save(sql, link);
    }
    return LinkOutcomes.updated(method, LinkTable.view(sql, link, settings));
  }

  /**
   * A link's current slug is always accepted, even an imported one that a new link could not have.
   */
  private Slug slug(String asked, StoredLink link) {
    Slug slug = asked.equals(link.slug) ? Slug.stored(asked) : Slug.parse(asked);
    return slug.on(settings.domains().ofStored(link.options.domain()));
  }

  private void requireSameDomain(StoredLink link) {
    String own = settings.domains().orAt(caller.baseUrl()).ofStored(link.options.domain()).host();
    if (edit.domain != null && !Domains.parseHost(edit.domain).equals(own)) {
      throw LinkException.invalid(
          "domain",
          "cannot change, since the link's permanent_url is on "
              + own
              + "; make a new link instead.");
    }
  }

  private SlugAllocator.SlugRequest slugRequest(Slug wanted, StoredLink link) {
    return new SlugAllocator.SlugRequest(
        wanted,
        edit.suffix,
        edit.force,
        caller.account() != null,
        other -> other.seq == link.seq || link.owner.owns(other));
  }

  /**
   * Grants the link's own slug in another letter case, unless another imported link has that
   * spelling.
   */
  private static SlugAllocator.@Nullable Grant respelling(Sql sql, StoredLink link, Slug wanted) {
    SlugRow holder = requireNonNull(SlugTable.find(sql, wanted));
    return holder.link().seq == link.seq
        ? new SlugAllocator.Grant(
            SlugAllocator.Grant.Method.FREE, wanted, wanted.on(holder.slug().domain()), holder)
        : null;
  }

  private void apply(Sql sql, StoredLink link, Instant now) {
    link.usedAt = now;
    if (destination != null) {
      LinkTable.move(sql, link, destination, now);
    }
    if (edit.dropSlug && edit.slug == null) {
      SlugTable.release(sql, link, now);
    }
    if (expiry.isGiven() || edit.neverExpire) {
      link.expiresAt = expiry.from(now);
      link.ttlSeconds = expiry.ttlSeconds();
    }
    if (edit.title != null) {
      link.title = title;
    }
    if (edit.tags != null) {
      link.tags = tags;
    }
    if (forwardQuery != null) {
      link.forwardQuery = forwardQuery;
    }
    link.options = editedOptions(link);
    LinkValidation.requireStartBeforeExpiry(link.options.startsAt(), link.expiresAt);
  }

  private LinkOptions editedOptions(StoredLink link) {
    LinkOptions was = link.options;
    String keptHash = edit.dropPassword ? null : was.passwordHash();
    Instant keptStart = edit.dropStart ? null : was.startsAt();
    return new LinkOptions(
        was.domain(),
        edit.password == null ? keptHash : requireNonNull(passwordHash),
        edit.startsAt == null ? keptStart : edit.startsAt,
        link.forwardQuery && requireNonNullElse(edit.replaceQuery, was.replaceQuery()));
  }
}
