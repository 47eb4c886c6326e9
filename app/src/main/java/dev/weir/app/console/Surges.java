package dev.weir.app.console;

import dev.weir.Outcome;
import dev.weir.app.console.Alerts.Trouble;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Ruling;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Raises alerts for what shows only in counts: a jump in refusals, and the upstream's 429s. */
public final class Surges implements Guard.Observer {
  private static final Logger LOG = LoggerFactory.getLogger(Surges.class);
  private static final int FEWEST_REFUSALS = 50;
  private static final double LOWEST_SHARE = 0.1;
  private static final int TIMES_THE_USUAL = 3;
  private static final int FEWEST_UPSTREAM_REFUSALS = 5;

  private final Map<String, Traffic> byRule = new ConcurrentHashMap<>();
  private final History upstream = new History();
  private final LongSupplier upstreamRefusals;
  private final Alerts alerts;
  private final InstantSource clock;
  private long lastStep;

  public Surges(LongSupplier upstreamRefusals, Alerts alerts, InstantSource clock) {
    this.upstreamRefusals = upstreamRefusals;
    this.alerts = alerts;
    this.clock = clock;
    this.lastStep = step();
  }

  @Override
  public void ruled(Ruling ruling) {
    if (ruling.rule().shadow() || ruling.outcome() == Outcome.STORE_FAILED) {
      return; // The first refuses nobody, and the second has its own alert.
    }
    String rule = ruling.rule().name();
    Traffic traffic = byRule.get(rule);
    if (traffic == null) {
      traffic = byRule.computeIfAbsent(rule, Traffic::new);
    }
    (ruling.refused() ? traffic.refused : traffic.passed).increment();
  }

  @Override
  public synchronized void policyLoaded(Policy policy) {
    for (String rule : List.copyOf(byRule.keySet())) {
      if (policy.rule(rule).isEmpty()) {
        byRule.remove(rule);
        alerts.clear(Trouble.REFUSALS, rule, "Rule " + rule + " has left the policy.");
      }
    }
  }

  /** To be called a few times a second. */
  public synchronized void tick() {
    long step = step();
    int steps = (int) Math.min(step - lastStep, History.STEPS);
    lastStep = step;
    if (steps > 0) {
      byRule.values().forEach(traffic -> traffic.judge(steps));
      judgeUpstream(steps);
    }
  }

  private long step() {
    return clock.millis() / History.STEP.toMillis();
  }

  private void judgeUpstream(int steps) {
    upstream.advance(steps, upstreamRefusals.getAsLong());
    long refused = upstream.lastMinute();
    if (refused >= FEWEST_UPSTREAM_REFUSALS) {
      alerts.raise(
          Trouble.UPSTREAM,
          "",
          "The upstream refused " + refused + " requests in a minute for limits of its own.",
          Map.of("refused", refused));
    } else if (refused == 0) {
      alerts.clear(Trouble.UPSTREAM, "", "The upstream has refused nothing for a minute.");
    }
  }

  private static double share(long refused, long passed) {
    return refused == 0 ? 0 : (double) refused / (refused + passed);
  }

  private final class Traffic {
    private final String rule;
    private final LongAdder refused = new LongAdder();
    private final LongAdder passed = new LongAdder();
    private final History refusals = new History();
    private final History passes = new History();

    /** Fixed during an episode, so that a long flood does not become the usual. Else zero. */
    private double recoversBelow;

    Traffic(String rule) {
      this.rule = rule;
    }

    void judge(int steps) {
      refusals.advance(steps, refused.sum());
      passes.advance(steps, passed.sum());
      long count = refusals.lastMinute();
      double share = share(count, passes.lastMinute());
      if (recoversBelow > 0) {
        if (share < recoversBelow || count < FEWEST_REFUSALS / 2) {
          recoversBelow = 0;
          alerts.clear(Trouble.REFUSALS, rule, "Refusals by rule " + rule + " have fallen.");
        }
        return;
      }
      double usual = share(refusals.before(), passes.before());
      double bar = Math.max(LOWEST_SHARE, TIMES_THE_USUAL * usual);
      if (count >= FEWEST_REFUSALS && share >= bar) {
        recoversBelow = bar / 2;
        raise(count, Math.round(100 * share), Math.round(100 * usual));
      }
    }

    private void raise(long count, long percent, long usual) {
      String summary =
          "Rule %s refused %d requests in a minute: %d%% of them, against %d%% before."
              .formatted(rule, count, percent, usual);
      LOG.warn(summary);
      alerts.raise(
          Trouble.REFUSALS,
          rule,
          summary,
          Map.of("rule", rule, "refused", count, "percent", percent, "usual_percent", usual));
    }
  }
}
