package dev.weir.http;

import dev.weir.Claim;
import dev.weir.Decision;
import dev.weir.Internal;
import dev.weir.Permit;
import dev.weir.Weir;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The guard's answer to one request. Close it when the response ends or the client leaves. Any
 * thread may use it, no method blocks, and refunds and closing take effect once.
 */
public final class Verdict implements AutoCloseable {
  /** A shadow rule's own decision, which a request does not wait for. */
  record Shadow(
      Charge charge, CompletableFuture<Permit> permit, CompletableFuture<Ruling> ruling) {}

  private final Check check;
  private final @Nullable Decision decision;
  private final @Nullable Permit permit;
  private final List<Ruling> enforced;
  private final List<Shadow> shadows;
  private volatile @Nullable Problem problem;

  /** The enforced rules as {@link #pause} left them. */
  private volatile @Nullable List<Ruling> paused;

  Verdict(
      Check check,
      @Nullable Decision decision,
      @Nullable Permit permit,
      List<Ruling> enforced,
      List<Shadow> shadows) {
    this.check = check;
    this.decision = decision;
    this.permit = permit;
    this.enforced = enforced;
    this.shadows = shadows;
  }

  /**
   * Blocks for a verdict. If the thread is interrupted, nothing stays charged or held.
   *
   * @hidden
   */
  @Internal
  @SuppressWarnings("InvalidBlockTag")
  public static Verdict await(CompletableFuture<Verdict> verdict) throws ExecutionException {
    try {
      return verdict.get();
    } catch (InterruptedException e) {
      verdict.cancel(false);
      verdict.thenAccept(Verdict::abandon);
      Thread.currentThread().interrupt();
      throw new ExecutionException("The thread was interrupted while it waited for room.", e);
    } catch (ExecutionException e) {
      throw new ExecutionException("The limits could not be checked.", e.getCause());
    }
  }

  /** Whether the request may go ahead. If not, answer it with {@link #problem}. */
  public boolean allowed() {
    return check.refusal() == null && (decision == null || decision.allowed());
  }

  /**
   * Why the request may not go ahead.
   *
   * @throws IllegalStateException if it may
   */
  public Problem problem() {
    Problem known = problem;
    if (known == null) {
      known =
          decision == null || decision.allowed()
              ? check.refusal()
              : new Refusal(decision, enforced).toProblem(check.policy.responses);
      problem = known;
    }
    if (known == null) {
      throw new IllegalStateException("This request was allowed, so it has no problem.");
    }
    return known;
  }

  /** The engine's decision over the enforced rules, if any applied. */
  public Optional<Decision> decision() {
    return Optional.ofNullable(decision);
  }

  /**
   * Who called.
   *
   * @throws IllegalStateException for a claim by name, which has keys and no caller
   */
  public Caller caller() {
    return check.caller();
  }

  /** Each enforced rule that applied, then each shadow rule whose answer has come. */
  public List<Ruling> rulings() {
    if (shadows.isEmpty()) {
      return Collections.unmodifiableList(enforced);
    }
    Stream<Ruling> answered =
        shadows.stream()
            .map(Shadow::ruling)
            .filter(CompletableFuture::isDone)
            .map(CompletableFuture::join);
    return Stream.concat(enforced.stream(), answered).toList();
  }

  /**
   * Gives the headers that the response must carry, whatever its status. For a refusal they include
   * the problem's.
   *
   * @param set replaces a header
   * @param add adds a line to a header that the app may have set too
   */
  public void writeHeaders(BiConsumer<String, String> set, BiConsumer<String, String> add) {
    boolean refused = !allowed();
    LimitHeaders.write(Objects.requireNonNullElse(paused, enforced), check.policy.responses, set);
    if (refused) {
      problem().writeHeaders(set);
    }
    String origin = check.origin();
    if (origin != null && (refused || !enforced.isEmpty())) {
      check.policy.responses.writeCors(origin, refused, set, add);
    }
  }

  /** Tells the status of the response, and so refunds each rule whose {@code refund-on} has it. */
  public void responded(int status) {
    if (!check.has(Rule.Feature.REFUND_ON)) {
      return;
    }
    for (Charge charge : check.enforced) {
      if (permit != null && charge.rule().refunds(status)) {
        permit.settle(charge.limiter(), 0);
      }
    }
    for (Shadow shadow : shadows) {
      if (shadow.charge.rule().refunds(status)) {
        shadow.permit.thenAccept(Permit::refund);
      }
    }
  }

  /** Whether {@link #pause} would do anything, and so the upstream's headers are worth reading. */
  public boolean followsUpstream() {
    return check.has(Rule.Feature.FOLLOW_UPSTREAM) && check.followsUpstream;
  }

  /**
   * Pauses the key of each {@code follow-upstream} rule, on every node, up to its {@code
   * max-pause}. Headers that are written afterwards show nothing left until then.
   */
  public void pause(Duration asked) {
    if (followsUpstream()) {
      Stream.concat(check.enforced.stream(), check.shadowed.stream())
          .filter(charge -> charge.rule().uses(Rule.Feature.FOLLOW_UPSTREAM))
          .forEach(
              charge -> charge.limiter().pauseAsync(charge.key(), pauseOf(charge.rule(), asked)));
      paused =
          Objects.requireNonNullElse(paused, enforced).stream()
              .map(
                  ruling ->
                      ruling.rule().uses(Rule.Feature.FOLLOW_UPSTREAM)
                          ? ruling.pausedFor(pauseOf(ruling.rule(), asked))
                          : ruling)
              .toList();
    }
  }

  /**
   * Hands the charges and slots over as a ticket for {@link Weir#settle}. A shadow rule is settled
   * like any other, unless it would have refused: then it counts nothing.
   *
   * <p>A claim by name waits for its shadow rules, but a request does not. One whose answer is not
   * yet among the {@link #rulings} keeps its estimate and frees its slot.
   *
   * @return empty if the request was refused, or no rule applied
   * @see Permit#detach
   */
  public Optional<String> detach() {
    Map<Claim, @Nullable Permit> beside = new LinkedHashMap<>();
    for (Shadow shadow : shadows) {
      beside.put(shadow.charge.claim(), shadow.permit.exceptionally(failure -> null).getNow(null));
    }
    Optional<String> ticket =
        allowed() && (permit != null || !beside.isEmpty())
            ? Optional.of(Permit.detach(permit, beside))
            : Optional.empty();
    close();
    return ticket;
  }

  /** Frees the request's concurrency slots. */
  @Override
  public void close() {
    if (permit != null) {
      permit.close();
    }
    shadows.forEach(shadow -> shadow.permit.thenAccept(Permit::close));
  }

  @Override
  public String toString() {
    return (allowed() ? "allowed" : problem().code()) + " " + rulings();
  }

  /** Undoes the charges of a request that left before its answer came. */
  void abandon() {
    if (permit != null) {
      permit.refund();
    }
    shadows.forEach(shadow -> shadow.permit.thenAccept(Permit::refund));
    close();
  }

  private static Duration pauseOf(Rule rule, Duration asked) {
    return Collections.min(List.of(asked, rule.maxPause()));
  }
}
