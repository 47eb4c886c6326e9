package dev.weir.client;

import static java.util.Objects.requireNonNull;

import dev.weir.Claim;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.client.internal.RequestLine;
import dev.weir.client.internal.StatedWait;
import dev.weir.internal.Unit;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An outside API, and the limits to keep when calling it. Create one with {@link #of}, and then
 * {@link #wrap} the JDK's HTTP client, or run other work through {@link #call}. For OkHttp use
 * {@link OkHttpInterceptor}, for Spring {@link RestInterceptor} or {@link WebClientFilter}, for
 * Apache {@link ApacheInterceptor} and for gRPC {@link GrpcInterceptor}. Any other client or stream
 * starts with {@link #newCall(String, String)}.
 *
 * <pre>{@code
 * Upstream github = Upstream.of(weir, weir.limiter("github", "4500/hour", "8 concurrent"));
 * HttpClient http = github.wrap(HttpClient.newHttpClient());
 * }</pre>
 *
 * <p>Each attempt first waits for room in its limits. When the API says that its allowance is
 * exhausted, every process on the store pauses. Refusals are retried, and so are transient failures
 * where that is safe.
 *
 * <p>Make one for each API and keep it. It is immutable: methods such as {@link #and} return a
 * cheap variant, which shares the original's allowance, retry budget and counts.
 */
public final class Upstream {
  /** A call through an SDK, or any other work. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object, E extends Exception> {
    /** Makes one attempt. */
    T run() throws E;
  }

  final UpstreamState shared;
  final CallOptions options;

  private Upstream(UpstreamState shared, CallOptions options) {
    this.shared = shared;
    this.options = options;
  }

  /**
   * An API whose calls each take one unit of {@code limiter}, on the key {@code all}.
   *
   * @throws IllegalArgumentException if the limiter belongs to another Weir
   */
  public static Upstream of(Weir weir, Limiter limiter) {
    if (weir.find(limiter.name()).filter(limiter::equals).isEmpty()) {
      throw new IllegalArgumentException("The limiter " + limiter.name() + " is of another Weir.");
    }
    return new Upstream(new UpstreamState(weir, limiter), new CallOptions());
  }

  /** The name of its limiter. */
  public String name() {
    return shared.limiter.name();
  }

  /** Counts and pauses this key instead of {@code all}: for an API that limits each account. */
  public Upstream account(String key) {
    requireNonNull(key, "key");
    return with(next -> next.key = key);
  }

  /** Each attempt also needs this claim, such as the user's share. */
  public Upstream and(Claim claim) {
    Claim joined =
        options.extra == null ? requireNonNull(claim, "claim") : options.extra.and(claim);
    return with(next -> next.extra = joined);
  }

  /** Each attempt also needs this estimate. One that is refused or retried gets it back. */
  public Upstream and(Estimate estimate) {
    return and(estimate.claim()).with(next -> next.add(estimate));
  }

  /**
   * Counts the tokens of each call to a model on this counter key, as the gateway does. A call
   * reserves an estimate, and is settled at the usage that its response reports, streamed or not.
   * Call it again to count on another key too, such as the user's.
   *
   * <p>It needs {@code jackson-core} on the class path, and a client that shows its bodies: {@link
   * OkHttpInterceptor}, {@link RestInterceptor}, {@link ApacheInterceptor} or {@link
   * #newCall(String, String, byte[])}. Any other throws an {@link IllegalStateException}.
   *
   * @param tokens a limiter that the call does not otherwise claim
   * @throws IllegalArgumentException if it is this API's own limiter, or its limits are money
   */
  public Upstream countTokens(Limiter tokens, String key) {
    if (tokens.equals(shared.limiter)) {
      throw new IllegalArgumentException(
          "The limiter " + name() + " counts calls. Give the tokens a limiter of their own.");
    }
    if (tokens.limits().stream().anyMatch(limit -> limit.unit() == Unit.MONEY)) {
      throw new IllegalArgumentException(
          "The limiter "
              + tokens.name()
              + " counts money, and an Upstream knows no prices. Limit the tokens, or settle an"
              + " Estimate with the price.");
    }
    var counter = new CallOptions.TokenCounter(tokens, requireNonNull(key, "key"));
    return with(next -> next.add(counter));
  }

  /**
   * Whether {@link #countTokens} may set {@code stream_options.include_usage} in a chat stream's
   * request; by default it may. The extra chunk is kept from a caller that did not ask for it. Turn
   * it off for a server that rejects that option.
   */
  public Upstream askUsage(boolean ask) {
    return with(next -> next.askUsage = ask);
  }

  /**
   * No attempt starts later than this after the call began; by default 1 minute. With zero, a call
   * never waits.
   */
  public Upstream within(Duration deadline) {
    Duration checked = checked("deadline", deadline);
    return with(next -> next.deadline = checked);
  }

  /** How many times a call may be tried again, from 0 to the default of 5. */
  public Upstream retries(int retries) {
    if (retries < 0 || retries > CallOptions.MAX_RETRIES) {
      throw new IllegalArgumentException(
          "A call can have 0 to " + CallOptions.MAX_RETRIES + " retries, not " + retries + ".");
    }
    return with(next -> next.retries = retries);
  }

  /** The longest that one response can pause everyone; by default 1 hour. */
  public Upstream maxPause(Duration longest) {
    Duration checked = checked("longest pause", longest);
    return with(next -> next.maxPause = checked);
  }

  /**
   * Declares that calls may be repeated after a fault. An HTTP write with no {@code
   * Idempotency-Key} is given one, so use this only with an API that honours that header.
   */
  public Upstream idempotent() {
    return with(next -> next.idempotent = true);
  }

  /**
   * Teaches {@link #call} what an SDK's exception says. The reader returns null for one that says
   * nothing. It is also tried on an exception's causes.
   */
  public <E extends Exception> Upstream reading(
      Class<E> type, Function<? super E, @Nullable Pushback> reader) {
    return with(next -> next.add(e -> type.isInstance(e) ? reader.apply(type.cast(e)) : null));
  }

  /**
   * A client that sends through {@code client} under this guard. When retries end, the caller gets
   * the last response or failure; when no attempt can start, a {@link CallRefusedException}.
   *
   * <p>A concurrency slot is held until the body has been read or closed. A request's own timeout
   * applies to each attempt. WebSockets pass unguarded, and it is {@code client} that you close.
   */
  public HttpClient wrap(HttpClient client) {
    return new GuardedHttpClient(
        checkCountsNoTokens("a wrapped HttpClient"), requireNonNull(client, "client"));
  }

  /**
   * Begins an HTTP call whose attempts you send and report yourself. Its deadline starts now. A
   * write is retried after a fault only if this is {@link #idempotent}, and any {@code
   * Idempotency-Key} is yours to send.
   *
   * @param path without the query. With the method, it tells which of the API's limits apply.
   */
  public OutboundCall newCall(String method, String path) {
    return new OutboundCall(this, new RequestLine(method.toUpperCase(Locale.ROOT), path), null);
  }

  /**
   * As {@link #newCall(String, String)}, with the request's body for {@link #countTokens}. Send the
   * call's {@link OutboundCall#editedBody} if it has one, and read the response through {@link
   * Attempt#wrap}.
   */
  public OutboundCall newCall(String method, String path, byte[] body) {
    var line = new RequestLine(method.toUpperCase(Locale.ROOT), path);
    boolean metered = MeteredRequest.isNeeded(this, line.method(), path);
    return new OutboundCall(
        this, line, null, metered ? new MeteredRequest(this, path, body) : null);
  }

  /** As {@link #newCall(String, String)}, for work that is not one HTTP request. */
  public OutboundCall newCall() {
    return new OutboundCall(this, null, null);
  }

  /**
   * Runs {@code work} on this thread once it has room. Turn the SDK's own retries off, since they
   * would not be counted. Its concurrency slots are freed when it returns, so a stream that is read
   * afterwards needs {@link #newCall()} or an interceptor.
   *
   * @throws E the last attempt's failure
   * @throws CallRefusedException if there is no room within the deadline
   */
  public <T extends @Nullable Object, E extends Exception> T call(Work<T, E> work)
      throws E, CallRefusedException, InterruptedException {
    OutboundCall call = newCall();
    while (true) {
      try (Attempt attempt = call.attempt()) {
        try {
          T result = work.run();
          attempt.responded(Pushback.NONE);
          return result;
        } catch (Exception e) {
          if (!attempt.failed(e)) {
            throw e;
          }
        }
      }
    }
  }

  /**
   * As {@link #call}, without blocking. Cancel the future to stop waiting and retrying. Work that
   * has begun is not cancelled, and holds its concurrency slots until it ends.
   */
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> work) {
    return AsyncCall.start(
        newCall(),
        attempt -> uncancellable(work.get()),
        (attempt, failure) -> {
          try (attempt) {
            return failure == null ? attempt.responded(Pushback.NONE) : attempt.failed(failure);
          }
        });
  }

  /**
   * How long until a call would have room: zero if it has now. Nothing is charged or reserved.
   * Under {@link #countTokens} it asks for about 1,000 tokens, so a long prompt may need longer.
   *
   * @throws CallRefusedException if it never will
   */
  public Duration readyIn() throws CallRefusedException {
    Claim claim = claim(shared.pauses.kinds.kindOf(null));
    var decision = MeteredRequest.reservingForSmallCall(claim, options.tokenCounters).peek();
    if (!decision.allowed() && decision.retryAfter().isZero()) {
      throw new CallRefusedException(name(), decision, false);
    }
    return decision.retryAfter();
  }

  /** This process's counts for the API, which go on growing. */
  public Stats stats() {
    return shared.stats;
  }

  @Override
  public String toString() {
    return "Upstream " + shared.limiter;
  }

  /** What an attempt of this kind needs. */
  Claim claim(@Nullable String kind) {
    Claim own = shared.pauses.including(shared.limiter.claim(options.key), options.key, kind);
    return options.extra == null ? own : own.and(options.extra);
  }

  /** For a client that cannot count tokens, and must not leave their limit unenforced. */
  Upstream checkCountsNoTokens(String what) {
    if (!options.tokenCounters.isEmpty()) {
      throw new IllegalStateException(
          "The upstream "
              + name()
              + " cannot count the tokens of "
              + what
              + ". Use an Estimate in place of countTokens, or send the call through OkHttp,"
              + " Spring's RestClient, Apache HttpClient or newCall(method, path, body).");
    }
    return this;
  }

  /** With a deadline no later than the client's own. */
  Upstream withinAtMost(Duration timeout) {
    return within(StatedWait.min(options.deadline, timeout));
  }

  private Upstream with(Consumer<CallOptions> change) {
    CallOptions next = options.copy();
    change.accept(next);
    return new Upstream(shared, next);
  }

  /** Cancelling a future seldom stops its work, which would then run without its slot. */
  private static <T extends @Nullable Object> CompletableFuture<T> uncancellable(
      CompletionStage<T> work) {
    CompletableFuture<T> ended =
        new CompletableFuture<>() {
          @Override
          public boolean cancel(boolean interrupt) {
            return false;
          }
        };
    work.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            ended.complete(value);
          } else {
            ended.completeExceptionally(failure);
          }
        });
    return ended;
  }

  private static Duration checked(String what, Duration length) {
    if (length.isNegative()) {
      throw new IllegalArgumentException("The " + what + " cannot be negative: " + length + ".");
    }
    return StatedWait.min(length, StatedWait.MAX_WAIT);
  }

  /** Live counts since the {@link Upstream} was made. */
  public static final class Stats {
    final LongAdder calls = new LongAdder();
    final LongAdder waits = new LongAdder();
    final LongAdder waitedMillis = new LongAdder();
    final LongAdder retries = new LongAdder();
    final LongAdder refusals = new LongAdder();
    final LongAdder turnedAway = new LongAdder();

    Stats() {}

    /** Calls begun, however many attempts each took. */
    public long calls() {
      return calls.sum();
    }

    /** Attempts that waited 10 ms or more for their claim. */
    public long waits() {
      return waits.sum();
    }

    /** The length of those waits together. */
    public Duration waited() {
      return Duration.ofMillis(waitedMillis.sum());
    }

    /** Attempts after the first of their call. */
    public long retries() {
      return retries.sum();
    }

    /** Attempts that the upstream refused for a limit: its 429s, in any dialect. */
    public long refusals() {
      return refusals.sum();
    }

    /** Calls that ended in a {@link CallRefusedException}. */
    public long turnedAway() {
      return turnedAway.sum();
    }

    @Override
    public String toString() {
      return "Stats[calls="
          + calls()
          + ", waits="
          + waits()
          + ", waited="
          + waited()
          + ", retries="
          + retries()
          + ", refusals="
          + refusals()
          + ", turnedAway="
          + turnedAway()
          + "]";
    }
  }
}
