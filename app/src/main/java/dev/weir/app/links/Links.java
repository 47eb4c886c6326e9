package dev.weir.app.links;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.app.BackgroundThread;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseUnavailableException;
import dev.weir.app.database.Sql;
import dev.weir.app.links.clicks.ClickBuffer;
import dev.weir.app.links.clicks.ClickFlusher;
import dev.weir.app.links.clicks.ClickStats;
import dev.weir.app.links.clicks.CountryLookup;
import dev.weir.app.links.clicks.StatsQuery;
import dev.weir.app.links.clicks.StatsRange;
import dev.weir.app.links.model.Domain;
import dev.weir.app.links.model.Domains;
import dev.weir.app.links.model.Link;
import dev.weir.app.links.model.LinkAddress;
import dev.weir.app.links.model.LinkCaller;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkOutcome;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.LinkToken;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.Ownership;
import dev.weir.app.links.model.Passwords;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.SlugStatus;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.model.Visitor;
import dev.weir.app.links.redirect.FollowResult;
import dev.weir.app.links.redirect.RedirectResolver;
import dev.weir.app.links.redirect.RedirectTarget;
import dev.weir.app.links.redirect.Visit;
import dev.weir.app.links.storage.LinkSearch;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.SearchQuery;
import dev.weir.app.links.storage.SearchResults;
import dev.weir.app.links.storage.SlugTable;
import dev.weir.app.links.write.IdempotencyPurger;
import dev.weir.app.links.write.IdempotentRequest;
import dev.weir.app.links.write.IdempotentWrite;
import dev.weir.app.links.write.LinkCreation;
import dev.weir.app.links.write.LinkEdit;
import dev.weir.app.links.write.LinkUpdate;
import dev.weir.app.links.write.NewLink;
import dev.weir.app.links.write.SlugAllocator;
import dev.weir.app.links.write.WriteResult;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Every operation on links. No method blocks or throws: a future fails with {@link LinkException}
 * or {@link DatabaseUnavailableException}, and may complete on a database thread.
 */
public final class Links implements AutoCloseable {
  private final Database database;
  private final LinkSettings settings;
  private final SlugAllocator allocator;
  private final Ownership ownership;
  private final Passwords passwords;
  private final ClickBuffer clicks;
  private final RedirectResolver redirects;
  private final BackgroundThread background = new BackgroundThread("weir-clicks");
  private final ClickFlusher flusher;

  private Links(Database database, LinkSettings settings) {
    this.database = database;
    this.settings = settings;
    allocator = new SlugAllocator(settings);
    ownership = new Ownership(database.secret("link tokens"), settings);
    passwords = new Passwords(database.secret("link tokens"));
    clicks = new ClickBuffer(settings.geoIp() == null ? null : new CountryLookup(settings.geoIp()));
    redirects = new RedirectResolver(database, settings, clicks);
    flusher = new ClickFlusher(database, settings, clicks, background);
    IdempotencyPurger.start(database, settings, background);
  }

  /** Blocks while it reads the signing key and any GeoIP file. */
  public static Links start(Database database, LinkSettings settings) {
    return new Links(database, settings);
  }

  public CompletableFuture<WriteResult<LinkOutcome>> create(
      LinkCaller caller, NewLink request, @Nullable IdempotentRequest idempotency) {
    return validated(
        () -> {
          var creation = new LinkCreation(settings, allocator, ownership, caller, request);
          return creation
              .hashPassword(passwords, database)
              .thenApply(hash -> idempotentWrite(caller, idempotency, hash))
              .thenCompose(once -> database.write(sql -> once.outcome(sql, creation::run)));
        });
  }

  public CompletableFuture<WriteResult<LinkOutcome>> update(
      LinkCaller caller, String id, LinkEdit edit, @Nullable IdempotentRequest idempotency) {
    return validated(
        () -> {
          var update = new LinkUpdate(settings, allocator, caller, id, edit);
          return update
              .hashPassword(passwords, () -> provenOwner(caller, id))
              .thenApply(hash -> idempotentWrite(caller, idempotency, hash))
              .thenCompose(once -> manage(caller, id, sql -> once.outcome(sql, update::run)));
        });
  }

