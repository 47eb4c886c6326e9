package dev.weir.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Weir;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The caps on outbound calls in docs/reference/bounds.md. */
class OutboundBoundsTest {
  private final FakeClock clock = new FakeClock();
  private final Weir weir = Weir.builder().clock(clock).build();
  private final Upstream upstream = Upstream.of(weir, weir.limiter("api", "1000/min"));

  @Test
  void retriesComeFromAReserveOf50AFifthOfCallsAndOneASecond() {
    var budget = new RetryBudget(clock);
    assertThat(spendAll(budget)).isEqualTo(50);

    IntStream.range(0, 14).forEach(call -> budget.earn());
    assertThat(spendAll(budget)).isEqualTo(2);
    budget.earn();
    assertThat(spendAll(budget)).isEqualTo(1);

    clock.advance(Duration.ofMillis(2_999));
    assertThat(spendAll(budget)).isEqualTo(2);
    clock.advance(Duration.ofDays(1));
    assertThat(spendAll(budget)).isEqualTo(50);
  }

  @ParameterizedTest
  @CsvSource({"4096, 30", "4097, 1"})
  void aHeaderPast4096CharactersIsIgnored(int length, int seconds) {
    String header = ("%-" + length + "s").formatted("30");

    assertThat(Pushback.read(429, Map.of("retry-after", header)::get).pause(clock.instant()))
        .hasSeconds(seconds);
  }

  /** A spent quota pauses nobody, and any other 429 does. */
  @ParameterizedTest
  @EnumSource
  void aCauseCountsInTheFirst16KibibytesOfABodyAndTheCallerGetsItAll(ClientKind client)
      throws Exception {
    String cause = "{\"error\": {\"code\": \"insufficient_quota\"}}";
    String within = " ".repeat(16 * 1024 - cause.length()) + cause;
    String beyond = " ".repeat(16 * 1024) + cause;
    try (var api = new ScriptedApi(clock)) {
      api.then(429, within, "Retry-After", "30").then(429, beyond, "Retry-After", "30");

      assertThat(client.send(upstream.retries(0), api.uri(), null).text())
          .isEqualTo("429 " + within);
      assertThat(upstream.readyIn()).isZero();
      assertThat(client.send(upstream.retries(0), api.uri(), null).text())
          .isEqualTo("429 " + beyond);
      assertThat(upstream.readyIn()).hasSeconds(30);
    }
  }

  private static long spendAll(RetryBudget budget) {
    return IntStream.range(0, 100).filter(retry -> budget.spend()).count();
  }
}
