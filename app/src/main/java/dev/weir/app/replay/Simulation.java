package dev.weir.app.replay;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.WorkspaceToken;
import dev.weir.app.advice.DistinctCallers;
import dev.weir.app.advice.PolicyTraffic;
import dev.weir.app.files.Display;
import dev.weir.app.replay.Report.Result;
import dev.weir.app.replay.Report.RuleResult;
import dev.weir.app.replay.logs.LogSummary;
import dev.weir.app.replay.logs.LoggedRequest;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Rule;
import dev.weir.http.Ruling;
import dev.weir.http.Verdict;
import dev.weir.http.internal.metering.CallReader;
import dev.weir.http.internal.metering.Cost;
import dev.weir.store.Bounds;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/**
 * Runs one policy in the real guard, on a fake clock that follows the log's timestamps. Not
 * thread-safe.
 */
final class Simulation implements AutoCloseable {
  private static final int MAX_NAMED = 5;
  private static final int MIN_REQUESTS_TO_DOUBT = 20;

  private static final class RequestCounts {
    final DistinctCallers callers;
    long matched;
    long refused;
    long charged;

    RequestCounts(long maxBytes) {
      callers = new DistinctCallers(maxBytes);
    }

    void add(String caller, boolean wasRefused) {
      matched++;
      refused += wasRefused ? 1 : 0;
      callers.add(caller, wasRefused);
    }
  }

  private final String name;
  private final Policy policy;
  private final FakeClock clock = new FakeClock(Instant.EPOCH);
  private final Weir weir;
  private final Guard guard;
  private final Set<String> allScopes;
  private final PolicyTraffic traffic;
  private final TrafficHistogram timeline = new TrafficHistogram();
  private final RequestCounts total;
  private final Map<String, RequestCounts> byRule = new LinkedHashMap<>();
  private final Set<String> unknownPlans = new TreeSet<>();
  private final PrivateCallers privateCallers = new PrivateCallers();
  private final Set<String> unpricedModels = new TreeSet<>();
  private boolean sawTenant;
  private long unpriced;
  private long now;
  private long queued;
  private long storeFailures;

  Simulation(String name, Policy policy, long maxBytes) {
    this.name = name;
    this.policy = policy;
    this.weir = Weir.builder().clock(clock).maxBytes(maxBytes * 2 / 5).build();
    this.guard =
        Guard.builder(weir)
            .policy(policy)
            .routing(unused -> () -> {})
            .build()
            .without(Rule.Feature.CONCURRENCY, Rule.Feature.FOLLOW_UPSTREAM);
    this.traffic = new PolicyTraffic(maxBytes * 3 / 10);
    this.total = new RequestCounts(maxBytes * 3 / 20);
    this.allScopes =
        Set.copyOf(policy.rules().stream().flatMap(rule -> rule.scopes().stream()).toList());
    List<Rule> rules = policy.rules().stream().filter(rule -> !rule.onDemand()).toList();
    for (Rule rule : rules) {
      byRule.put(rule.name(), new RequestCounts(maxBytes * 3 / 20 / rules.size()));
    }
  }

  /** Completes with whether the request was admitted: at once, or when its wait ends. */
  CompletableFuture<Boolean> play(LoggedRequest logged) {
    LoggedRequest entry = logged.fromClient(policy);
    if (entry.time() > now) {
      now = entry.time();
      clock.set(Bounds.instant(now));
    }
    String plan = entry.plan(policy.plans());
    if (!plan.isEmpty()
        && unknownPlans.size() < MAX_NAMED
        && !entry.isAnonymous()
        && !policy.plans().contains(plan)) {
      unknownPlans.add(plan);
    }
    timeline.add(entry.time() / Bounds.SECOND, 1, 0);
    if (entry.extras().exempt()) {
      total.add(entry.isAnonymous() ? "ip:" + entry.peer() : entry.extras().user(), false);
      return completedFuture(true);
    }
    CallReader call = needs -> completedFuture(entry.extras().usage().asCall());
    CompletableFuture<Verdict> verdict =
        guard.check(
            entry, entry.identity(policy.plans()).withScopes(allScopes), entry.cost(), call);
    queued += verdict.isDone() ? 0 : 1;
    return verdict.thenApply(decided -> count(entry, decided));
  }

  /** Advances the clock until every queued request is decided, and returns the result. */
  Result finish(LogSummary log) {
    clock.advance(
        policy.rules().stream().map(Rule::maxWait).reduce(Duration.ofSeconds(1), Duration::plus));
    Map<String, RuleResult> rules = new LinkedHashMap<>();
    byRule.forEach(
        (rule, counts) -> rules.put(rule, result(policy.rule(rule).orElseThrow(), counts)));
    List<String> order = new ArrayList<>(byRule.keySet());
    return new Result(
        name,
        total.matched - total.refused,
        total.refused,
        queued,
        total.callers.count(),
        total.callers.refused(),
        total.callers.estimated(),
        rules,
        traffic.advice().stream()
            .sorted(Comparator.comparing(a -> order.indexOf(a.rule())))
            .toList(),
        SimulationGaps.between(
            policy, log, sawTenant, unknownPlans, weir.stats().evictions() + storeFailures),
        timeline.series(),
        warnings(log));
  }

