package dev.weir.app.links.archive;

import static java.util.Objects.requireNonNullElse;

import dev.weir.app.database.Sql;
import dev.weir.app.links.archive.LinkArchive.Result;
import dev.weir.app.links.archive.LinkArchive.Status;
import dev.weir.app.links.clicks.ClickTable;
import dev.weir.app.links.model.DestinationUrl;
import dev.weir.app.links.model.Domain;
import dev.weir.app.links.model.Domains;
import dev.weir.app.links.model.Expiry;
import dev.weir.app.links.model.Hashes;
import dev.weir.app.links.model.Link;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkIds;
import dev.weir.app.links.model.LinkOptions;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.links.model.LinkValidation;
import dev.weir.app.links.model.Owner;
import dev.weir.app.links.model.PasswordHash;
import dev.weir.app.links.model.PortableLink;
import dev.weir.app.links.model.Slug;
import dev.weir.app.links.model.StoredLink;
import dev.weir.app.links.model.Visitor;
import dev.weir.app.links.model.Workspace;
import dev.weir.app.links.storage.LinkTable;
import dev.weir.app.links.storage.SlugRow;
import dev.weir.app.links.storage.SlugTable;
import dev.weir.app.links.storage.WorkspaceTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One imported link: fully validated in the constructor, so that storing it cannot fail halfway.
 */
final class ImportedLink {
  private static final Result ALREADY_THERE = new Result(Status.ALREADY_THERE, null);

  private final Domain domain;

  /**
   * Whether it joins the first domain, of which links may be stored under a host not known here.
   */
  private final boolean joinsUnknownHost;

  private final @Nullable String password;
  private final StoredLink link;
  private final List<SlugRow> slugRows = new ArrayList<>();
  private final PortableLink.@Nullable Details details;
  private final @Nullable Workspace workspace;

  ImportedLink(PortableLink from, @Nullable String account, byte[] idKey, LinkSettings settings) {
    details = from.details();
    Instant now = settings.now();
    // A link with an id is being restored, and may be older than a check.
    DestinationUrl destination =
        from.id() == null
            ? DestinationUrl.parse(from.destination())
            : DestinationUrl.parseLeniently(from.destination());
    PortableLink.Options options = from.options();
    String host = requireNonNullElse(options.domain(), "");
    domain = settings.domains().ofStored(host.isEmpty() ? "" : Domains.parseHost(host));
    joinsUnknownHost = from.id() == null && options.domain() == null && domain.host().isEmpty();
    password = options.password() == null ? null : LinkValidation.password(options.password());
    Slug slug = from.slug() == null ? null : Slug.parseImported(from.slug()).on(domain);
    Owner owner =
        details == null
            ? new Owner(account, null)
            : new Owner(
                details.account() == null && details.imported() ? account : details.account(),
                details.hintHash());
    Instant createdAt = from.createdAt() == null ? now : time("created_at", from.createdAt());
    link = new StoredLink(id(from, destination, account, idKey), owner, destination, createdAt);
    link.slug = slug == null ? null : slug.spelling();
    link.title = LinkValidation.title(from.title());
    link.tags = LinkValidation.tags(from.tags());
    link.expiresAt = from.expiresAt() == null ? Expiry.NEVER : time("expires_at", from.expiresAt());
    link.maxClicks = LinkValidation.maxClicks(from.maxClicks());
    link.forwardQuery = from.forwardQuery();
    link.options = options(options);
    link.clicks = count("clicks", from.clicks());
    if (details == null) {
      link.imported = true;
      link.usedAt = now;
      link.spent = link.maxClicks == null ? 0 : link.clicks;
      link.askedSlug = slug == null ? null : slug.folded();
    } else {
      restore(details);
    }
    workspace = details == null ? null : workspace(details);
    if (workspace != null) {
      link.owner = workspace.owner();
    }
    // The slug is the link's own field; the details only add its history.
    slugRows.removeIf(name -> name.releasedAt() == null && !name.slug().equals(slug));
    if (slug != null && slugRows.stream().allMatch(name -> name.releasedAt() != null)) {
      slugRows.removeIf(name -> name.slug().equals(slug));
      slugRows.add(new SlugRow(slug, 0, createdAt, null, link));
    }
  }

