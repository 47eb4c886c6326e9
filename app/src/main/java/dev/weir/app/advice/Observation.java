package dev.weir.app.advice;

import dev.weir.Limit;
import dev.weir.Usage;
import dev.weir.http.Rule;
import dev.weir.http.Ruling;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What advice needs to know of one {@link Ruling}. Text that the client chose is hashed or
 * truncated, so an observation that waits in a buffer has a bounded size.
 *
 * @param time in microseconds since 1970
 * @param status the response's status, if it is known
 * @param refusal null if the rule had room for the request
 */
record Observation(
    Rule rule,
    long time,
    long callerHash,
    boolean perAll,
    long routeHash,
    String plan,
    long cost,
    OptionalInt status,
    List<LimitUsage> usages,
    @Nullable Refused refusal) {

  /** The engine's count for one limit that can be rated. */
  record LimitUsage(Limit limit, long used, boolean refused) {}

  /** The counter key and route of a refused request. */
  record Refused(String caller, String route) {}

  static Observation of(Ruling ruling, long cost, String route, OptionalInt status, long time) {
    List<LimitUsage> usages = new ArrayList<>(ruling.usages().size());
    // An override is no limit of the policy, and there can be 200,000 different ones.
    for (Usage usage : ruling.isOverridden() ? List.<Usage>of() : ruling.usages()) {
      Limit limit = usage.limit();
      if (usage.known() && limit.kind() != Limit.Kind.UNLIMITED && limit.amount() > 0) {
        usages.add(new LimitUsage(limit, usage.used(), usage.refused()));
      }
    }
    return new Observation(
        ruling.rule(),
        time,
        CallerHash.of(ruling.key()),
        ruling.key().equals("all"),
        CallerHash.of(route),
        ruling.plan(),
        cost,
        status,
        usages,
        ruling.refused() ? new Refused(TopK.truncate(ruling.key()), TopK.truncate(route)) : null);
  }
}
