package dev.weir;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who goes next when claims wait: across plans, priorities and tenants. */
class FairQueueTest {
  private static final Duration LONG = ofHours(5);

  private final FakeClock clock = new FakeClock();
  private final Weir weir = Weir.builder().clock(clock).build();
  private final List<String> served = new ArrayList<>();
  private final List<Permit> permits = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"unlimited", "4 concurrent", "100/min"})
  void aFreeSlotGoesToAPlanThatMayUseItWhileAnotherPlanWaits(String interactiveLimit) {
    Claim slots = weir.limiter("slots", "4 concurrent").claim("all");
    Claim cap = weir.limiter("cap", interactiveLimit).setPlan("batch", "3 concurrent").claim("all");
    send("batch", slots.and(cap.plan("batch")), 10);
    send("interactive", slots.and(cap), 2);
    assertThat(served).containsExactly("batch", "batch", "batch", "interactive");
    permits.get(3).close();
    assertThat(served).hasSize(5).endsWith("interactive");
    permits.get(4).close();
    permits.get(0).close();
    assertThat(served).hasSize(6).endsWith("batch");
  }

  @Test
  void aPlanWithAHigherRateDoesNotWaitBehindALowerOneButHoldsThatUp() {
    Claim pro = weir.limiter("l", "10/min").setPlan("free", "4/min").claim("all");
    send("free", pro.plan("free").cost(3), 2);
    send("pro", pro, 1);
    assertThat(served).containsExactly("free", "pro");
    clock.advance(ofMinutes(1));
    send("large", pro.cost(10), 1);
    send("free", pro.plan("free"), 1);
    assertThat(served).hasSize(3);
    clock.advance(ofMinutes(2));
    assertThat(served).endsWith("large", "free");
  }

  @Test
  void aWaiterThatHasNoSlotKeepsNoRateFromOthers() {
    Claim tokens = weir.limiter("tokens", "10/min").claim("all");
    Claim batch = tokens.and(weir.limiter("cap", "1 concurrent").claim("all"));
    send("batch", batch.cost(6), 2);
    send("interactive", tokens, 1);
    assertThat(served).containsExactly("batch", "interactive");
  }

  @Test
  void aClaimThatCostsNothingDoesNotWaitBehindARate() {
    Claim claim = weir.limiter("l", "10/min", "5 concurrent").claim("all");
    send("large", claim.cost(6), 2);
    send("free", claim.cost(0), 1);
    assertThat(served).containsExactly("large", "free");
  }

  @Test
  void priorityHoldsAcrossPlansThatShareOneRate() {
    Claim claim = weir.limiter("l", "1/s").setPlan("batch", "1/s", "9 concurrent").claim("all");
    send("batch", claim.plan("batch").rank(1, null), 3);
    send("interactive", claim.rank(0, null), 2);
    clock.advance(ofSeconds(4));
    assertThat(served).containsExactly("batch", "interactive", "interactive", "batch", "batch");
  }

  @Test
  void tenantsShareCostAndNotCalls() {
    Claim claim = weir.limiter("l", "10/s burst 10").claim("all");
    send("large", claim.cost(10).rank(0, "large"), 200);
    send("small", claim.rank(0, "small"), 2_000);
    clock.advance(ofSeconds(100));
    assertThat(count("large")).isBetween(50, 51);
    assertThat(count("small")).isBetween(495, 510);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theTrueCostCountsWhetherAPermitOrATicketSettlesIt(boolean byTicket) {
    Limiter limiter = weir.limiter("l", "1 concurrent");
    send("dear", limiter.claim("all").cost(10).rank(0, "dear"), 100);
    send("cheap", limiter.claim("all").cost(10).rank(0, "cheap"), 100);
    for (int i = 0; i < 99; i++) {
      long cost = served.get(i).equals("dear") ? 20 : 2;
      if (byTicket) {
        weir.settle(permits.get(i).detach(), Map.of("l", cost)).join();
      } else {
        permits.get(i).settle(limiter, cost);
        permits.get(i).close();
      }
    }
    assertThat(served).hasSize(100);
    assertThat(count("dear")).isBetween(9, 11);
  }

  @Test
  void aTenantThatUsedUpTheLimitBeforeAnyoneWaitedGoesSecond() {
    Claim claim = weir.limiter("l", "10/min burst 10").claim("all");
    send("first", claim.rank(0, "first"), 15);
    send("second", claim.rank(0, "second"), 1);
    clock.advance(ofSeconds(6));
    assertThat(served).hasSize(11).endsWith("second");
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "1, 9", "1, 200", "300, 3", "300, 9", "300, 200"})
  void anIdleTenantSavesUpNoCredit(int callsBefore, int idleSeconds) {
    Claim claim = weir.limiter("l", "10/s burst 1").claim("all");
    send("idle", claim.rank(0, "idle"), callsBefore);
    send("busy", claim.rank(0, "busy"), 5_000);
    clock.advance(ofSeconds(callsBefore / 5 + idleSeconds));
    assertThat(count("idle")).isEqualTo(callsBefore);
    served.clear();
    send("idle", claim.rank(0, "idle"), 500);
    clock.advance(ofSeconds(10));
    assertThat(count("idle")).isBetween(50, 51);
  }

  @Test
  void aLightTenantsBurstGoesBeforeAFloodButOnlyByWhatItLatelyUsed() {
    Claim claim = weir.limiter("l", "1/s").claim("all");
    send("busy", claim.rank(0, "busy"), 1_000);
    for (int i = 0; i < 100; i++) {
      send("light", claim.rank(0, "light"), 1);
      clock.advance(ofSeconds(5));
    }
    served.clear();
    send("light", claim.rank(0, "light"), 500);
    clock.advance(ofSeconds(100));
    assertThat(served.subList(0, 5)).containsOnly("light");
    assertThat(count("light") - count("busy")).isBetween(5, 10);
  }

  @Test
  void largeRefundsPutNoNewcomerBehind() {
    Limiter limiter = weir.limiter("l", "10 concurrent");
    Claim claim = limiter.claim("all");
    send("busy", claim.cost(1_000).rank(0, "busy"), 100);
    permits.forEach(permit -> permit.settle(limiter, 1));
    send("new", claim.cost(1_000).rank(0, "new"), 1);
    permits.get(0).close();
    permits.get(1).close();
    assertThat(served).contains("new");
  }

  @Test
  void aDebtIsForgottenAfterFiveIdleMinutes() {
    Limiter limiter = weir.limiter("l", "1 concurrent");
    Claim claim = limiter.claim("all");
    try (Permit permit = claim.rank(0, "debtor").acquire()) {
      permit.settle(limiter, 1_000_000);
    }
    clock.advance(ofMinutes(5));
    send("other", claim.rank(0, "other"), 5);
    send("debtor", claim.rank(0, "debtor"), 1);
    permits.get(0).close();
    assertThat(served).containsExactly("other", "debtor");
  }

  @Test
  void aLargeClaimIsNotStarvedByAStreamOfSmallOnesFromNewTenants() {
    Claim claim = weir.limiter("l", "10/s burst 10").claim("all");
    send("large", claim.cost(10).rank(0, "large"), 2);
    for (int i = 0; i < 100; i++) {
      send("small", claim.rank(0, "tenant " + i), 1);
      clock.advance(Duration.ofMillis(100));
    }
    assertThat(count("large")).isEqualTo(2);
    assertThat(count("small")).isGreaterThan(80);
  }

  @Test
  void aClaimThatWillNotWaitPassesOnlyIfItsTurnIsFirst() {
    Claim claim = weir.limiter("l", "10/min").claim("all");
    send("large", claim.cost(6).rank(1, "a"), 2);
    Decision behind = claim.rank(1, "a").acquireAsync(ZERO).getNow(null).decision();
    assertThat(behind.retryAfter()).isEqualTo(ofMinutes(1));
    assertThat(claim.rank(0, "a").acquireAsync(ZERO).getNow(null).allowed()).isTrue();
  }

  @Test
  void aFullQueueDropsTheNewestOfTheLongestBacklog() {
    Claim claim = limitedTo(4);
    var flood = waiters(claim.rank(0, "flood"), 5);
    assertThat(flood)
        .extracting(CompletableFuture::isDone)
        .containsExactly(false, false, false, false, true);
    var light = waiters(claim.rank(0, "light"), 3);
    assertThat(light).extracting(CompletableFuture::isDone).containsExactly(false, false, true);
    assertThat(flood.subList(0, 2)).noneMatch(CompletableFuture::isDone);
    assertThat(flood.subList(2, 5))
        .allMatch(dropped -> dropped.getNow(null).decision().outcome() == Outcome.LIMITED);
  }

  @Test
  void ofTwoBacklogsAsLongTheLowerPriorityLoses() {
    Claim claim = limitedTo(1);
    var batch = claim.rank(1, "a").acquireAsync(LONG);
    var interactive = claim.rank(0, "b").acquireAsync(LONG);
    assertThat(batch.getNow(null).allowed()).isFalse();
    assertThat(claim.rank(1, "c").acquireAsync(LONG)).isDone();
    assertThat(interactive).isNotDone();
  }

  @Test
  void onlyTheLatestIdleTenantsAreRemembered() {
    var shares = new FairShares(clock.timeSource());
    Claim claim = weir.limiter("l", "1/s").claim("all");
    List<QueueEntry> tenants = new ArrayList<>();
    for (int i = 0; i < 10_100; i++) {
      tenants.add(QueueEntry.of(claim.rank(0, "tenant " + i).items.get(0)));
      shares.correct(tenants.get(i), 1, 100);
    }
    assertThat(tenants.subList(0, 100)).allMatch(tenant -> shares.position(tenant) == 0);
    assertThat(tenants.subList(100, 10_100)).allMatch(tenant -> shares.position(tenant) == 99);
  }

  /** A claim on a limit that is used up, in a Weir with room for this many waiters. */
  private Claim limitedTo(int waiters) {
    Weir small = Weir.builder().clock(clock).maxWaiters(waiters).build();
    Claim claim = small.limiter("l", "1/min").claim("all");
    claim.decide();
    return claim;
  }

  private static List<CompletableFuture<Permit>> waiters(Claim claim, int count) {
    return Stream.generate(() -> claim.acquireAsync(LONG)).limit(count).toList();
  }

  private void send(String name, Claim claim, int count) {
    for (int i = 0; i < count; i++) {
      claim
          .acquireAsync(LONG)
          .thenAccept(
              permit -> {
                served.add(permit.allowed() ? name : "refused");
                permits.add(permit);
              });
    }
  }

  private int count(String name) {
    return Collections.frequency(served, name);
  }
}
