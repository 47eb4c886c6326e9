package dev.weir.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.gateway.FakeApi;
import dev.weir.testing.Eventually;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The caps on alerts in docs/bounds.md. */
class BoundsTest {
  private final FakeClock clock = new FakeClock();
  private final Weir weir = Weir.builder().clock(clock).build();
  private final FakeApi receiver = new FakeApi();
  private final Webhook webhook =
      new Webhook(
          URI.create(receiver.url()), new WebhookSecret("whsec_" + "A".repeat(32)), "node", weir);

  @AfterEach
  void stop() throws IOException {
    webhook.close();
    receiver.close();
  }

  @Test
  void anAlertIsTriedTwelveTimesOver34Minutes() {
    receiver.answers(
        (head, wire) -> wire.send(FakeApi.response(500, "", "Connection: close")).rest());
    Instant start = clock.instant();

    webhook.accept(alert(true));
    for (int tries = 1; tries < 12; tries++) {
      int made = tries;
      Eventually.until("it pauses", () -> receiver.heads().size() == made && isPaused());
      assertThat(webhook.lost()).isZero();
      clock.advance(Duration.ofSeconds(1L << (tries - 1)));
    }

    Eventually.until("it is given up", () -> webhook.lost() == 1);
    assertThat(receiver.heads()).hasSize(12);
    assertThat(Duration.between(start, clock.instant()).toMinutes()).isEqualTo(34);
  }

  @Test
  void aThousandAlertsMayWaitOfWhichAHundredAreNews() {
    receiver.answers((head, wire) -> wire.rest());
    webhook.accept(alert(true));
    Eventually.until("the first is under way", () -> receiver.heads().size() == 1);

    assertThat(lostAfter(100, false)).isZero();
    assertThat(lostAfter(1, false)).isEqualTo(1);
    assertThat(lostAfter(900, true)).isEqualTo(1);
    assertThat(lostAfter(1, true)).isEqualTo(2);
  }

  /** Time that passes before the sender has set its timer would not count toward its pause. */
  private static boolean isPaused() {
    return Thread.getAllStackTraces().values().stream()
        .anyMatch(
            stack ->
                IntStream.range(1, stack.length)
                    .anyMatch(
                        i ->
                            stack[i].getClassName().equals(Webhook.class.getName())
                                && stack[i - 1].getMethodName().equals("get")));
  }

  private long lostAfter(int alerts, boolean episodic) {
    IntStream.range(0, alerts).forEach(i -> webhook.accept(alert(episodic)));
    return webhook.lost();
  }

  private Alert alert(boolean episodic) {
    return new Alert("test", clock.instant(), "A test.", Map.of(), episodic);
  }
}