  private LinkOptions options(PortableLink.Options from) {
    if (from.passwordHash() != null && !PasswordHash.isWellFormed(from.passwordHash())) {
      throw LinkException.invalid("password_hash", "is not as Weir exported it; export again.");
    }
    Instant startsAt = from.startsAt() == null ? null : time("starts_at", from.startsAt());
    return new LinkOptions(
        domain.storedName(),
        from.passwordHash(),
        startsAt,
        from.replaceQuery() && link.forwardQuery);
  }

  /** Hashes a password that came as plain text. It is slow, so do it before the transaction. */
  void hashPassword() {
    if (password != null) {
      link.options =
          link.options.withPasswordHash(PasswordHash.of(password, PasswordHash.randomSalt()));
    }
  }

  /** A link with neither id nor slug gets the same id each time, and so is added only once. */
  private static String id(
      PortableLink from, DestinationUrl to, @Nullable String account, byte[] idKey) {
    if (from.id() != null) {
      if (!LinkIds.isPossible(from.id())) {
        throw LinkException.invalid("id", "is not one of Weir's permanent codes.");
      }
      return from.id();
    }
    return from.slug() != null
        ? LinkIds.random()
        : LinkIds.from(
            Hashes.signed(
                idKey, Hashes.of(account, to.text(), from.title(), "" + from.createdAt())));
  }

  private static @Nullable Workspace workspace(PortableLink.Details details) {
    PortableLink.OwningWorkspace known = details.workspace();
    if (known == null) {
      return null;
    }
    if (!LinkIds.isPossible(text(known.id()))
        || (known.keyId() == null) != (details.account() == null)) {
      throw damaged();
    }
    return new Workspace(
        known.id(),
        Workspace.validName(text(known.name())),
        text(known.tokenHash()),
        known.keyId() == null ? null : text(known.keyId()),
        details.account(),
        time(known.createdAt()));
  }

  private void restore(PortableLink.Details known) {
    if (Stream.of(known.slugs(), known.moves(), known.visits())
        .anyMatch(ImportedLink::isOrHasNull)) {
      throw damaged();
    }
    link.secretHash = known.secretHash();
    link.soft = known.softOwnership();
    link.imported = known.imported();
    link.pinned = known.pinned();
    link.disabled = known.disabled();
    link.deleted = known.deleted();
    link.usedAt = time(known.usedAt());
    link.spent = count("details", known.spentClicks());
    link.ttlSeconds = known.ttlSeconds();
    link.askedSlug = known.askedSlug();
    link.suffixedFor = known.suffixedFor();
    link.lostSlug = known.lostSlug();
    link.lostAt = known.lostAt() == null ? null : time(known.lostAt());
    Stream.of(
            known.account(),
            known.hintHash(),
            known.secretHash(),
            known.askedSlug(),
            known.suffixedFor(),
            known.lostSlug())
        .filter(Objects::nonNull)
        .forEach(ImportedLink::text);
    for (PortableLink.Move move : known.moves()) {
      link.firstDestination =
          requireNonNullElse(
              link.firstDestination, DestinationUrl.parseLeniently(text(move.destination())));
    }
    for (PortableLink.Name name : known.slugs()) {
      if (isOrHasNull(name.changedHands())) {
        throw damaged();
      }
      Instant releasedAt = name.releasedAt() == null ? null : time(name.releasedAt());
      Slug slug = Slug.parseImported(text(name.slug())).on(domain);
      slugRows.add(new SlugRow(slug, 0, time(name.heldSince()), releasedAt, link));
    }
    for (PortableLink.Visits visits : known.visits()) {
      Stream.of(visits.browser(), visits.system(), visits.country(), visits.referrer())
          .forEach(ImportedLink::text);
      count("details", visits.count());
      if (Stream.of(Visitor.Kind.values())
          .map(Visitor.Kind::code)
          .noneMatch(text(visits.kind())::equals)) {
        throw damaged();
      }
    }
  }

