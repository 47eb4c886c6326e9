package dev.weir.app.advice;

import dev.weir.app.WorkspaceToken;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Ruling;
import dev.weir.store.Bounds;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Observes a live guard and advises on its limits. It is thread-safe, and the threads that decide
 * requests hand their rulings over through a {@link StripedBuffer} instead of taking a lock.
 *
 * <pre>{@code
 * var advisor = new Advisor(weir.clock(), 8 << 20);
 * guard.addObserver(advisor);
 * List<Advice> advice = advisor.advice();
 * }</pre>
 */
public final class Advisor implements Guard.Observer {
  private static final Logger LOG = LoggerFactory.getLogger(Advisor.class);

  private final InstantSource clock;
  private final PolicyTraffic traffic;
  private final StripedBuffer<Observation> buffer;
  private volatile @Nullable Policy reloaded;

  /** When callers' peaks outgrow {@code maxBytes}, it tracks a random sample of the callers. */
  public Advisor(InstantSource clock, long maxBytes) {
    this.clock = clock;
    this.traffic = new PolicyTraffic(maxBytes);
    this.buffer = new StripedBuffer<>(Comparator.comparingLong(Observation::time), traffic::add);
  }

  /** The pattern that matched or, if that ends in {@code **}, the request's own path. */
  public static String routeOf(Ruling ruling) {
    return ruling.route().endsWith("**") ? WorkspaceToken.redact(ruling.path()) : ruling.route();
  }

  @Override
  public void ruled(Ruling ruling) {
    long now = Bounds.micros(clock.instant());
    buffer.add(Observation.of(ruling, ruling.cost(), routeOf(ruling), OptionalInt.empty(), now));
  }

  /** A rule that changed starts again, because its old peaks do not apply to its new settings. */
  @Override
  public void policyLoaded(Policy policy) {
    reloaded = policy;
    buffer.read(this::rulesInForce);
  }

  /** The advice for each of the {@link #samples}. Do not call it on an event loop. */
  public List<Advice> advice() {
    return samples().stream().map(RuleSample::advice).toList();
  }

  /** The statistics of each rule that has matched a request, sorted by the rule's name. */
  public List<RuleSample> samples() {
    long dropped = buffer.takeDropped();
    if (dropped > 0) {
      LOG.warn("Requests left out of advice, because the node was too busy: {}", dropped);
    }
    // One read for each rule, so that the buffer is emptied in between.
    return buffer.read(this::rulesInForce).stream().map(rule -> buffer.read(rule::sample)).toList();
  }

  /** A request that queued across a reload is ruled on by the old rule, so each read checks. */
  private List<RuleTraffic> rulesInForce() {
    Policy policy = reloaded;
    if (policy != null) {
      traffic.retain(policy);
    }
    return traffic.rules();
  }
}
