package dev.weir.client;

import dev.weir.Claim;
import dev.weir.client.internal.RequestLine;
import dev.weir.client.internal.StatedWait;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One call to an {@link Upstream}, for a client or a stream that has no adapter. Take an {@link
 * #attempt}, send the request, report the response and close the attempt. If the report advises a
 * retry, take another.
 *
 * <pre>{@code
 * OutboundCall call = github.newCall("GET", "/user");
 * while (true) {
 *   try (Attempt attempt = call.attempt()) {
 *     Response response = client.get("/user");
 *     if (!attempt.responded(Pushback.read(response.status(), response::header))) {
 *       return response.text();
 *     }
 *   }
 * }
 * }</pre>
 *
 * <p>The attempts share the call's deadline and its number of retries. Any thread may use it.
 */
public final class OutboundCall {
  private static final Duration MAX_JITTER = Duration.ofSeconds(5);
  private static final int MAX_BACKOFF_DOUBLINGS = 3;
  private static final long CANCEL_POLL_MILLIS = 100;

  final Upstream upstream;
  final UpstreamState shared;
  final CallOptions options;

  /** Null for arbitrary work. */
  final @Nullable RequestLine request;

  /** The {@code Idempotency-Key} that an adapter must add, or null if the request needs none. */
  final @Nullable String newKey;

  /** Whether the call may be repeated even if it was carried out. */
  final boolean safe;

  /** Null unless its tokens are counted. */
  final @Nullable MeteredRequest metered;

  private final Instant deadline;

  // Guarded by this.
  private int retries;
  private @Nullable Throwable lastFailure;

  /** The wait before the next attempt, or null if there is to be none. */
  private @Nullable Duration backOff = Duration.ZERO;

  /** For a client that does not show its request's body. */
  OutboundCall(Upstream upstream, @Nullable RequestLine request, @Nullable String givenKey) {
    this(upstream, request, givenKey, null);
  }

  /**
   * @param givenKey the request's own {@code Idempotency-Key}
   */
  OutboundCall(
      Upstream upstream,
      @Nullable RequestLine request,
      @Nullable String givenKey,
      @Nullable MeteredRequest metered) {
    if (request == null) {
      upstream.checkCountsNoTokens("work that is not an HTTP request");
    } else if (metered == null
        && MeteredRequest.isNeeded(upstream, request.method(), request.path())) {
      upstream.checkCountsNoTokens("a request whose body is not shown");
    }
    this.metered = metered;
    this.upstream = upstream;
    this.shared = upstream.shared;
    this.options = upstream.options;
    this.request = request;
    boolean safeAsItIs = request != null && RetrySafety.isSafe(request.method(), givenKey);
    this.safe = safeAsItIs || options.idempotent;
    this.newKey = request != null && safe && !safeAsItIs ? UUID.randomUUID().toString() : null;
    this.deadline = now().plus(options.deadline);
    shared.stats.calls.increment();
    shared.budget.earn();
    CallTally.count();
  }

  /**
   * The body to send in place of the one given to {@link Upstream#newCall(String, String, byte[])}.
   * It is present only for a stream that must be {@linkplain Upstream#askUsage asked for its
   * usage}.
   */
  public Optional<byte[]> editedBody() {
    return metered != null && metered.edited ? Optional.of(metered.body.clone()) : Optional.empty();
  }

  /**
   * Waits until the next attempt may be sent: for the back-off of a retry, any pause, room in the
   * limits and its turn at the API's pace.
   *
   * @throws CallRefusedException if that is not within the deadline
   * @throws InterruptedException with nothing charged or held
   * @throws IllegalStateException if the last attempt did not advise a retry
   */
  public Attempt attempt() throws CallRefusedException, InterruptedException {
    return attempt(() -> false);
  }

  /**
   * As {@link #attempt()}, without blocking. Cancel the future to stop waiting; nothing is then
   * charged. If it is too late to cancel, close the attempt.
   */
  public CompletableFuture<Attempt> attemptAsync() {
    return new Admission(this).start(takeBackOff());
  }

  /** As {@link #attempt()}, where {@code cancelled} is treated as an interrupt. */
  Attempt attempt(BooleanSupplier cancelled) throws CallRefusedException, InterruptedException {
    CompletableFuture<Attempt> admitted = attemptAsync();
    try {
      while (!isDone(admitted)) {
        if (cancelled.getAsBoolean()) {
          throw new InterruptedException("The call was cancelled.");
        }
      }
      return admitted.join();
    } catch (InterruptedException e) {
      if (!admitted.cancel(false)) {
        admitted.thenAccept(Attempt::abandon);
      }
      throw e;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof CallRefusedException refused) {
        refused.fillInStackTrace();
        throw refused;
      }
      throw e.getCause() instanceof RuntimeException bug ? bug : new IllegalStateException(e);
    }
  }

  /** What an attempt of this kind needs. */
  Claim claim(@Nullable String kind) {
    Claim claim = upstream.claim(kind);
    return metered == null ? claim : metered.reserving(claim, options.tokenCounters);
  }

  /**
   * Schedules a retry if one is allowed. The jitter is cut short if it alone would pass the
   * deadline.
   *
   * @param stated the wait that the upstream asked for, if any
   */
  synchronized boolean scheduleRetry(@Nullable Duration stated) {
    Duration base = stated == null ? backOffStep() : stated;
    Duration wanted = base.plus(jitter(base));
    Duration left = left();
    if (retries >= options.retries
        || (stated == null ? wanted : stated).compareTo(left) > 0
        || !shared.budget.spend()) {
      return false;
    }
    retries++;
    backOff = StatedWait.min(wanted, left);
    return true;
  }

  synchronized boolean isRetrying() {
    return retries > 0;
  }

  synchronized void setLastFailure(Throwable failure) {
    lastFailure = failure;
  }

  synchronized @Nullable Throwable lastFailure() {
    return lastFailure;
  }

  /** The time until the deadline. */
  Duration left() {
    return StatedWait.min(
        options.deadline, StatedWait.max(Duration.ZERO, Duration.between(now(), deadline)));
  }

  Instant now() {
    return shared.weir.clock().instant();
  }

  static Duration jitter(Duration wait) {
    long maxMillis = StatedWait.min(MAX_JITTER, wait.dividedBy(4)).toMillis();
    return Duration.ofMillis(ThreadLocalRandom.current().nextLong(maxMillis + 1));
  }

  private synchronized Duration takeBackOff() {
    Duration wait = backOff;
    if (wait == null) {
      throw new IllegalStateException(
          "The last attempt of this call to "
              + upstream.name()
              + " did not advise a retry. Start another with newCall.");
    }
    backOff = null;
    return wait;
  }

  /** 1, 2, 4, 8 and 8 s. */
  private Duration backOffStep() {
    return Duration.ofSeconds(1L << Math.min(retries, MAX_BACKOFF_DOUBLINGS));
  }

  private static boolean isDone(CompletableFuture<?> future)
      throws InterruptedException, ExecutionException {
    try {
      future.get(CANCEL_POLL_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException stillWaiting) {
      return false;
    }
  }
}