  private IdempotentWrite idempotentWrite(
      LinkCaller caller, @Nullable IdempotentRequest idempotency, String passwordHash) {
    return IdempotentWrite.of(
        caller, IdempotentRequest.withPasswordHash(idempotency, passwordHash), settings);
  }

  private CompletableFuture<Owner> provenOwner(LinkCaller caller, String id) {
    return database.read(
        sql -> {
          StoredLink link = LinkTable.get(sql, id);
          ownership.require(LinkToken.Scope.MANAGE, caller, link);
          return link.owner;
        });
  }

  /** Deleting a deleted link changes nothing, and succeeds. */
  public CompletableFuture<WriteResult<Link>> delete(
      LinkCaller caller, String id, @Nullable IdempotentRequest idempotency) {
    return validated(
        () -> {
          IdempotentWrite idempotentWrite = IdempotentWrite.of(caller, idempotency, settings);
          return manage(caller, id, sql -> idempotentWrite.link(sql, same -> delete(same, id)));
        });
  }

  private Link delete(Sql sql, String id) {
    StoredLink link = LinkTable.lock(sql, id);
    if (!link.deleted) {
      link.deleted = true;
      link.usedAt = settings.now();
      LinkTable.save(sql, link);
    }
    return LinkTable.view(sql, link, settings);
  }

  public CompletableFuture<WriteResult<LinkToken>> token(
      LinkCaller caller, String id, @Nullable IdempotentRequest idempotency) {
    if (idempotency == null) {
      return asOwner(id, (sql, link) -> new WriteResult<>(ownership.issue(caller, link), false));
    }
    return database.write(
        sql -> {
          StoredLink link = LinkTable.get(sql, id);
          LinkToken fresh = ownership.issue(caller, link);
          WriteResult<LinkToken> answer =
              IdempotentWrite.token(sql, caller, idempotency, fresh, settings);
          if (needsTouch(link)) {
            LinkTable.touch(sql, link.seq, settings.now());
          }
          return answer;
        });
  }

  public CompletableFuture<Link> get(LinkCaller caller, String id) {
    return asOwner(
        id,
        (sql, link) -> {
          ownership.require(LinkToken.Scope.MANAGE, caller, link);
          return LinkTable.view(sql, link, settings);
        });
  }

  /**
   * Includes every click that this node has seen.
   *
   * @param from a date or a time; by default the link's first day, at most a year ago
   * @param to a date, which is included, or a time; by default today
   * @param zone where days are cut; by default UTC
   */
  public CompletableFuture<ClickStats> stats(
      LinkCaller caller,
      String id,
      @Nullable String from,
      @Nullable String to,
      @Nullable String zone) {
    OwnerRead<ClickStats> read =
        (sql, link) -> {
          ownership.require(LinkToken.Scope.STATS, caller, link);
          return StatsQuery.of(
              sql, link, StatsRange.parse(from, to, zone, link.createdAt, settings.now()));
        };
    return flusher.flushSoon().thenCompose(flushed -> asOwner(id, read));
  }

  /**
   * An API key lists its account's links, and a hint narrows those. A hint alone lists soft-owned
   * ones.
   */
  public CompletableFuture<SearchResults> list(LinkCaller caller, SearchQuery query) {
    return database.read(
        sql -> new LinkSearch(query, caller.baseUrl(), settings).of(Owner.of(caller)).run(sql));
  }

  /** As {@link #stats}, added up over the links that {@link #list} finds. A null tag means all. */
  public CompletableFuture<ClickStats> totalStats(
      LinkCaller caller,
      @Nullable String tag,
      @Nullable String from,
      @Nullable String to,
      @Nullable String zone) {
    Database.Work<ClickStats> read =
        sql ->
            StatsQuery.sum(
                sql,
                new LinkSearch(
                        new SearchQuery(null, tag, null, null, 1), caller.baseUrl(), settings)
                    .of(Owner.of(caller))
                    .selection(),
                oldest -> StatsRange.parse(from, to, zone, oldest, settings.now()));
    return flusher.flushSoon().thenCompose(flushed -> database.read(read));
  }