  Result store(Sql sql) {
    link.savedOptions = LinkOptions.NONE; // The transaction may be run again.
    link.indexedWords = "";
    StoredLink sameId = LinkTable.exists(sql, link.id) ? LinkTable.find(sql, link.id) : null;
    if (sameId != null || SlugTable.isHeldOnAnyDomain(sql, link.id)) {
      return sameId != null
              && (sameId.createdAt.equals(link.createdAt) || hasSameDestination(sameId))
          ? ALREADY_THERE
          : conflict("the id " + link.id + " belongs to another link");
    }
    for (SlugRow name : slugRows) {
      Result conflictFor = name.releasedAt() == null ? conflictFor(sql, name.slug()) : null;
      if (conflictFor != null) {
        return conflictFor;
      }
    }
    if (workspace != null) {
      WorkspaceTable.insert(sql, workspace); // One that is here already keeps its present token.
    }
    LinkTable.insert(sql, link);
    for (SlugRow name : slugRows) {
      // A former slug that is taken here is skipped, not reported as a conflict.
      if (name.releasedAt() == null || conflictFor(sql, name.slug()) == null) {
        storeSlug(sql, name);
      }
    }
    if (details != null) {
      for (PortableLink.Move move : details.moves()) {
        LinkTable.recordMove(
            sql, link, new Link.Move(move.destination(), Instant.ofEpochMilli(move.until())));
      }
      details.visits().forEach(visits -> ClickTable.restore(sql, link, visits));
    }
    return new Result(Status.ADDED, null);
  }

  /** Null if the slug is free, or differs only by case from other imported slugs. */
  private @Nullable Result conflictFor(Sql sql, Slug slug) {
    if (SlugTable.isReserved(sql, slug)) {
      return conflict("/" + slug.spelling() + " is one of Weir's own paths or a link's id");
    }
    if (!SlugTable.isHeld(sql, slug)) {
      return joinsUnknownHost ? conflictOnAnyDomain(sql, slug) : null;
    }
    for (SlugRow holder : SlugTable.variants(sql, slug)) {
      // A link made here is reached by its slug in any letter case, so a case variant would take
      // visits from it.
      boolean caseVariant =
          link.imported
              && holder.link().imported
              && !holder.slug().spelling().equals(slug.spelling())
              && holder.slug().domain().storedName().equals(domain.storedName());
      if (!caseVariant) {
        return hasSameDestination(holder.link())
            ? ALREADY_THERE
            : conflict(
                "/" + holder.slug().spelling() + " is held by a link to another destination");
      }
    }
    return null;
  }

  /** If the holder's domain is the first, the new link would take its visits for good. */
  private static @Nullable Result conflictOnAnyDomain(Sql sql, Slug slug) {
    Slug held = SlugTable.heldOnAnyDomain(sql, slug.folded());
    if (held == null) {
      return null;
    }
    return conflict(
        "/%s is held on %s, which may be the first domain; give the server's --public-url"
            .formatted(held.spelling(), held.domain().host()));
  }

  private void storeSlug(Sql sql, SlugRow name) {
    Slug slug = name.slug();
    long caseVariant = SlugTable.countVariants(sql, slug);
    SlugTable.insert(
        sql, new SlugRow(slug, caseVariant, name.heldSince(), name.releasedAt(), link));
    if (details != null) {
      details.slugs().stream()
          .filter(known -> known.slug().equals(slug.spelling()))
          .flatMap(known -> known.changedHands().stream())
          .forEach(at -> SlugTable.recordHandover(sql, slug, Instant.ofEpochMilli(at)));
    }
  }

  /** Whether a stored link has this one's destination, or was first created with it. */
  private boolean hasSameDestination(StoredLink stored) {
    DestinationUrl first = requireNonNullElse(stored.firstDestination, stored.destination);
    String normal = link.destination.normal();
    return normal.equals(stored.destination.normal()) || normal.equals(first.normal());
  }

  private static Result conflict(String reason) {
    return new Result(Status.CONFLICT, reason);
  }

  private static Instant time(long millis) {
    return time("details", Instant.ofEpochMilli(millis));
  }

  private static Instant time(String field, Instant time) {
    if (time.isBefore(Instant.EPOCH) || time.isAfter(Expiry.MAX_TIME)) {
      throw LinkException.invalid(field, "holds a time outside the years 1970 to 9999.");
    }
    return time.truncatedTo(ChronoUnit.MILLIS);
  }

  private static long count(String field, long count) {
    if (count < 0 || count > 1L << 53) {
      throw LinkException.invalid(field, "holds a count that is negative or beyond belief.");
    }
    return count;
  }

  // Details come from a file, so even fields that are not nullable may be null.
  private static String text(@Nullable String text) {
    if (text == null) {
      throw damaged();
    }
    LinkValidation.requireText("details", text);
    return text;
  }

  private static boolean isOrHasNull(@Nullable List<?> list) {
    return list == null || list.stream().anyMatch(Objects::isNull);
  }

  private static LinkException damaged() {
    return LinkException.invalid("details", "are not as Weir exported them; export again.");
  }
}
