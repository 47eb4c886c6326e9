package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.memory.ChangeJournal;
import dev.weir.store.Bounds;
import dev.weir.store.Store;
import dev.weir.store.SystemTime;
import dev.weir.store.TimeSource;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The entry point: a store of usage, and the limiters on it. Create one for the application, with
 * {@link #inMemory}, {@code RedisWeir.connect} or {@code JdbcWeir.connect}, and get each limiter
 * from {@link #limiter(String, String...)}. Thread-safe.
 *
 * <pre>{@code
 * Weir weir = Weir.inMemory();
 * Limiter perUser = weir.limiter("chat-user", "20/min", "3/s");
 * if (perUser.allow("user:42")) { ... }
 * }</pre>
 */
public final class Weir implements AutoCloseable {
  private static final int MAX_NAME_LENGTH = 128;

  // Not the common pool: on two cores or fewer, CompletableFuture replaces that with a new thread
  // for each task.
  private static final Executor DEFAULT_EXECUTOR =
      new ForkJoinPool(
          Math.max(4, Runtime.getRuntime().availableProcessors()),
          ForkJoinPool.defaultForkJoinWorkerThreadFactory,
          null,
          true);

  private final Engine engine;
  private final InstantSource clock;
  private final LimiterRegistry limiters = new LimiterRegistry();

  private Weir(Builder builder, Store.@Nullable Opener shared) {
    FakeClock fake = builder.clock;
    TimeSource time = fake == null ? SystemTime.INSTANCE : fake.timeSource();
    Executor executor = builder.executor;
    if (executor == null) {
      executor = fake == null ? DEFAULT_EXECUTOR : Runnable::run;
    }
    this.clock = fake == null ? InstantSource.system() : fake;
    this.engine = new Engine(time, executor, builder.maxBytes, builder.maxWaiters, shared);
  }

  /** Counts in this process's memory, with the default settings. */
  public static Weir inMemory() {
    return builder().build();
  }

  /** A builder, to change the default settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** As {@link #limiter(String, List)}, in the notation of {@link Limit#parse}. */
  public Limiter limiter(String name, String... limits) {
    if (isLimit(name) && !List.of(limits).contains(name)) {
      throw new IllegalArgumentException(
          "A limiter's name comes before its limits, as in limiter(\"search\", \"" + name + "\").");
    }
    return limiter(name, PlanLimits.parse(limits));
  }

  /**
   * The limiter of this name, with these as its default limits. If it exists, its limits are
   * replaced as by {@link Limiter#setLimits(List)}. Processes on one store share usage by name.
   *
   * @param name 1 to 128 characters, with no control character and no space at either end
   */
  public Limiter limiter(String name, List<Limit> limits) {
    return define(name, limits, Map.of(), existing -> existing.setLimits(limits));
  }

  /** The limiter of this name, with its limits and plans set as by {@link Limiter#setPlans}. */
  public Limiter limiter(String name, List<Limit> defaults, Map<String, List<Limit>> byPlan) {
    return define(name, defaults, byPlan, existing -> existing.setPlans(defaults, byPlan));
  }

  /**
   * As {@link #limiter(String, List, Map)}, for a rule of a policy. Until the limiter is released,
   * any other change to its limits draws a warning.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public Limiter ruleLimiter(String name, List<Limit> defaults, Map<String, List<Limit>> byPlan) {
    Limiter limiter =
        define(name, defaults, byPlan, existing -> existing.replacePlans(defaults, byPlan));
    limiter.belongsToRule = true;
    return limiter;
  }

  /** The limiter of this name, if one was made. */
  public Optional<Limiter> find(String name) {
    return Optional.ofNullable(limiters.find(name));
  }

  /** Every limiter, by name. */
  public List<Limiter> limiters() {
    return limiters.all().stream().sorted(Comparator.comparing(Limiter::name)).toList();
  }

  /**
   * Lets a limiter be garbage-collected, for applications whose limiter names come and go. It keeps
   * working, and {@link #find} returns it, for as long as anything refers to it. Its usage stays
   * until it expires, for a later limiter of the same name. Calling {@code limiter} with its name
   * undoes the release.
   */
  public void release(Limiter limiter) {
    limiter.belongsToRule = false;
    limiters.release(limiter);
  }

  /**
   * Settles a ticket from {@link Permit#detach}, and frees its slots. A marker in the store records
   * that it was settled; a memory store that is {@linkplain Builder#maxBytes evicting} may lose
   * that marker.
   *
   * @param costs the true cost by limiter name; one that is left out keeps its estimate
   * @return true once it is done, or false if the ticket was settled before or has expired; it
   *     fails if the store does. A shared store is then retried in the background, and calling
   *     again on any node is safe.
   * @throws IllegalArgumentException if this is not a ticket or a name is not part of it; the
   *     ticket is then not used up
   */
  public CompletableFuture<Boolean> settle(String ticket, Map<String, Long> costs) {
    return engine.onUserExecutor(Ticket.read(ticket).settle(engine, costs));
  }

  /** The wall clock: the system's, or the fake one. */
  public InstantSource clock() {
    return clock;
  }

  /** Completes after this long on {@link #clock}, so that a back-off is tested without sleeping. */
  public CompletableFuture<Void> delay(Duration duration) {
    long end = engine.time.now() + Bounds.micros(duration);
    CompletableFuture<Void> passed = timerAt(end);
    engine.time.waitingUntil(end);
    return passed;
  }

  /**
   * As {@link #delay}, for a deadline that nobody waits for. It never moves a fake clock.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public CompletableFuture<Void> timeout(Duration duration) {
    return timerAt(engine.time.now() + Bounds.micros(duration));
  }

  private CompletableFuture<Void> timerAt(long time) {
    var passed = new CompletableFuture<Void>();
    TimeSource.Timer timer =
        engine.time.at(time, () -> engine.executor.execute(() -> passed.complete(null)));
    passed.whenComplete((done, cancelled) -> timer.cancel());
    return passed;
  }

  /** Adds a listener. If the store is down now, its {@code storeDown} is called at once. */
  public void addListener(Listener listener) {
    engine.events.add(requireNonNull(listener, "listener"));
  }

  /** Removes a listener. */
  public void removeListener(Listener listener) {
    engine.events.remove(listener);
  }

  /** A snapshot of this process's statistics. */
  public Stats stats() {
    return new Stats(engine);
  }

  /**
   * Forgets what every counter key has used, and ends every pause and ban, so that tests can share
   * one Weir. Limits stay as they are, and slots that are held stay held.
   *
   * @throws IllegalStateException if usage is in a shared store
   */
  public void resetAll() {
    engine.resetAll();
  }

  /**
   * Drops expired counter keys from memory now, on this thread. Weir does this by itself, so it is
   * only for tests and measurements.
   */
  public void cleanUp() {
    engine.memory.sweep();
  }

  /**
   * Starts the journal through which the server saves and restores the memory store.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public ChangeJournal startJournal() {
    return engine.memory.startJournal(Ticket.MARKER_LIMITER);
  }

  /**
   * The memory store's budget.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public long maxBytes() {
    return engine.memory.maxBytes();
  }

  /**
   * Refuses all waiting claims, and closes the connections that Weir opened. The memory store keeps
   * counting. A shared store counts as failed from now on, so each limiter follows its {@link
   * OnStoreFailure}.
   */
  @Override
  public void close() {
    engine.close();
  }

  /**
   * Whether a name parses as a limit. That means the name was left out, and the limit would
   * silently not be enforced.
   */
  private static boolean isLimit(String name) {
    if (name.isEmpty() || !Character.isDigit(name.charAt(0))) {
      return false;
    }
    try {
      Limit.parse(name);
      return true;
    } catch (IllegalArgumentException notOne) {
      return false;
    }
  }

  /** Creates the limiter of this name or, if it exists, applies {@code change} to it. */
  private Limiter define(
      String name,
      List<Limit> defaults,
      Map<String, List<Limit>> byPlan,
      UnaryOperator<Limiter> change) {
    Limiter existing = limiters.keep(name);
    if (existing != null) {
      return change.apply(existing);
    }
    if (name.isEmpty()
        || name.length() > MAX_NAME_LENGTH
        || !name.equals(name.strip())
        || name.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "A limiter's name is 1 to 128 characters, with no control character and no space at"
              + " either end.");
    }
    var made = new Limiter(engine, name, defaults, byPlan);
    existing = limiters.putIfAbsent(made);
    return existing == null ? made : change.apply(existing);
  }

  /**
   * Receives refusals and store failures; grants are only counted. It is called on the thread that
   * decided, so it must be quick and must not block.
   */
  public interface Listener {
    /** A claim was not allowed, for whatever reason. */
    default void refused(Decision decision) {}

    /** A claim was decided without the store, whether it was allowed or not. */
    default void storeFailed(Decision decision) {}

    /** An outage began. Called once for each. */
    default void storeDown(Throwable cause) {}

    /** The outage ended. */
    default void storeUp() {}
  }

  /**
   * Statistics of one process. With a shared store, the counter keys and bytes are those of the
   * in-memory fallback.
   */
  public static final class Stats {
    private final long keys;
    private final long bytes;
    private final long evictions;
    private final long abandonedSettlements;
    private final int waiters;
    private final boolean storeUp;

    private Stats(Engine engine) {
      this.keys = engine.memory.keys();
      this.bytes = engine.memory.bytes();
      this.evictions = engine.memory.evictions();
      this.abandonedSettlements = engine.store(false).abandonedSettlements();
      this.waiters = engine.waiters.count();
      this.storeUp = engine.events.isStoreUp();
    }

    /** The keys in memory, with those that have expired and are not yet swept. */
    public long keys() {
      return keys;
    }

    /** An estimate of the heap that they take. */
    public long bytes() {
      return bytes;
    }

    /** How many unexpired counter keys were evicted to make room. */
    public long evictions() {
      return evictions;
    }

    /**
     * How many settlements, refunds and releases were given up because the store never confirmed
     * them.
     */
    public long abandonedSettlements() {
      return abandonedSettlements;
    }

    /** How many claims are waiting. */
    public int waiters() {
      return waiters;
    }

    /** False during an outage. */
    public boolean storeUp() {
      return storeUp;
    }
  }

  /** The settings of a {@link Weir}. */
  public static final class Builder {
    private static final long MIN_BYTES = 4096;

    private @Nullable FakeClock clock;
    private @Nullable Executor executor;
    private long maxBytes = Math.min(Runtime.getRuntime().maxMemory(), 1L << 40) / 4;
    private int maxWaiters = 10_000;

    private Builder() {}

    /** Runs on a fake clock instead of the system's. */
    public Builder clock(FakeClock fake) {
      this.clock = requireNonNull(fake, "clock");
      return this;
    }

    /**
     * How much heap the keys may take; by default a quarter of it. Past that, expired keys go
     * first, then little-used ones, and never one that is being refused, is paused or holds a slot.
     * With nothing to evict, a new key is a store failure.
     */
    public Builder maxBytes(long bytes) {
      if (bytes < MIN_BYTES) {
        throw new IllegalArgumentException(
            "The store needs at least " + MIN_BYTES + " bytes, not " + bytes + ".");
      }
      this.maxBytes = bytes;
      return this;
    }

    /** How many claims may wait at once; by default 10,000. One more is refused at once. */
    public Builder maxWaiters(int waiters) {
      if (waiters < 0) {
        throw new IllegalArgumentException("The number of waiters cannot be negative.");
      }
      this.maxWaiters = waiters;
      return this;
    }

    /**
     * The executor that completes asynchronous results; by default a small pool of Weir's own. Pass
     * {@code Runnable::run} only if no dependent stage ever blocks. Do not pass a bounded pool
     * whose threads make blocking calls through an {@code Upstream}, since those calls wait for
     * tasks on this executor and would deadlock.
     */
    public Builder executor(Executor completions) {
      this.executor = requireNonNull(completions, "executor");
      return this;
    }

    /** A Weir that counts in memory. */
    public Weir build() {
      return new Weir(this, null);
    }

    /**
     * Builds on one of Weir's own shared stores.
     *
     * @hidden
     */
    @Internal
    @SuppressWarnings("InvalidBlockTag")
    public Weir buildOn(Store.Opener store) {
      return new Weir(this, store);
    }
  }
}
