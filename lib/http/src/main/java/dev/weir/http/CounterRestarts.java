package dev.weir.http;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.Limit;
import dev.weir.http.internal.config.Plans;
import dev.weir.http.internal.match.CountBy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the counters that start again from zero when one policy replaces another. Usage is stored
 * by rule, counter key, algorithm, period, zone and unit, so a change of any of those leaves it
 * behind. A changed amount does not, and a limit that is only added had no counter to restart.
 */
record CounterRestarts(Policy old, Policy next) {
  /** Callers with one plan, or the one caller that {@code key} names. */
  private record Group(String name, String key, String oldPlan, String nextPlan) {}

  List<String> describe() {
    List<String> lines = new ArrayList<>();
    for (Rule before : old.rules()) {
      Optional<Rule> after = next.rule(before.name());
      if (after.isPresent()) {
        lines.addAll(compare(before, after.get()));
      } else if (before.limits().values().stream().flatMap(List::stream).anyMatch(Limit::isRate)) {
        lines.add(removal(before));
      }
    }
    return lines;
  }

  private String removal(Rule before) {
    List<String> successors =
        next.rules().stream()
            .filter(rule -> old.rule(rule.name()).isEmpty() && matchAlike(before, rule))
            .map(Rule::name)
            .toList();
    return successors.size() == 1
        ? "%s: renamed to %s, which starts from zero.".formatted(before.name(), successors.get(0))
        : before.name() + ": it was removed, so what callers have used under it no longer counts.";
  }

  private static boolean matchAlike(Rule one, Rule other) {
    return one.onDemand() == other.onDemand()
        && one.hosts().equals(other.hosts())
        && one.paths().equals(other.paths())
        && one.methods().equals(other.methods())
        && one.models().equals(other.models());
  }

  /** One line for each change, which names the groups that it affects unless it affects all. */
  private List<String> compare(Rule before, Rule after) {
    List<Group> groups = groups(before, after);
    Map<String, List<String>> affected = new LinkedHashMap<>();
    for (Group group : groups) {
      change(before, after, group)
          .ifPresent(
              change ->
                  affected.computeIfAbsent(change, unused -> new ArrayList<>()).add(group.name));
    }
    List<String> lines = new ArrayList<>();
    affected.forEach(
        (change, names) ->
            lines.add(
                before.name()
                    + (names.size() == groups.size() ? "" : " for " + String.join(", ", names))
                    + ": "
                    + change));
    return lines;
  }

  /** A named caller's plan is not known here, so the default plan stands in for it. */
  private List<Group> groups(Rule before, Rule after) {
    List<Group> groups = new ArrayList<>();
    for (String plan : before.onDemand() ? old.plans() : old.plans.withAnonymous()) {
      groups.add(new Group(plan, "", plan, next.plans.has(plan) ? plan : next.defaultPlan()));
    }
    if (!old.defaultPlan().equals(next.defaultPlan()) && next.plans.has(old.defaultPlan())) {
      groups.add(new Group("callers with no plan", "", old.defaultPlan(), next.defaultPlan()));
    }
    Stream.of(before, after)
        .flatMap(rule -> Stream.of(rule.limits().keySet(), rule.ruleLimits.per.keySet()))
        .flatMap(Collection::stream)
        .filter(key -> key.contains(":"))
        .distinct()
        .forEach(
            key ->
                groups.add(
                    key.startsWith("ip:")
                        ? new Group(key, key, Plans.ANONYMOUS, Plans.ANONYMOUS)
                        : new Group(key, key, old.defaultPlan(), next.defaultPlan())));
    return groups;
  }

  private Optional<String> change(Rule before, Rule after, Group group) {
    List<Limit> had = rates(before, group.key, group.oldPlan);
    List<Limit> has = rates(after, group.key, group.nextPlan);
    if (had.isEmpty() || has.isEmpty()) {
      return Optional.empty();
    }
    boolean byAddress = false;
    if (!before.onDemand() && !after.onDemand()) {
      List<String> countedBy = per(before, group.key, group.oldPlan);
      List<String> countsBy = per(after, group.key, group.nextPlan);
      if (!countedBy.equals(countsBy)) {
        return Optional.of(
            "counted per %s, and now per %s, which starts from zero."
                .formatted(join(countedBy), join(countsBy)));
      }
      byAddress =
          countsBy.contains("ip") && !(group.key.startsWith("ip:") && group.key.contains("."));
    }
    List<Limit> left = unmatched(had, has);
    List<Limit> fresh = unmatched(has, had);
    if (!left.isEmpty() && !fresh.isEmpty()) {
      return Optional.of(
          "%s becomes %s, which starts from zero.".formatted(join(left), join(fresh)));
    }
    return byAddress && old.callers.ipv6Prefix != next.callers.ipv6Prefix
        ? Optional.of("ipv6-prefix changes, so IPv6 addresses start from zero.")
        : Optional.empty();
  }

  private static List<Limit> rates(Rule rule, String key, String plan) {
    return rule.ruleLimits.tier(key, null, plan, true, null, null).limits().stream()
        .filter(limit -> limit.isRate() && limit.amount() > 0)
        .toList();
  }

  /** What the rule counts by, given that an anonymous caller and its tenant are its address. */
  private static List<String> per(Rule rule, String key, String plan) {
    Map<String, List<CountBy>> per = rule.ruleLimits.per;
    return requireNonNull(per.getOrDefault(key, per.getOrDefault(plan, per.get(Plans.DEFAULT))))
        .stream()
        .map(CountBy::toString)
        .map(part -> plan.equals(Plans.ANONYMOUS) && part.matches("caller|tenant") ? "ip" : part)
        .toList();
  }

  private static List<Limit> unmatched(List<Limit> limits, List<Limit> others) {
    return limits.stream()
        .filter(limit -> others.stream().noneMatch(limit::sharesUsageWith))
        .toList();
  }

  private static String join(List<?> items) {
    return items.stream().map(Object::toString).collect(joining(" and "));
  }
}
