package dev.weir.app.cli;

import static dev.weir.app.database.Database.await;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNullElse;

import dev.weir.app.BadInput;
import dev.weir.app.audit.AuditTrail;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseOptions;
import dev.weir.app.identity.ApiKey;
import dev.weir.app.identity.ApiKeyJson;
import dev.weir.app.identity.ApiKeys;
import dev.weir.app.identity.KeyTerms;
import dev.weir.app.server.Json;
import dev.weir.http.internal.config.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** {@code weir keys}. */
@Command(name = "keys", description = "Make, list, change, rotate and revoke API keys.")
final class KeysCommand {
  private static final String ID_HELP = "The key's id, or the whole key.";
  private static final String EXPIRES_HELP =
      "When it stops working: 90d, 2030-01-31, 2030-01-31T12:00:00Z or never.";
  private static final String SCOPE_HELP = "A scope that it has. Repeat it, or use commas.";

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  private CommandSpec spec;

  static final class GraceConverter implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        return Durations.parse(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }

  @Command(
      name = "create",
      description = "Make a key and print it. It cannot be shown again.",
      defaultValueProvider = EnvironmentDefaults.class)
  void create(
      @Option(
              names = "--plan",
              paramLabel = "PLAN",
              description = "Default: its tenant's, or else the policy's first.")
          @Nullable String plan,
      @Option(
              names = "--tenant",
              paramLabel = "TENANT",
              description = "Keys of one tenant share their links, and limits that are per tenant.")
          @Nullable String tenant,
      @Option(names = "--name", paramLabel = "NAME", description = "A label for the list.")
          @Nullable String name,
      @Option(names = "--scope", paramLabel = "SCOPE", split = ",", description = SCOPE_HELP)
          @Nullable List<String> scopes,
      @Option(names = "--expires", paramLabel = "WHEN", description = EXPIRES_HELP)
          @Nullable String expires,
      @Mixin PlanCheck plans,
      @Mixin DatabaseOptions storage) {
    plans.check(plan, err());
    KeyTerms terms = edit(scopes, expires).apply(KeyTerms.DEFAULT.withPlan(plan));
    boolean isNew = !storage.exists();
    try (Database database = storage.open()) {
      ApiKeys.Issued issued =
          await(keys(database).create(tenant, name, terms, AuditTrail.commandUser(database)));
      out().println(issued.text());
      err().printf("Made key %s in %s. It is not shown again.%n", issued.key().id(), database);
      if (isNew) {
        err()
            .println(
                "That database is new. A server with another --data or --database will not know this key.");
      }
    }
  }

  @Command(
      name = "list",
      description = "List the keys, oldest first.",
      defaultValueProvider = EnvironmentDefaults.class)
  void list(
      @Option(names = "--json", description = "Print JSON.") boolean json,
      @Option(names = "--tenant", paramLabel = "TENANT", description = "Only this tenant's keys.")
          @Nullable String tenant,
      @Mixin DatabaseOptions storage) {
    try (Database database = storage.openExisting()) {
      List<ApiKeyJson> keys =
          await(tenant == null ? keys(database).list() : keys(database).ofTenant(tenant)).stream()
              .map(key -> ApiKeyJson.of(key, SECONDS))
              .toList();
      if (json) {
        out().println(Json.MAPPER.valueToTree(keys).toPrettyString());
      } else {
        TextTable.print(
            out(),
            List.of(
                "ID",
                "STATUS",
                "PLAN",
                "TENANT",
                "CREATED",
                "EXPIRES",
                "LAST USED",
                "SCOPES",
                "NAME"),
            keys.stream().map(KeysCommand::row).toList());
      }
    }
  }

  @Command(
      name = "set-plan",
      description = "Move a key to another plan. It keeps what it has used.",
      defaultValueProvider = EnvironmentDefaults.class)
  void setPlan(
      @Parameters(paramLabel = "ID", description = ID_HELP) String id,
      @Parameters(paramLabel = "PLAN", description = "A plan of the policy.") String plan,
      @Mixin PlanCheck plans,
      @Mixin DatabaseOptions storage) {
    plans.check(plan, err());
    ApiKey key = update(id, terms -> terms.withPlan(plan), storage);
    report(key, "is on the plan " + key.plan());
  }

  @Command(
      name = "unset-plan",
      description = "Make a key follow its tenant's plan, or else the policy's first.",
      defaultValueProvider = EnvironmentDefaults.class)
  void unsetPlan(
      @Parameters(paramLabel = "ID", description = ID_HELP) String id,
      @Mixin DatabaseOptions storage) {
    ApiKey key = update(id, terms -> terms.withPlan(null), storage);
    report(
        key,
        key.tenantPlan() == null
            ? "is on the default plan"
            : "is on its tenant's plan, " + key.tenantPlan());
  }

