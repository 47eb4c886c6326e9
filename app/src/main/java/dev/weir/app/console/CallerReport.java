package dev.weir.app.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.Limit;
import dev.weir.Usage;
import dev.weir.app.admin.AdminApi;
import dev.weir.app.console.CallerResolver.Subject;
import dev.weir.app.identity.ApiKeyJson;
import dev.weir.http.Guard;
import dev.weir.http.Identity;
import dev.weir.http.Request;
import dev.weir.http.Ruling;
import dev.weir.http.internal.match.CountBy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A caller's allowances and latest refusals, as the admin API returns them.
 *
 * @param planAssumed whether the caller's plan is unknown, so that the default plan is shown
 * @param otherPlans further plans whose callers are counted under this counter key
 */
record CallerReport(
    String key,
    String plan,
    boolean planAssumed,
    List<String> otherPlans,
    @Nullable String tenant,
    @Nullable ApiKeyJson apiKey,
    List<Allowance> allowances,
    List<RecentRefusals.Row> recentRefusals) {

  record Allowance(
      String rule, boolean shadow, boolean banned, String key, List<LimitRow> limits) {}

  record LimitRow(
      String limit,
      boolean concurrent,
      @Nullable Long capacity,
      long used,
      @Nullable Long remaining,
      long resetAfter,
      boolean refused,
      boolean paused) {}

  /** Charges nothing. A plan or tenant that the operator gave replaces what is known. */
  static CompletableFuture<CallerReport> peek(
      Guard guard, Subject subject, @Nullable String givenPlan, @Nullable String givenTenant) {
    List<String> known = subject.plans();
    String plan =
        givenPlan != null
            ? givenPlan
            : known.isEmpty() ? guard.policy().defaultPlan() : known.get(0);
    String tenant =
        subject.apiKey() == null && givenTenant != null ? givenTenant : subject.tenant();
    return rulings(new Peek(guard, subject, plan, tenant))
        .thenApply(
            rulings ->
                new CallerReport(
                    subject.key(),
                    plan,
                    givenPlan == null && known.isEmpty(),
                    known.stream().filter(other -> !other.equals(plan)).toList(),
                    tenant,
                    subject.apiKey() == null ? null : ApiKeyJson.of(subject.apiKey()),
                    allowances(rulings),
                    subject.refusals()));
  }

  private static CompletableFuture<List<Ruling>> rulings(Peek peek) {
    String key = peek.subject.key();
    List<CompletableFuture<List<Ruling>>> parts = new ArrayList<>();
    // A look-up names no model, and an empty row would hide what each model has used.
    parts.add(only(peek.asCaller(), each -> isUsed(each) || !each.key().contains("model:(none)")));
    // The decision API can claim any counter key under any rule, so every rule is asked.
    parts.add(
        only(
            peek.at(key),
            each -> isUsed(each) || matchesRuleKeyPrefix(each) || wasRefused(each, peek.subject)));
    peek.subject.refusals().stream()
        .map(RecentRefusals.Row::key)
        .distinct()
        // A tenant's refusals may be of API keys with plans of their own.
        .filter(
            other ->
                !other.equals(key)
                    && (peek.subject.caller() != null || CountBy.parts(other).contains(key)))
        .forEach(other -> parts.add(only(peek.at(other), each -> wasRefused(each, peek.subject))));
    return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> parts.stream().flatMap(part -> part.join().stream()).toList());
  }

  private static CompletableFuture<List<Ruling>> only(
      CompletableFuture<List<Ruling>> peeked, Predicate<Ruling> wanted) {
    return peeked.thenApply(
        all -> {
          if (all.stream().anyMatch(Ruling::storeFailed)) {
            throw AdminApi.storeDown();
          }
          return all.stream().filter(Ruling::isAllowance).filter(wanted).toList();
        });
  }

  private static List<Allowance> allowances(List<Ruling> rulings) {
    Map<List<String>, Allowance> found = new LinkedHashMap<>();
    for (Ruling ruling : rulings) {
      String rule = ruling.rule().name();
      // A ban shows under any counter key, so it alone is worth one row only.
      if (ruling.banned()
          && ruling.usages().stream().allMatch(usage -> usage.used() == 0)
          && found.values().stream().anyMatch(each -> each.banned && each.rule.equals(rule))) {
        continue;
      }
      List<LimitRow> limits = ruling.usages().stream().map(CallerReport::row).toList();
      found.putIfAbsent(
          List.of(rule, ruling.key()),
          new Allowance(rule, ruling.rule().shadow(), ruling.banned(), ruling.key(), limits));
    }
    return List.copyOf(found.values());
  }

  private static boolean wasRefused(Ruling ruling, Subject subject) {
    return subject.refusals().stream()
        .anyMatch(row -> row.rule().equals(ruling.rule().name()) && row.key().equals(ruling.key()));
  }

  private static boolean isUsed(Ruling ruling) {
    return ruling.usages().stream().anyMatch(usage -> usage.used() > 0 || usage.paused());
  }

  /**
   * Whether the counter key has the prefix of the rule's {@code per}, such as {@code tenant:} or
   * {@code header:stream=}.
   */
  private static boolean matchesRuleKeyPrefix(Ruling ruling) {
    String key = ruling.key();
    return ruling.rule().per().values().stream()
        .filter(parts -> parts.size() == 1)
        .map(parts -> parts.get(0))
        .anyMatch(per -> key.equals(per) || key.startsWith(per + ":") || key.startsWith(per + "="));
  }

  private static LimitRow row(Usage usage) {
    boolean unlimited = usage.limit().kind() == Limit.Kind.UNLIMITED;
    return new LimitRow(
        usage.limit().toString(),
        usage.limit().kind() == Limit.Kind.CONCURRENT,
        unlimited ? null : usage.limit().capacity(),
        usage.used(),
        unlimited ? null : usage.remaining(),
        usage.resetAfter().plusNanos(999_999_999).toSeconds(),
        usage.refused(),
        usage.paused());
  }

  /** Peeks at the rules as a simulated request from the subject. */
  private record Peek(Guard guard, Subject subject, String plan, @Nullable String tenant) {
    /**
     * Each rule under the counter key that it derives from this caller, which may be the tenant's
     * or one that all callers share. An API key or a user has no address here.
     */
    CompletableFuture<List<Ruling>> asCaller() {
      String key = subject.key();
      if (!key.equals(subject.caller())) {
        return completedFuture(List.of());
      }
      if (key.startsWith("ip:")) {
        return plan.equals(CallerResolver.ANONYMOUS)
            ? guard.peek(requestFrom(key.substring(3)), Identity.NONE)
            : completedFuture(List.of());
      }
      return only(
          guard.peek(requestFrom(""), identity(key)),
          ruling -> !("|" + ruling.key() + "|").contains("|ip:|"));
    }

    /** Each rule under this counter key, with any limit that names the caller or its tenant. */
    CompletableFuture<List<Ruling>> at(String key) {
      String caller = subject.caller();
      if (caller != null && !caller.startsWith("ip:")) {
        return guard.peek(requestFrom(""), identity(caller), key);
      }
      return tenant == null
          ? guard.peek(key, plan)
          : guard.peek(requestFrom(""), identity("user:(any)"), key);
    }

    private Identity identity(String caller) {
      String id = caller.substring(caller.indexOf(':') + 1);
      Identity who = caller.startsWith("key:") ? Identity.key(id) : Identity.user(id);
      return who.withPlan(plan).withTenant(tenant);
    }

    private static Request requestFrom(String peer) {
      return Request.of("GET", "/", peer, Map.of());
    }
  }
}