  private static RuleResult result(Rule rule, RequestCounts counts) {
    Cost cost = rule.costSetting();
    return new RuleResult(
        counts.matched,
        counts.refused,
        counts.callers.count(),
        counts.callers.refused(),
        cost.source() == Cost.Source.FIXED ? null : counts.charged,
        cost.unit(),
        rule.shadow(),
        counts.callers.estimated());
  }

  private List<String> warnings(LogSummary log) {
    List<String> warnings = callerWarnings(log);
    policy.rules().forEach(rule -> TrueCosts.warning(rule, log).ifPresent(warnings::add));
    pathWarning(log).ifPresent(warnings::add);
    if (unpriced > 0) {
      warnings.add(
          "The policy has no price for %s, which it refuses. %s"
              .formatted(
                  Display.plural(unpriced, "call"),
                  unpricedModels.isEmpty()
                      ? "They name no model: add --columns model=NAME, or a price for \"*\"."
                      : "Add prices for " + Display.list(List.copyOf(unpricedModels)) + "."));
    }
    return warnings;
  }

  /** Without this, a gateway's policy seems to admit every call of a log that has no paths. */
  private Optional<String> pathWarning(LogSummary log) {
    // A call that is refused for its price counts under no rule, whichever matched it.
    if (log.hasPaths() || unpriced == total.matched) {
      return Optional.empty();
    }
    List<String> unmatched =
        policy.rules().stream()
            .filter(rule -> !rule.paths().isEmpty())
            .map(Rule::name)
            .filter(name -> Objects.requireNonNull(byRule.get(name)).matched == 0)
            .toList();
    return unmatched.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The log has no paths, so no request matched %s. Name the column with --columns path=NAME, or replay a copy of the policy whose rules have no path."
                .formatted(Display.list(unmatched)));
  }

  /** Reasons to doubt that this policy told the log's callers apart. */
  private List<String> callerWarnings(LogSummary log) {
    List<String> warnings = new ArrayList<>();
    privateCallers.warning(total.matched).ifPresent(warnings::add);
    if (warnings.isEmpty()
        && log.hasCallers()
        && total.callers.count() == 1
        && total.matched >= MIN_REQUESTS_TO_DOUBT) {
      warnings.add(
          "Every request has the same caller. If another field tells callers apart, name it with --columns caller=NAME.");
    }
    if (log.withChain() > 0 && !policy.hasTrustedProxies()) {
      warnings.add(
          "The caller of %s is a forwarded chain, and its first address was taken. A client can forge that one: list your proxies in the policy's trusted-proxies to count as the gateway would."
              .formatted(Display.plural(log.withChain(), "request")));
    }
    return warnings;
  }

  @Override
  public void close() {
    guard.close();
    weir.close();
  }

  private boolean count(LoggedRequest entry, Verdict verdict) {
    try (verdict) {
      total.add(verdict.caller().key(), !verdict.allowed());
      sawTenant |= verdict.caller().tenant() != null;
      if (!verdict.caller().verified()) {
        privateCallers.add(verdict.caller().address());
      }
      if (verdict.allowed()) {
        settle(entry, verdict);
      } else {
        countRefusal(entry, verdict);
      }
      String path = WorkspaceToken.redact(entry.path());
      for (Ruling ruling : verdict.rulings()) {
        RequestCounts counts = Objects.requireNonNull(byRule.get(ruling.rule().name()));
        counts.add(ruling.key(), ruling.refused());
        long cost = ruling.cost();
        if (ruling.rule().uses(Rule.Feature.METERING) && verdict.allowed() && !ruling.refused()) {
          cost = verdict.cost(ruling);
          counts.charged += cost;
        }
        traffic.add(ruling, cost, path, entry.status(), clock.instant());
        storeFailures += ruling.storeFailed() ? 1 : 0;
      }
      return verdict.allowed();
    }
  }

  /** In the gateway's order, in which a refund comes before the true cost and so replaces it. */
  private static void settle(LoggedRequest entry, Verdict admitted) {
    if (entry.extras().unrouted()) {
      admitted.markUnrouted();
    }
    if (entry.status() != 0) {
      admitted.responded(entry.status());
    }
    TrueCosts.settle(admitted, entry);
  }

  private void countRefusal(LoggedRequest entry, Verdict refused) {
    timeline.add(entry.time() / Bounds.SECOND, 0, 1);
    if (refused.decision().isEmpty() && refused.problem().code().equals("model_not_priced")) {
      unpriced++;
      String model = refused.model();
      if (model != null && unpricedModels.size() < MAX_NAMED) {
        unpricedModels.add(model);
      }
    }
  }
}