  /** {@code host} names the domain; null stands for the first. */
  public CompletableFuture<SlugStatus> slug(LinkCaller caller, String slug, @Nullable String host) {
    return database.read(
        sql -> {
          Domain domain = settings.domains().named(host, caller);
          boolean held =
              Slug.isPossible(slug) && SlugTable.isHeld(sql, Slug.stored(slug).on(domain));
          Slug parsed = held ? Slug.stored(slug) : Slug.parse(slug);
          return allocator.status(sql, parsed.on(domain), caller.account() != null);
        });
  }

  public CompletableFuture<LinkAddress> address(String id) {
    return database.read(
        sql -> {
          StoredLink link = LinkTable.get(sql, id);
          return new LinkAddress(link.id, link.slug, link.options.domain());
        });
  }

  /**
   * Follows a link from memory alone, and counts the visit. Null means that the database is needed:
   * call {@link #follow}.
   */
  public @Nullable RedirectTarget followCached(Domain domain, String name, Visitor visitor) {
    return redirects.followCached(domain, name, visitor);
  }

  /** Follows a slug or an id, and counts the visit. */
  public CompletableFuture<FollowResult> follow(Visit visit) {
    return redirects.follow(visit);
  }

  /** Whether a visitor's password is right. The caller must limit guesses. */
  public CompletableFuture<Boolean> opens(String password, FollowResult.PasswordRequired lock) {
    return passwords.matches(password, lock.hash());
  }

  public Domains domains() {
    return settings.domains();
  }

  /** A warning for each domain that has slugs which this server's public URLs do not reach. */
  public CompletableFuture<List<String>> domainWarnings() {
    return database.read(sql -> DomainCheck.warnings(sql, settings.domains()));
  }

  public Workspaces workspaces() {
    return new Workspaces(database, settings);
  }

  public Duration dormancy() {
    return settings.dormancy();
  }

  /** Whether a {@link Visitor} needs its address. */
  public boolean locatesVisitors() {
    return settings.geoIp() != null;
  }

  /** The address is what short URLs start with. It is asked for only once requests arrive. */
  public LinkAdmin operator(Supplier<URI> address) {
    return new LinkAdmin(database, address, settings);
  }

  /** Writes the clicks that are still buffered, so close this before the database. */
  @Override
  public void close() {
    passwords.close();
    flusher.close();
    background.close();
  }

  /**
   * Checks ownership first, so that a guessed idempotency key cannot replay a response to a
   * stranger.
   */
  private <T> CompletableFuture<T> manage(LinkCaller caller, String id, Database.Work<T> work) {
    return database.write(
        sql -> {
          ownership.require(LinkToken.Scope.MANAGE, caller, LinkTable.get(sql, id));
          T result = work.run(sql);
          // Again under the link's lock, since it may have passed to a workspace meanwhile.
          ownership.require(LinkToken.Scope.MANAGE, caller, LinkTable.get(sql, id));
          return result;
        });
  }

  private interface OwnerRead<T> {
    /** Throws unless the caller is the owner. */
    T read(Sql sql, StoredLink link);
  }

  /**
   * A read by the owner, which counts as a use of the link. It succeeds even if that use cannot be
   * written.
   */
  private <T> CompletableFuture<T> asOwner(String id, OwnerRead<T> read) {
    return database
        .read(
            sql -> {
              StoredLink link = LinkTable.get(sql, id);
              T result = read.read(sql, link);
              return needsTouch(link)
                  ? database
                      .write(writer -> LinkTable.touch(writer, link.seq, settings.now()))
                      .handle((rows, failure) -> result)
                  : completedFuture(result);
            })
        .thenCompose(answer -> answer);
  }

  private boolean needsTouch(StoredLink link) {
    return !link.deleted && link.isStale(settings.now(), settings);
  }

  /**
   * Turns a validation failure into a failed future. Requests are validated before they are queued,
   * to keep that work off the writer thread.
   */
  private static <T> CompletableFuture<T> validated(Supplier<CompletableFuture<T>> operation) {
    try {
      return operation.get();
    } catch (LinkException invalid) {
      return CompletableFuture.failedFuture(invalid);
    }
  }
}
