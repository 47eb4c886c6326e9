package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine's caps in docs/reference/bounds.md: at each it works, and one past it is refused. */
class LimiterBoundsTest {
  private final Weir weir = Weir.builder().clock(new FakeClock()).build();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      1000000000000/s          | 1000000000001/s          | 1,000,000,000,000
      1/s burst 1000000000000  | 1/s burst 1000000000001  | 1,000,000,000,000
      1000000000000 concurrent | 1000000000001 concurrent | 1,000,000,000,000
      1/1ms                    | 1/0ms                    | from 1 ms to 366 days
      1/366days                | 1/31622400001ms          | from 1 ms to 366 days
      """)
  void amountsAndPeriods(String atTheCap, String past, String reason) {
    assertThat(weir.limiter("l", atTheCap).allow("k")).isTrue();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Limit.parse(past))
        .withMessageContaining(reason);
  }

  @Test
  void aLimitIsAtMost200Characters() {
    String longest = "%-200s".formatted("5/min");

    assertThat(Limit.parse(longest)).isEqualTo(Limit.parse("5/min"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Limit.parse(longest + " "))
        .withMessageContaining("200 characters");
  }

  @Test
  void aLimiterAndAPlanHaveAtMost16Limits() {
    Limiter limiter = weir.limiter("l", limits(16)).setPlan("pro", limits(16));

    assertThat(limiter.claim("k").plan("pro").decide().usages()).hasSize(16);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> weir.limiter("l", limits(17)))
        .withMessageContaining("1 to 16");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> limiter.setPlan("pro", limits(17)))
        .withMessageContaining("1 to 16");
  }

  @Test
  void aLimitersNameIsAtMost128Characters() {
    assertThat(weir.limiter("n".repeat(128), "1/s").allow("k")).isTrue();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> weir.limiter("n".repeat(129), "1/s"))
        .withMessageContaining("128");
  }

  @Test
  void tenThousandClaimsMayWait() {
    Limiter limiter = weir.limiter("l", "1/s");
    Claim claim = limiter.claim("k");
    claim.decide();
    for (int i = 0; i < 10_000; i++) {
      claim.acquireAsync(Duration.ofDays(1));
    }

    assertThat(weir.stats().waiters()).isEqualTo(10_000);
    assertThat(claim.acquireAsync(Duration.ofDays(1)))
        .isCompletedWithValueMatching(permit -> !permit.allowed());
  }

  private static String[] limits(int count) {
    return IntStream.rangeClosed(1, count).mapToObj(i -> "1/" + i + "s").toArray(String[]::new);
  }

  @Test
  void theTicketOfTheLargestClaimSettles() {
    try (Weir large = Weir.builder().clock(new FakeClock(Instant.EPOCH)).build()) {
      String[] limits = new String[16];
      Arrays.setAll(limits, i -> "9/" + (i + 1) + "h fixed America/Argentina/ComodRivadavia");
      Limiter limiter = large.limiter("n".repeat(128), limits);
      Claim claim =
          IntStream.range(0, 256)
              .mapToObj(i -> limiter.claim("語".repeat(127) + (char) ('一' + i)))
              .reduce(Claim::and)
              .orElseThrow();

      assertThat(large.settle(claim.acquire().detach(), Map.of()).join()).isTrue();
    }
  }

  @Test
  void aLimitInPlaceOfANameIsRefused() {
    try (Weir any = Weir.inMemory()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> any.limiter("20/min", "3/s"))
          .withMessageContaining("name comes before its limits");
      assertThat(any.limiter("2fa/send", "3/s").name()).isEqualTo("2fa/send");
      assertThat(any.limiter("3/s", "3/s").name()).isEqualTo("3/s");
      assertThat(any.limiter("unlimited", "3/s").name()).isEqualTo("unlimited");
    }
  }
}