  @Command(
      name = "set-scopes",
      description = "Replace a key's scopes.",
      defaultValueProvider = EnvironmentDefaults.class)
  void setScopes(
      @Parameters(paramLabel = "ID", description = ID_HELP) String id,
      @Parameters(
              paramLabel = "SCOPE",
              arity = "0..*",
              split = ",",
              description = "None removes them all.")
          @Nullable List<String> scopes,
      @Mixin DatabaseOptions storage) {
    ApiKey key = update(id, edit(requireNonNullElse(scopes, List.of()), null), storage);
    report(
        key,
        key.scopes().isEmpty()
            ? "has no scopes"
            : "has the scopes " + String.join(", ", key.scopes()));
  }

  @Command(
      name = "set-expiry",
      description = "Change when a key expires. This also renews one that has.",
      defaultValueProvider = EnvironmentDefaults.class)
  void setExpiry(
      @Parameters(paramLabel = "ID", description = ID_HELP) String id,
      @Parameters(paramLabel = "WHEN", description = EXPIRES_HELP) String expires,
      @Mixin DatabaseOptions storage) {
    ApiKey key = update(id, edit(null, expires), storage);
    report(
        key,
        key.expiresAt() == null
            ? "never expires"
            : "expires at " + key.expiresAt().truncatedTo(SECONDS));
  }

  @Command(
      name = "rotate",
      description = "Print a new secret for a key. Its plan, usage and links carry on.",
      defaultValueProvider = EnvironmentDefaults.class)
  void rotate(
      @Parameters(paramLabel = "ID", description = ID_HELP) String id,
      @Option(
              names = "--grace",
              paramLabel = "TIME",
              defaultValue = "0",
              converter = GraceConverter.class,
              description =
                  "How long the old secret goes on working, such as 7d. Default: not at all.")
          Duration grace,
      @Option(names = "--expires", paramLabel = "WHEN", description = EXPIRES_HELP)
          @Nullable String expires,
      @Mixin DatabaseOptions storage) {
    UnaryOperator<KeyTerms> edit = edit(null, expires);
    try (Database database = storage.openExisting()) {
      ApiKeys.Issued issued =
          requireKey(
              await(keys(database).rotate(id, grace, edit, AuditTrail.commandUser(database))),
              database);
      out().println(issued.text());
      Instant end = issued.key().graceEndsAt();
      report(
          issued.key(),
          "has a new secret, which is not shown again. The old one "
              + (end == null ? "no longer works" : "works until " + end.truncatedTo(SECONDS)));
    }
  }

  @Command(
      name = "revoke",
      description = "Refuse a key from now on. Its links keep working.",
      defaultValueProvider = EnvironmentDefaults.class)
  void revoke(
      @Parameters(paramLabel = "ID", description = ID_HELP) String id,
      @Mixin DatabaseOptions storage) {
    try (Database database = storage.openExisting()) {
      ApiKey key =
          requireKey(await(keys(database).revoke(id, AuditTrail.commandUser(database))), database);
      err().printf("Key %s is revoked.%n", key.id());
    }
  }

  /** Replaces the terms that are not null. */
  private static UnaryOperator<KeyTerms> edit(
      @Nullable List<String> scopes, @Nullable String expires) {
    Instant expiry = expires == null ? null : KeyTerms.parseExpiry(expires, Instant.now());
    return terms ->
        terms
            .withScopes(requireNonNullElse(scopes, terms.scopes()))
            .withExpiry(expires == null ? terms.expiresAt() : expiry);
  }

  private static ApiKey update(String id, UnaryOperator<KeyTerms> edit, DatabaseOptions storage) {
    try (Database database = storage.openExisting()) {
      return requireKey(
          await(keys(database).update(id, edit, AuditTrail.commandUser(database))), database);
    }
  }

  private void report(ApiKey key, String state) {
    String but =
        switch (key.status()) {
          case ACTIVE -> "";
          case EXPIRED -> ", but it has expired";
          case REVOKED -> ", but it stays revoked";
        };
    err().printf("Key %s %s%s.%n", key.id(), state, but);
  }

  private static List<String> row(ApiKeyJson key) {
    String followed = key.tenantPlan() == null ? "(default)" : "(" + key.tenantPlan() + ")";
    return List.of(
        key.id(),
        key.status(),
        requireNonNullElse(key.plan(), followed),
        requireNonNullElse(key.tenant(), "-"),
        requireNonNullElse(key.createdAt(), "-"),
        requireNonNullElse(key.expiresAt(), "-"),
        requireNonNullElse(key.lastUsedAt(), "-"),
        key.scopes().isEmpty() ? "-" : String.join(",", key.scopes()),
        requireNonNullElse(key.name(), "-"));
  }

  /** The error does not echo the argument, since it may be a whole API key, secret included. */
  private static <T> T requireKey(Optional<T> key, Database database) {
    return key.orElseThrow(
        () -> new BadInput("There is no such key in " + database + ". See 'weir keys list'."));
  }

  private static ApiKeys keys(Database database) {
    return new ApiKeys(database, InstantSource.system());
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
