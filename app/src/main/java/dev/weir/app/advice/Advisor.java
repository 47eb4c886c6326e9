package dev.weir.app.advice;

import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Ruling;
import dev.weir.store.Bounds;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Watches a guard's rulings and advises on its limits. Safe for any number of threads.
 *
 * <pre>{@code
 * var advisor = new Advisor(weir.clock(), 8 << 20);
 * guard.addObserver(advisor);
 * List<Advice> advice = advisor.advice();
 * }</pre>
 */
public final class Advisor implements Guard.Observer {
  private record Watch(Instant since, Map<String, RuleTraffic> rules, AtomicInteger limits) {
    Watch(Instant since) {
      this(since, new ConcurrentHashMap<>(), new AtomicInteger());
    }
  }

  private final InstantSource clock;
  private final long maxBytes;
  private volatile Watch watch;

  /** Past {@code maxBytes} of callers, it follows a fair sample of them. */
  public Advisor(InstantSource clock, long maxBytes) {
    this.clock = clock;
    this.maxBytes = maxBytes;
    this.watch = new Watch(clock.instant());
  }

  @Override
  public void ruled(Ruling ruling) {
    ruled(ruling, routeOf(ruling), OptionalInt.empty());
  }

  /** The pattern that matched or, where that is a whole tree of routes, the request's own path. */
  public static String routeOf(Ruling ruling) {
    return ruling.route().endsWith("**") ? ruling.path() : ruling.route();
  }

  /**
   * For one who knows the request's path, which says more than the pattern that it matched.
   *
   * @param status that of the response, which decides refunds; given always, or never
   */
  public void ruled(Ruling ruling, String route, OptionalInt status) {
    Watch current = watch;
    RuleTraffic traffic = current.rules.get(ruling.rule().name());
    if (traffic == null) {
      traffic =
          current.rules.computeIfAbsent(
              ruling.rule().name(),
              name -> new RuleTraffic(ruling.rule(), maxBytes, current.limits));
    }
    traffic.add(ruling, route, status, Bounds.micros(clock.instant()));
  }

  /** What was learnt of the old limits does not hold for the new. */
  @Override
  public void policyLoaded(Policy policy) {
    restart();
  }

  /** Forgets all that it has seen. */
  public void restart() {
    watch = new Watch(clock.instant());
  }

  /** When the traffic that the advice rests on began. */
  public Instant since() {
    return watch.since;
  }

  /** For each rule that has met a request, by name. It sorts, so keep it off an event loop. */
  public List<Advice> advice() {
    return watch.rules.values().stream()
        .map(RuleTraffic::advice)
        .sorted(Comparator.comparing(Advice::rule))
        .toList();
  }
}
