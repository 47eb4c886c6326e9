package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WeirTest {
  private final Weir weir = Weir.builder().clock(new FakeClock()).build();
  private final Limiter tight = weir.limiter("tight", "1/min", "1/hour");
  private final Limiter loose = weir.limiter("loose", "9/min");

  @Test
  void aClaimCountsOnceForEachLimiterAndARefusalOnlyForItsCause() {
    Claim claim = tight.claim("a").and(loose.claim("a")).and(tight.claim("b"));
    claim.peek();
    claim.decide();
    claim.acquire();
    assertThat(List.of(tight.grantedCount(), tight.refusedCount())).containsExactly(1L, 1L);
    assertThat(List.of(loose.grantedCount(), loose.refusedCount())).containsExactly(1L, 0L);
  }

  @Test
  void listenersHearRefusalsAloneAndOneThatThrowsChangesNothing() {
    List<Decision> heard = new ArrayList<>();
    weir.addListener(
        new Weir.Listener() {
          @Override
          public void refused(Decision decision) {
            heard.add(decision);
            throw new AssertionError("a listener's own fault");
          }
        });
    assertThat(tight.allow("secret")).isTrue();
    assertThat(tight.allow("secret")).isFalse();
    assertThat(heard)
        .singleElement()
        .asString()
        .contains("LIMITED", "tight")
        .doesNotContain("secret");
    assertThat(tight.refusedCount()).isEqualTo(1);
  }

  @Test
  void anExecutorThatIsShutDownLeavesNobodyWaiting() {
    var clock = new FakeClock();
    ExecutorService gone = Executors.newSingleThreadExecutor();
    gone.shutdown();
    Weir own = Weir.builder().clock(clock).executor(gone).build();
    Claim claim = own.limiter("l", "1/s").claim("k");
    claim.decide();
    var pending = List.of(own.delay(Duration.ofSeconds(1)), claim.acquireAsync(Duration.ofDays(1)));

    clock.advance(Duration.ofSeconds(1));

    assertThat(pending).allSatisfy(future -> assertThat(future).isCompleted());
  }

  @Test
  void aStoreThatIsFullOfTicketsSlotsEmptiesAsTheyAreSettled() {
    Weir small = Weir.builder().clock(new FakeClock()).maxBytes(65_536).build();
    Limiter slots = small.limiter("slots", "1 concurrent").setOnStoreFailure(OnStoreFailure.DENY);
    List<String> tickets =
        IntStream.range(0, 10_000)
            .mapToObj(i -> slots.claim("k" + i).acquire())
            .takeWhile(Permit::allowed)
            .map(Permit::detach)
            .toList();

    var results = tickets.stream().map(ticket -> small.settle(ticket, Map.of())).toList();

    assertThat(results.get(0)).isCompletedExceptionally();
    assertThat(results.get(results.size() - 1)).isCompletedWithValue(true);
    assertThat(slots.claim("k0").acquire().allowed()).isTrue();
  }

  @Test
  void aMistakeInACallNamesItself() {
    Claim claim = loose.claim("a");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> claim.cost(-1))
        .withMessageContaining("negative");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> claim.and(claim.plan("pro")))
        .withMessageContaining("two plans");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> claim.and(Weir.inMemory().limiter("l", "1/s").claim("a")))
        .withMessageContaining("one Weir");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> claim.acquire().settle(tight, 1))
        .withMessageContaining("tight was not part");
    assertThatIllegalStateException().isThrownBy(claim.cost(99).acquire()::detach);
  }

  @Test
  void aTicketThatIsCutOrChangedIsRefused() {
    String ticket = loose.claim("a").acquire().detach();
    for (String damaged :
        List.of(
            "",
            "!",
            ticket.substring(0, 40),
            ticket.toUpperCase(Locale.ROOT),
            "A".repeat(1 << 20))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> weir.settle(damaged, Map.of()))
          .withMessageContaining("not a ticket");
    }
    assertThat(weir.settle(ticket, Map.of()).join()).isTrue();
  }

  @Test
  void aListenerThatIsRemovedHearsNoMore() {
    Weir weir = Weir.inMemory();
    List<Decision> heard = new ArrayList<>();
    var listener =
        new Weir.Listener() {
          @Override
          public void refused(Decision decision) {
            heard.add(decision);
          }
        };
    Limiter closed = weir.limiter("closed", "0/min");
    weir.addListener(listener);
    closed.allow("k");
    weir.removeListener(listener);
    closed.allow("k");
    assertThat(heard).hasSize(1);
  }
}
