package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.store.Bounds;
import dev.weir.store.Op.Verb;
import dev.weir.store.Part;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a call needs from one or more limiters. Most callers want {@link #decide}, or {@link
 * #acquireOrThrow(Duration)} to wait for room, hold a concurrency slot or settle the true cost
 * afterwards. All of a claim is charged, or none of it, so a refusal costs nothing. Immutable, so
 * it can be kept and used again.
 *
 * <pre>{@code
 * Claim call = perUser.claim("user:42").and(tokens.claim("all").cost(estimate));
 * try (Permit permit = call.acquireOrThrow(Duration.ofSeconds(10))) {
 *   Reply reply = model.chat(prompt);
 *   permit.settle(tokens, reply.totalTokens());
 * }
 * }</pre>
 *
 * <p>With the memory store, the futures of the methods that do not wait are already complete when
 * they are returned. A store failure never fails a future: it is reported as {@link
 * Outcome#STORE_FAILED}.
 */
public final class Claim {
  private static final int MAX_KEYS = 256;

  /** One counter key of one limiter. {@code custom} limits take the place of the plan's. */
  record Item(
      Limiter limiter,
      String key,
      @Nullable String plan,
      @Nullable PlanLimits custom,
      long cost,
      @Nullable Rank rank) {
    PlanLimits planLimits() {
      return custom == null ? limiter.planLimits(plan) : custom;
    }

    boolean isSameKey(Item other) {
      return limiter.equals(other.limiter) && key.equals(other.key);
    }

    boolean hasSamePlan(Item other) {
      if (custom == null) {
        return other.custom == null && Objects.equals(plan, other.plan);
      }
      return other.custom != null && custom.limits.equals(other.custom.limits);
    }

    boolean isSharedFairly() {
      return rank != null && rank.tenant() != null;
    }
  }

  final List<Item> items;

  Claim(List<Item> items) {
    this.items = items;
  }

  /**
   * This claim with another cost for each of its keys. Cost applies to rates: a claim takes one
   * concurrency slot whatever it costs.
   */
  public Claim cost(long cost) {
    checkCost(cost);
    return map(item -> new Item(item.limiter, item.key, item.plan, item.custom, cost, item.rank));
  }

  /**
   * This claim under a plan's limits. A limiter that has none for the plan uses its defaults. If no
   * limiter of the claim has the plan, the log gets one warning.
   */
  public Claim plan(String plan) {
    requireNonNull(plan, "plan");
    if (!hasPlan(plan)) {
      items.get(0).limiter.warnOfUnknownPlan(plan);
    }
    return map(item -> new Item(item.limiter, item.key, plan, item.custom, item.cost, item.rank));
  }

  /**
   * As {@link #limit(List)}, in the notation of {@link Limit#parse}.
   *
   * @throws IllegalArgumentException with what is wrong in a limit
   */
  public Claim limit(String... limits) {
    return limit(PlanLimits.parse(limits));
  }

  /**
   * This claim under limits of its own, such as those in a customer's contract. For each of its
   * counter keys they replace the plan's limits and the defaults, and they affect no other claim. A
   * counter key keeps what it has used under the same algorithm, period and zone.
   *
   * @throws IllegalArgumentException if there are none, or two differ only in amount
   */
  public Claim limit(List<Limit> limits) {
    return under(limits).apply(this);
  }

  /**
   * {@link #limit(List)} as a function, which checks the limits once for any number of claims.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public static UnaryOperator<Claim> under(List<Limit> limits) {
    var custom = new PlanLimits(limits);
    UnaryOperator<Item> change =
        item -> new Item(item.limiter, item.key, null, custom, item.cost, item.rank);
    return claim -> claim.map(change);
  }

  /**
   * This claim with a rank in the queues of its keys. Waiters are served by priority, lowest number
   * first, then by whose tenant has lately been served the least cost, then by arrival. A ranked
   * claim does not pass a waiter that is ahead of it, even with a wait of zero.
   *
   * @param tenant null to keep to the order of arrival within the priority
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public Claim rank(int priority, @Nullable String tenant) {
    var rank = new Rank(priority, tenant == null ? null : Part.storedKey(tenant));
    return map(item -> new Item(item.limiter, item.key, item.plan, item.custom, item.cost, rank));
  }

  /**
   * This claim and another, decided as one. Costs on the same key of the same limiter add up. A
   * claim has at most 256 keys.
   */
  public Claim and(Claim other) {
    if (!engine().equals(other.engine())) {
      throw new IllegalArgumentException("Claims can be joined only within one Weir.");
    }
    List<Item> joined = new ArrayList<>(items.size() + other.items.size());
    joined.addAll(items);
    for (Item item : other.items) {
      add(joined, item);
    }
    if (joined.size() > MAX_KEYS) {
      throw new IllegalArgumentException("A claim has at most " + MAX_KEYS + " keys.");
    }
    return new Claim(joined);
  }

  /** Charges the claim if it fits. It needs a free concurrency slot, but does not hold it. */
  public Decision decide() {
    return decided().join();
  }

  /** As {@link #decide}, without blocking. */
  public CompletableFuture<Decision> decideAsync() {
    return engine().onUserExecutor(decided());
  }

  /** Whether the claim would pass now, and if not, when. Charges nothing. */
  public Decision peek() {
    return ask(Verb.PEEK).join();
  }

  /** As {@link #peek}, without blocking. */
  public CompletableFuture<Decision> peekAsync() {
    return engine().onUserExecutor(ask(Verb.PEEK));
  }

  /**
   * Charges the cost unconditionally, even past the limit. Use it for work that has already been
   * done.
   */
  public Decision charge() {
    return ask(Verb.FORCE).join();
  }

  /** As {@link #charge}, without blocking. */
  public CompletableFuture<Decision> chargeAsync() {
    return engine().onUserExecutor(ask(Verb.FORCE));
  }

  /**
   * Decides now, and holds the concurrency slots until the permit is closed.
   *
   * @throws ClaimRefusedException if the claim is not allowed
   */
  public Permit acquireOrThrow() {
    return orThrow(acquire());
  }

  /**
   * Waits up to {@code maxWait} for room, as {@link #acquire(Duration)} does. It returns only a
   * permit that is allowed, so the body of a try-with-resources never runs after a refusal.
   *
   * @throws ClaimRefusedException if the claim is not allowed in time
   * @throws InterruptedException with nothing charged or held
   */
  public Permit acquireOrThrow(Duration maxWait) throws InterruptedException {
    return orThrow(acquire(maxWait));
  }

  /** As {@link #acquireOrThrow()}, but a refusal is a permit that is not {@link Permit#allowed}. */
  public Permit acquire() {
    return engine().waiters.acquire(this, 0, Runnable::run).join();
  }

  /**
   * Waits up to {@code maxWait} for room, behind earlier callers in this process who wait for the
   * same counter keys. If room is known to come later than that, the claim is refused at once. A
   * wait of zero joins no queue, and is the same as {@link #acquire()}. A refusal is returned too,
   * so check {@link Permit#allowed}, or use {@link #acquireOrThrow(Duration)}.
   *
   * <p>A claim on several counter keys waits only in the queue of the key that blocks it, so a
   * caller who is over its own limit delays nobody on a shared limit. Later claims on its other
   * keys can overtake it, and so can those whose plan has a higher limit on that key.
   *
   * @throws InterruptedException with nothing charged or held
   */
  public Permit acquire(Duration maxWait) throws InterruptedException {
    CompletableFuture<Permit> waiting =
        engine().waiters.acquire(this, Bounds.micros(maxWait), Runnable::run);
    try {
      return waiting.get();
    } catch (InterruptedException e) {
      if (!waiting.cancel(false)) {
        waiting.thenAccept(Permit::abandon);
      }
      throw e;
    } catch (ExecutionException e) {
      throw new IllegalStateException("The wait failed", e.getCause());
    }
  }

  /**
   * As {@link #acquire(Duration)}, without blocking. Cancel the future to stop waiting; nothing is
   * then charged.
   */
  public CompletableFuture<Permit> acquireAsync(Duration maxWait) {
    return engine().waiters.acquire(this, Bounds.micros(maxWait), engine().executor);
  }

  @Override
  public String toString() {
    return items.stream().map(item -> item.cost + " of " + item.limiter.name()).toList().toString();
  }

  static void checkCost(long cost) {
    if (cost < 0) {
      throw new IllegalArgumentException("A cost cannot be negative: " + cost + ".");
    }
  }

  private static Permit orThrow(Permit permit) {
    if (!permit.allowed()) {
      throw new ClaimRefusedException(permit.decision());
    }
    return permit;
  }

  private boolean hasPlan(String plan) {
    for (int i = 0; i < items.size(); i++) {
      if (items.get(i).limiter.hasPlan(plan)) {
        return true;
      }
    }
    return false;
  }

  private CompletableFuture<Decision> decided() {
    Engine engine = engine();
    return engine
        .ask(Verb.TAKE, this, false)
        .thenApply(answer -> engine.events.count(answer.decision()));
  }

  private CompletableFuture<Decision> ask(Verb verb) {
    return engine().ask(verb, this, false).thenApply(ClaimResult::decision);
  }

  boolean isRanked() {
    for (int i = 0; i < items.size(); i++) {
      if (items.get(i).rank != null) {
        return true;
      }
    }
    return false;
  }

  Engine engine() {
    return items.get(0).limiter.engine;
  }

  private Claim map(UnaryOperator<Item> change) {
    if (items.size() == 1) {
      return new Claim(List.of(change.apply(items.get(0))));
    }
    List<Item> changed = new ArrayList<>(items);
    changed.replaceAll(change);
    return new Claim(changed);
  }

  private static void add(List<Item> items, Item added) {
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      if (item.isSameKey(added)) {
        if (!item.hasSamePlan(added)) {
          throw new IllegalArgumentException(
              "One key of " + item.limiter.name() + " is claimed under two plans. Choose one.");
        }
        long sum = item.cost + added.cost;
        long cost = sum < 0 ? Long.MAX_VALUE : sum;
        items.set(i, new Item(item.limiter, item.key, item.plan, item.custom, cost, item.rank));
        return;
      }
    }
    items.add(added);
  }
}
