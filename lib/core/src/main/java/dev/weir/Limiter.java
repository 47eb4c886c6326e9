package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.memory.KeyTable;
import dev.weir.store.Bounds;
import dev.weir.store.Op;
import dev.weir.store.Part;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A named set of limits, of which most callers need only {@link #allow}: it answers yes or no at
 * once. Usage is counted separately for each counter key, such as a user's id. For anything more,
 * start with {@link #claim} and finish with one of these:
 *
 * <ul>
 *   <li>{@link Claim#decide} also tells what is left and when to retry.
 *   <li>{@link Claim#acquireOrThrow(Duration)} guards a block of work. It waits for room, holds a
 *       concurrency slot, and lets you settle the true cost afterwards. {@link
 *       Claim#acquire(Duration)} returns a refusal instead of throwing it.
 *   <li>{@link Claim#peek} checks without charging.
 *   <li>{@link Claim#charge} charges without checking.
 * </ul>
 *
 * <p>It is thread-safe, and every setting can change while it is in use.
 *
 * <pre>{@code
 * Limiter search = weir.limiter("search", "60/min").setPlan("pro", "600/min");
 * if (search.allow("user:42")) { ... }
 * Decision decision = search.claim("user:7").plan("pro").cost(5).decide();
 * }</pre>
 */
public final class Limiter {
  static final long DEFAULT_MAX_HOLD = Bounds.micros(Duration.ofMinutes(10));

  private static final long UNSET = 0;

  private record Plans(PlanLimits defaults, Map<String, PlanLimits> byName) {}

  final Engine engine;
  final LongAdder granted = new LongAdder();
  final LongAdder refused = new LongAdder();

  /** Null until {@link #reservations()} is first called. */
  volatile @Nullable Limiter reservations;

  /** Whether a policy sets the limits. */
  volatile boolean belongsToRule;

  private final String name;
  private final LimiterWarnings warnings;
  private final Map<String, Limiter> companions = new ConcurrentHashMap<>();
  private volatile Plans plans;
  private volatile OnStoreFailure onStoreFailure = OnStoreFailure.ALLOW;
  private volatile long maxHold = UNSET;

  /**
   * The memory store's table, cached for the fast path. A thread may read a retired one, which is
   * empty and so sends it to the slow path.
   */
  private @Nullable KeyTable table;

  Limiter(Engine engine, String name, List<Limit> defaults, Map<String, List<Limit>> byPlan) {
    this.engine = engine;
    this.name = name;
    this.warnings = new LimiterWarnings(name);
    this.plans = plans(defaults, byPlan);
  }

  /** The name that usage is stored under. */
  public String name() {
    return name;
  }

  /**
   * Takes one unit for this key under the default limits, if there is room. In memory this
   * allocates nothing once the key is known.
   */
  public boolean allow(String key) {
    KeyTable known = table;
    if (known != null) {
      PlanLimits planLimits = plans.defaults;
      KeyTable.FastPath quick = known.take(key, planLimits.onlyRate, planLimits.specs, 1);
      if (quick == KeyTable.FastPath.GRANTED) {
        granted.increment();
        return true;
      }
      if (quick == KeyTable.FastPath.REFUSED && !engine.events.hasListeners()) {
        refused.increment();
        return false;
      }
    }
    if (known == null || known.isRetired()) {
      table = engine.table(name);
    }
    return claim(key).decide().allowed();
  }

  /** A claim of one unit for this key. Nothing is charged until it is decided or acquired. */
  public Claim claim(String key) {
    return new Claim(
        List.of(new Claim.Item(this, requireNonNull(key, "key"), null, null, 1, null)));
  }

  /** The default limits. */
  public List<Limit> limits() {
    return plans.defaults.limits;
  }

  /** The limits of a plan: the defaults, unless it has its own. */
  public List<Limit> limits(String plan) {
    return planLimits(plan).limits;
  }

  /** As {@link #setLimits(List)}, in the notation. */
  public Limiter setLimits(String... limits) {
    return setLimits(PlanLimits.parse(limits));
  }

  /**
   * Replaces the default limits, and leaves the plans. A changed amount reaches every key at once
   * and keeps what it has used. Another algorithm, period or zone starts afresh.
   */
  public Limiter setLimits(List<Limit> limits) {
    synchronized (this) {
      plans = new Plans(new PlanLimits(limits), plans.byName);
    }
    return warnIfRule().changed();
  }

  /** As {@link #setPlan(String, List)}, in the notation. */
  public Limiter setPlan(String plan, String... limits) {
    return setPlan(plan, PlanLimits.parse(limits));
  }

  /** Gives a plan limits of its own. A key that changes plan keeps what it has used. */
  public Limiter setPlan(String plan, List<Limit> limits) {
    synchronized (this) {
      Map<String, PlanLimits> byName = new HashMap<>(plans.byName);
      byName.put(requireNonNull(plan, "plan"), new PlanLimits(limits));
      plans = new Plans(plans.defaults, byName);
    }
    return warnIfRule().changed();
  }

  /** Replaces the default limits and every plan in one step. */
  public Limiter setPlans(List<Limit> defaults, Map<String, List<Limit>> byPlan) {
    return replacePlans(defaults, byPlan).warnIfRule();
  }

  Limiter replacePlans(List<Limit> defaults, Map<String, List<Limit>> byPlan) {
    synchronized (this) {
      plans = plans(defaults, byPlan);
    }
    return changed();
  }

  /** What this does when the store gives no answer. */
  public OnStoreFailure onStoreFailure() {
    return onStoreFailure;
  }

  /** Chooses what to do when the store gives no answer. The default is to allow. */
  public Limiter setOnStoreFailure(OnStoreFailure choice) {
    onStoreFailure = requireNonNull(choice, "choice");
    return this;
  }

  /**
   * How long a permit that nobody closes keeps its concurrency slot, and how long a ticket lasts.
   */
  public Duration maxHold() {
    return Bounds.duration(maxHoldMicros());
  }

  /**
   * Sets {@link #maxHold}, from 1 ms to 366 days. The default is 10 minutes. Once it is set, it
   * also ends the slots of a guard's requests, which are otherwise renewed while they run.
   */
  public Limiter setMaxHold(Duration hold) {
    long micros = Bounds.micros(hold);
    if (micros < Bounds.MILLISECOND || micros > Bounds.MAX_PERIOD) {
      throw new IllegalArgumentException("The longest hold is 1 ms to 366 days, not " + hold + ".");
    }
    maxHold = micros;
    return this;
  }

  /**
   * Undoes {@link #setMaxHold}.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public Limiter unsetMaxHold() {
    maxHold = UNSET;
    return this;
  }

  /**
   * The companion that counts this limiter's estimates in flight. Join a claim on it, with the same
   * counter key and cost, and settle that at 0 when the true cost is known. Then a {@linkplain
   * Limit#isBudget budget} that only such estimates fill refuses with a short wait.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public Limiter reservations() {
    Limiter known = reservations;
    if (known != null) {
      return known;
    }
    synchronized (this) {
      if (reservations == null) {
        reservations = Reservations.companionOf(this);
      }
      return reservations;
    }
  }

  /**
   * An unlimited limiter for state that goes with this one, such as its bans. The Weir does not
   * list it, and its name starts with a space, so no user's limiter can have it.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public Limiter companion(String purpose) {
    return companions.computeIfAbsent(
        purpose,
        unused ->
            new Limiter(engine, " " + purpose + " " + name, List.of(Limit.unlimited()), Map.of()));
  }

  /**
   * Forgets what a key has used, and ends its pause. Slots that are held stay held.
   *
   * @return false if the store failed
   */
  public boolean reset(String key) {
    return change(Op.Verb.RESET, key, 0).join();
  }

  /** As {@link #reset}, without blocking. */
  public CompletableFuture<Boolean> resetAsync(String key) {
    return engine.onUserExecutor(change(Op.Verb.RESET, key, 0));
  }

  /**
   * Refuses every claim on a counter key for this long, up to 366 days. A later call can lengthen a
   * pause, but not shorten it.
   *
   * @return false if the store failed
   */
  public boolean pause(String key, Duration length) {
    return change(Op.Verb.PAUSE, key, Bounds.micros(length)).join();
  }

  /** As {@link #pause}, without blocking. */
  public CompletableFuture<Boolean> pauseAsync(String key, Duration length) {
    return engine.onUserExecutor(change(Op.Verb.PAUSE, key, Bounds.micros(length)));
  }

  /** How many claims in this process were {@link Outcome#GRANTED}. Peeks do not count. */
  public long grantedCount() {
    return granted.sum();
  }

  /**
   * How many claims this limiter has refused in this process, as {@link Outcome#LIMITED} or {@link
   * Outcome#UNREACHABLE}.
   */
  public long refusedCount() {
    return refused.sum();
  }

  @Override
  public String toString() {
    return name + " " + limits();
  }

  PlanLimits planLimits(@Nullable String plan) {
    Plans current = plans;
    return plan == null ? current.defaults : current.byName.getOrDefault(plan, current.defaults);
  }

  boolean hasPlan(String plan) {
    return plans.byName.containsKey(plan);
  }

  void warnOfUnknownPlan(String plan) {
    warnings.unknownPlan(plan, plans.byName.keySet());
  }

  long maxHoldMicros() {
    long hold = maxHold;
    return hold == UNSET ? DEFAULT_MAX_HOLD : hold;
  }

  boolean isMaxHoldSet() {
    return maxHold != UNSET;
  }

  private CompletableFuture<Boolean> change(Op.Verb verb, String key, long length) {
    long amount = Math.min(length, Bounds.MAX_PERIOD);
    var part = new Part(name, Part.storedKey(key), List.of(), amount, 0, null);
    return engine.change(Op.of(verb, part), onStoreFailure);
  }

  private Limiter warnIfRule() {
    if (belongsToRule) {
      warnings.changedRule();
    }
    return this;
  }

  private Limiter changed() {
    engine.waiters.wakeAll(name);
    return this;
  }

  private static Plans plans(List<Limit> defaults, Map<String, List<Limit>> byPlan) {
    Map<String, PlanLimits> byName = new HashMap<>();
    byPlan.forEach((plan, limits) -> byName.put(plan, new PlanLimits(limits)));
    return new Plans(new PlanLimits(defaults), byName);
  }
}
