package dev.weir.app.overrides;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.admin.AdminApi;
import dev.weir.app.admin.AdminRequests;
import dev.weir.app.admin.Operator;
import dev.weir.app.admin.Role;
import dev.weir.app.identity.ApiKeys;
import dev.weir.app.json.JsonFields;
import dev.weir.app.server.Rejection;
import dev.weir.app.server.Stream;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Rule;
import dev.weir.http.internal.config.Durations;
import dev.weir.http.internal.match.CustomLimits;
import dev.weir.internal.Unit;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists, sets and ends overrides. */
public final class AdminOverridesApi {
  private record Row(
      String id,
      String rule,
      String key,
      List<String> limit,
      boolean priced,
      boolean applies,
      String reason,
      String createdBy,
      String createdAt,
      String expiresAt) {}

  private record Created(@JsonUnwrapped Row override, List<String> warnings) {}

  private record Page(List<Row> overrides, @Nullable String nextCursor) {}

  private static final int MAX_REASON_LENGTH = 500;
  private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}");

  private final OverrideStore store;
  private final Guard guard;
  private final OverrideWarnings warnings;

  public AdminOverridesApi(OverrideStore store, Guard guard, ApiKeys keys) {
    this.store = store;
    this.guard = guard;
    this.warnings = new OverrideWarnings(guard, keys);
  }

  public void addTo(AdminApi admin) {
    admin
        .route("GET /admin/overrides", Role.VIEWER, this::list)
        .route(
            "POST /admin/overrides",
            Role.SUPPORT,
            (stream, operator) -> stream.body().readJson(body -> create(stream, operator, body)))
        .route("DELETE /admin/overrides/{id}", Role.SUPPORT, this::end)
        .describe(AdminOverridesApi.class, "overrides.yaml")
        .view(AdminOverridesApi.class, "overrides", "Overrides", Role.VIEWER)
        .assets(AdminOverridesApi.class, "caller-list.js");
  }

  private void list(Stream stream) {
    Search search = Search.read(stream, guard.policy());
    stream.await(
        store.search(search),
        found ->
            stream.sendJson(
                200,
                new Page(
                    found.stream().limit(search.size()).map(this::row).toList(),
                    found.size() > search.size()
                        ? found.get(search.size() - 1).ruleKey().toCursor()
                        : null)));
  }

  private void create(Stream stream, Operator operator, JsonNode body) {
    JsonFields input = AdminRequests.body(body, "rule", "key", "limit", "for", "reason");
    Policy policy = guard.policy();
    Rule rule = RequestFields.rule(input, policy);
    authorize(operator, rule.costSetting().unit());
    CustomLimits limits = limits(input, rule);
    Instant now = guard.weir().clock().instant().truncatedTo(ChronoUnit.MILLIS);
    var added =
        new StoredOverride(
            UUID.randomUUID().toString(),
            RequestFields.key(input, policy),
            StoredLimits.of(limits),
            reason(input),
            operator.actor().name(),
            now,
            now.plus(length(input)));
    stream.await(
        warnings
            .of(policy, rule, added.key(), limits.limits())
            .thenCompose(
                found ->
                    store
                        .put(added, operator.actor(), changeableBy(operator))
                        .thenApply(done -> found)),
        found -> stream.sendJson(201, new Created(row(added), found)));
  }

  private void end(Stream stream, Operator operator) {
    String id = stream.param("id");
    stream.await(
        ID.matcher(id).matches()
            ? store.end(id, operator.actor(), changeableBy(operator))
            : completedFuture(false),
        ended -> {
          if (!ended) {
            throw new Rejection(
                404, "not_found", "No override has this id. It may have ended, or been replaced.");
          }
          stream.send(204);
        });
  }

  private static Consumer<StoredOverride> changeableBy(Operator operator) {
    return stored -> authorize(operator, stored.limits().unit());
  }

  private static void authorize(Operator operator, Unit unit) {
    if (unit == Unit.MONEY) {
      operator.require(Role.ADMIN, "An override of a priced rule");
    }
  }

  private static CustomLimits limits(JsonFields input, Rule rule) {
    List<String> written = input.textOrTexts("limit");
    try {
      return CustomLimits.parse(rule.name(), rule.costSetting().unit(), written);
    } catch (IllegalArgumentException e) {
      throw JsonFields.invalid("limit", String.valueOf(e.getMessage()));
    }
  }

  private static Duration length(JsonFields input) {
    try {
      Duration length = Durations.parse(input.requiredNonBlank("for"));
      if (length.isZero()) {
        throw input.invalidField("for", "must be longer than 0, such as 2h or 7d.");
      }
      return length;
    } catch (IllegalArgumentException e) {
      throw JsonFields.invalid("for", String.valueOf(e.getMessage()));
    }
  }

  private static String reason(JsonFields input) {
    String reason = input.requiredNonBlank("reason").strip();
    if (reason.length() > MAX_REASON_LENGTH || RequestFields.hasControl(reason)) {
      throw input.invalidField(
          "reason", "must be one line of at most " + MAX_REASON_LENGTH + " characters.");
    }
    return reason;
  }

  private Row row(StoredOverride stored) {
    StoredLimits limits = stored.limits();
    return new Row(
        stored.id(),
        limits.rule(),
        stored.key(),
        limits.written(),
        limits.unit() == Unit.MONEY,
        limits.applyUnder(guard.policy()),
        stored.reason(),
        stored.createdBy(),
        stored.createdAt().toString(),
        stored.expiresAt().toString());
  }
}
