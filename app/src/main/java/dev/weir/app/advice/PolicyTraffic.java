package dev.weir.app.advice;

import dev.weir.http.Policy;
import dev.weir.http.Rule;
import dev.weir.http.Ruling;
import dev.weir.store.Bounds;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/**
 * The statistics of all the rules of one policy, from which advice is computed. Not thread-safe:
 * replay uses it directly, and a server uses it through an {@link Advisor}.
 */
public final class PolicyTraffic {
  private final long maxBytes;
  private final Map<String, RuleTraffic> byDefinition = new HashMap<>();

  /** Spares each request a comparison of definitions, which can be long. */
  private final IdentityHashMap<Rule, RuleTraffic> byInstance = new IdentityHashMap<>();

  private final AtomicInteger limitsInUse = new AtomicInteger();

  /** When callers' peaks outgrow {@code maxBytes}, it tracks a random sample of the callers. */
  public PolicyTraffic(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Records a request whose true cost is known. Its status decides whether it was refunded. */
  public void add(Ruling ruling, long cost, String route, int status, Instant time) {
    add(Observation.of(ruling, cost, route, OptionalInt.of(status), Bounds.micros(time)));
  }

  /** The advice for each rule that has matched a request, sorted by the rule's name. */
  public List<Advice> advice() {
    return rules().stream().map(rule -> rule.sample().advice()).toList();
  }

  void add(Observation observation) {
    byInstance.computeIfAbsent(observation.rule(), this::trafficOf).add(observation);
  }

  /** Forgets each rule that this policy has changed or removed. */
  void retain(Policy policy) {
    Set<String> inForce = policy.rules().stream().map(Rule::definition).collect(Collectors.toSet());
    byInstance.clear();
    byDefinition.forEach(
        (definition, traffic) -> {
          if (!inForce.contains(definition)) {
            traffic.discard();
          }
        });
    byDefinition.keySet().retainAll(inForce);
  }

  private RuleTraffic trafficOf(Rule rule) {
    return byDefinition.computeIfAbsent(
        rule.definition(), unused -> new RuleTraffic(rule, maxBytes, limitsInUse));
  }

  List<RuleTraffic> rules() {
    return byDefinition.values().stream().sorted(Comparator.comparing(RuleTraffic::name)).toList();
  }
}
