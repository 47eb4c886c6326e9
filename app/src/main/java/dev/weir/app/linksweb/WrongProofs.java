package dev.weir.app.linksweb;

import dev.weir.Causes;
import dev.weir.Claim;
import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.app.links.LinkException;
import dev.weir.app.server.Rejection;
import dev.weir.http.Caller;
import dev.weir.http.Guard;
import dev.weir.http.Problem;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits guesses at secrets and hints, by address. Only wrong ones count, but once the limit is
 * reached a right one is refused too, or the answer would still tell them apart.
 */
final class WrongProofs {
  private static final String RULE = "wrong-proofs";

  private final Guard guard;
  private final Limiter fallback;

  /**
   * A policy that does not name the rule keeps the built-in one, so that nobody loses it unawares.
   */
  WrongProofs(Guard guard) {
    this.guard = guard;
    this.fallback = guard.weir().limiter(RULE + "-built-in", LinksWeb.WRONG_PROOFS);
  }

  /**
   * Tells what came of an attempt only if the address still has room once it is over. That is one
   * atomic question to the store, so racing guesses cannot overshoot, from any number of nodes, and
   * racing right proofs reserve nothing. The first peek spares the database a locked-out address.
   *
   * @param attempt must be a read, since its answer may be withheld
   */
  <T> CompletableFuture<T> limit(Caller who, Supplier<CompletableFuture<T>> attempt) {
    Limiter limiter =
        guard.policy().rule(RULE).flatMap(rule -> guard.weir().find(RULE)).orElse(fallback);
    Claim guess = limiter.claim("ip:" + who.address()).plan(who.plan());
    return guess
        .peekAsync()
        .thenAccept(WrongProofs::requireRoom)
        .thenCompose(room -> disclose(attempt.get(), guess));
  }

  private static <T> CompletableFuture<T> disclose(CompletableFuture<T> answer, Claim guess) {
    return answer
        .handle((value, thrown) -> isWrongProof(thrown))
        .thenCompose(wrong -> wrong ? guess.decideAsync() : guess.peekAsync())
        .thenAccept(WrongProofs::requireRoom)
        .thenCompose(room -> answer);
  }

  private static boolean isWrongProof(@Nullable Throwable thrown) {
    return thrown != null
        && Causes.unwrap(thrown) instanceof LinkException refused
        && refused.reason() == LinkException.Reason.NOT_OWNER;
  }

  private static void requireRoom(Decision decision) {
    if (!decision.allowed()) {
      throw new Rejection(refusal(decision));
    }
  }

  private static Problem refusal(Decision decision) {
    return switch (decision.outcome()) {
      case LIMITED ->
          Problem.of(
                  429, "rate_limit_exceeded", "This address sent too many wrong secrets or hints.")
              .retryAfter(decision.retryAfter())
              .with("violated-policies", List.of(RULE));
      case UNREACHABLE ->
          Problem.of(403, "limit_unreachable", "No secret or hint is accepted. Use an API key.");
      case STORE_FAILED, GRANTED ->
          Problem.of(503, "limiter_unavailable", "Secrets and hints cannot be checked now.")
              .retryAfter(decision.retryAfter());
    };
  }
}
