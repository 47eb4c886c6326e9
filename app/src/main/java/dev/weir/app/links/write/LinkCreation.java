package dev.weir.app.links.write;

import dev.weir.app.database.Database;
import dev.weir.app.database.Sql;
import dev.weir.app.links.model.DestinationUrl;
import dev.weir.app.links.model.Domain;
import dev.weir.app.links.model.Domains;
import dev.weir.app.links.model.Expiry;
import dev.weir.app.links.model.Link;
import dev.weir.app.links.model.LinkCaller;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkIds;
import dev.weir.app.links.model.LinkOptions;
import dev.weir.app.links.model.LinkOutcome;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.LinkToken;
import dev.weir.app.links.model.LinkValidation;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.Ownership;
import dev.weir.app.links.model.Passwords;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.SlugTable;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request to create a link. The constructor validates it, {@link #hashPassword} does the slow
 * part, and {@link #run} carries it out in one transaction.
 */
public final class LinkCreation {
  private final LinkSettings settings;
  private final SlugAllocator allocator;
  private final Ownership ownership;
  private final LinkCaller caller;
  private final NewLink request;
  private final Owner owner;
  private final DestinationUrl destination;
  private final SlugAllocator.@Nullable SlugRequest slugRequest;
  private final Expiry expiry;
  private final @Nullable Long maxClicks;
  private final @Nullable String title;
  private final List<String> tags;
  private final boolean soft;
  private final Domain domain;
  private final @Nullable Boolean forwardQuery;

  /** Null in a workspace, whose token is the only proof, so that rotating it locks everyone out. */
  private final @Nullable String chosenSecret;

  /** Gains the password's hash before the transaction starts. */
  private LinkOptions options;

  /** The password's hash under the salt of an inherited link that this request may repeat. */
  private @Nullable String inheritedHash;

  public LinkCreation(
      LinkSettings settings,
      SlugAllocator allocator,
      Ownership ownership,
      LinkCaller caller,
      NewLink request) {
    this.settings = settings;
    this.allocator = allocator;
    this.ownership = ownership;
    this.caller = caller;
    this.request = request;
    Domains domains = settings.domains().orAt(caller.baseUrl());
    destination = domains.requireElsewhere(DestinationUrl.parse(request.destination));
    domain = settings.domains().named(request.domain, caller);
    forwardQuery = LinkValidation.forwardQuery(request.forwardQuery, request.replaceQuery);
    LinkValidation.requireStartBeforeExpiry(request.startsAt, Expiry.NEVER);
    options = new LinkOptions(domain.storedName(), null, request.startsAt, request.replaceQuery);
    owner = Owner.of(caller);
    expiry = new Expiry(request.ttlSeconds, request.expiresAt);
    maxClicks = LinkValidation.maxClicks(request.maxClicks);
    title = LinkValidation.title(request.title);
    tags = LinkValidation.tags(request.tags);
    chosenSecret = chosenSecret(caller, request);
    soft = request.softOwnership && caller.workspace() == null;
    if (soft && !(settings.trustHints() && caller.hint() != null)) {
      LinkValidation.requireSoftHint(caller.hint());
    }
    boolean hasApiKey = caller.account() != null;
    slugRequest =
        request.slug == null
            ? null
            : new SlugAllocator.SlugRequest(
                Slug.parse(request.slug).on(domain),
                request.suffix,
                request.force,
                hasApiKey,
                this::owns);
  }

  /** Completes with the hash, or with an empty string if the request has no password. */
  public CompletableFuture<String> hashPassword(Passwords passwords, Database database) {
    String password = request.password;
    if (password == null) {
      return CompletableFuture.completedFuture("");
    }
    return passwords
        .hash(password, owner, caller.address())
        .thenCompose(
            hash -> {
              options = options.withPasswordHash(hash);
              return hashAsInherited(password, passwords, database).thenApply(done -> hash);
            });
  }

  private CompletableFuture<Void> hashAsInherited(
      String password, Passwords passwords, Database database) {
    CompletableFuture<Void> nothing = CompletableFuture.completedFuture(null);
    if (!mayReuse()) {
      return nothing;
    }
    return database
        .read(this::oldestInheritedHash)
        .thenCompose(
            found ->
                found.isEmpty()
                    ? nothing
                    : passwords
                        .hashLike(password, found.get())
                        .thenAccept(hash -> inheritedHash = hash));
  }

  /** Only the oldest is tried, since each would cost a slow hash. */
  private Optional<String> oldestInheritedHash(Sql sql) {
    LinkOptions any = options.withPasswordHash(LinkOptions.INHERITED_PASSWORD);
    try {
      return domain.storedNames().stream()
          .map(name -> oldestId(sql, any.withDomain(name), true, settings.now()))
          .filter(Objects::nonNull)
          .findFirst()
          .map(id -> LinkTable.get(sql, id).options.passwordHash());
    } catch (LinkException expired) {
      return Optional.empty(); // The write refuses the request, unless it has an answer to replay.
    }
  }

  /** A request with max_clicks always gets a new link, never an existing unlimited one. */
  private boolean mayReuse() {
    return request.reuse && owner.exists() && maxClicks == null;
  }

  private static @Nullable String chosenSecret(LinkCaller caller, NewLink request) {
    if (request.manageSecret == null) {
      return null;
    }
    if (caller.workspace() != null) {
      throw LinkException.invalid(
          "manage_secret", "has no use in a workspace, which owns the link; leave it out.");
    }
    return LinkValidation.secret(request.manageSecret);
  }

  /** Null in a workspace, which owns its links without one. */
  private @Nullable String secretFor(String id) {
    return chosenSecret == null && caller.workspace() == null
        ? Ownership.newSecret(id)
        : chosenSecret;
  }

  public LinkOutcome run(Sql sql) {
    if (request.password != null) {
      Objects.requireNonNull(options.passwordHash(), "The password was not hashed");
    }
    LinkOutcome outcome = decide(sql);
    sql.afterCommit(() -> settings.listener().outcome(outcome.kind()));
    return outcome;
  }

  private LinkOutcome decide(Sql sql) {
    boolean reuse = mayReuse();
    if (reuse) {
      sql.lock(owner.matchKey(destination));
    }
    if (slugRequest != null) {
      SlugTable.lock(sql, slugRequest.slug());
    }
    Instant now = settings.now();
    Instant expiresAt = expiry.from(now);
    LinkValidation.requireStartBeforeExpiry(options.startsAt(), expiresAt);
    StoredLink existing = reuse ? findReusable(sql, now) : null;
    if (existing != null) {
      return reuseExisting(sql, existing, now);
    }
    SlugAllocator.Grant grant =
        slugRequest == null ? null : allocator.allocate(sql, slugRequest, now);
    if (slugRequest != null && grant == null) {
      return LinkOutcomes.taken(allocator.conflict(sql, slugRequest, owner, this::canMove, now));
    }
    StoredLink link = draft(newId(sql), now, expiresAt);
    String secret = secretFor(link.id);
    link.secretHash = secret == null ? null : Ownership.hashOf(secret, link.id);
    if (grant != null) {
      grant.applyTo(link);
    }
    LinkTable.insert(sql, link);
    if (grant != null) {
      allocator.assign(sql, grant, link, now);
    }
    var method = grant == null ? SlugAllocator.Grant.Method.FREE : grant.method();
    return LinkOutcomes.created(method, LinkTable.view(sql, link, settings), secret);
  }

  private StoredLink draft(String id, Instant now, Instant expiresAt) {
    var link = new StoredLink(id, owner, destination, now);
    link.soft = soft;
    link.askedSlug = askedSlug();
    link.expiresAt = expiresAt;
    link.ttlSeconds = expiry.ttlSeconds();
    link.maxClicks = maxClicks;
    link.title = title;
    link.tags = tags;
    link.forwardQuery = Boolean.TRUE.equals(forwardQuery);
    link.options = options;
    return link;
  }

  /** An id that is not a slug. A clash with another id fails the unique constraint instead. */
  private static String newId(Sql sql) {
    String id;
    do {
      id = LinkIds.random();
    } while (SlugTable.isHeldOnAnyDomain(sql, id));
    return id;
  }

  /** Finds and locks the existing link that this request repeats, if there is one. */
  private @Nullable StoredLink findReusable(Sql sql, Instant now) {
    StoredLink link = findReusable(sql, options, now);
    return link == null && inheritedHash != null
        ? findReusable(sql, options.withPasswordHash(inheritedHash), now)
        : link;
  }

  private @Nullable StoredLink findReusable(Sql sql, LinkOptions asked, Instant now) {
    for (String storedName : domain.storedNames()) {
      LinkOptions wanted = asked.withDomain(storedName);
      StoredLink link = lockOldest(sql, wanted, true, now);
      if (link != null && isHiddenFromCaller(link, now) && hasMoved(link)) {
        link = lockOldest(sql, wanted, false, now); // Its new destination must not be shown.
      }
      // The index does not tell one inherited password from another.
      if (link != null && Objects.equals(link.options.passwordHash(), wanted.passwordHash())) {
        return link;
      }
    }
    return null;
  }

  /** {@code orMoved} adds the links that were made with this destination, and have another now. */
  private @Nullable String oldestId(Sql sql, LinkOptions wanted, boolean orMoved, Instant now) {
    String current = wanted.narrow(owner.matchKey(destination), owner);
    String original = wanted.narrow(owner.originKey(destination, askedSlug()), owner);
    return LinkTable.oldestReusableId(sql, current, orMoved ? original : null, expiry, now);
  }

  private @Nullable StoredLink lockOldest(
      Sql sql, LinkOptions wanted, boolean orMoved, Instant now) {
    Supplier<@Nullable String> oldest = () -> oldestId(sql, wanted, orMoved, now);
    String id = oldest.get();
    while (id != null) { // It may be edited or deleted until it is locked.
      StoredLink link = LinkTable.lock(sql, id);
      id = oldest.get();
      if (link.id.equals(id)) {
        return link;
      }
    }
    return null;
  }

  private LinkOutcome reuseExisting(Sql sql, StoredLink link, Instant now) {
    boolean lacksSlug = slugRequest != null && !link.holds(slugRequest.slug());
    if (slugRequest != null && lacksSlug && slugRequest.force()) {
      var onlyIfDormant =
          new SlugAllocator.SlugRequest(
              slugRequest.slug(), false, true, slugRequest.hasApiKey(), any -> false);
      SlugAllocator.Grant grant = allocator.allocate(sql, onlyIfDormant, now);
      if (grant != null && grant.method() == SlugAllocator.Grant.Method.RECLAIMED) {
        link.usedAt = now;
        allocator.rename(sql, link, grant, now);
        return LinkOutcomes.updated(grant.method(), view(sql, link, now));
      }
    }
    if (link.isStale(now, settings)) {
      LinkTable.touch(sql, link.seq, now);
    }
    boolean slugTaken =
        slugRequest != null && lacksSlug && allocator.isTaken(sql, slugRequest.slug());
    return LinkOutcomes.existing(view(sql, link, now), slugTaken, ignoredFields(link, lacksSlug));
  }

  private Link view(Sql sql, StoredLink link, Instant now) {
    return isHiddenFromCaller(link, now)
        ? link.view(settings, List.of())
        : LinkTable.view(sql, link, settings);
  }

  /** A hint is enough to reuse a link, but may not be proof of ownership. */
  private boolean isHiddenFromCaller(StoredLink link, Instant now) {
    return link.options.hidesDestination(now) && !canMove(link);
  }

  private boolean hasMoved(StoredLink link) {
    return !destination.normal().equals(link.destination.normal());
  }

  private List<String> ignoredFields(StoredLink link, boolean lacksSlug) {
    boolean gotSuffix = request.suffix && Objects.equals(link.suffixedFor, askedSlug());
    Map<String, Boolean> differs = new LinkedHashMap<>();
    differs.put("destination_url", hasMoved(link));
    differs.put("slug", lacksSlug && !gotSuffix);
    differs.put("title", title != null && !title.equals(link.title));
    differs.put("tags", request.tags != null && !Set.copyOf(tags).equals(Set.copyOf(link.tags)));
    differs.put("forward_query", forwardQuery != null && forwardQuery != link.forwardQuery);
    differs.put("soft_ownership", soft && !link.isSoft(settings));
    differs.put("manage_secret", chosenSecret != null && !Ownership.isSecretOf(link, chosenSecret));
    return differs.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }

  private @Nullable String askedSlug() {
    return slugRequest == null ? null : slugRequest.slug().folded();
  }

  private boolean owns(StoredLink link) {
    return owner.owns(link)
        || Ownership.isSecretOf(link, request.manageSecret)
        || Ownership.isSecretOf(link, caller.secret());
  }

  /**
   * An API key may manage the links of all its owner hints, but is offered only this hint's links
   * to move.
   */
  private boolean canMove(StoredLink link) {
    return Ownership.isSecretOf(link, request.manageSecret)
        || (owns(link) && ownership.allows(LinkToken.Scope.MANAGE, caller, link));
  }
}
