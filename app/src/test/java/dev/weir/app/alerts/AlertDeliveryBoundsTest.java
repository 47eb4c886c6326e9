package dev.weir.app.alerts;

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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The caps on alerts in docs/reference/bounds.md. */
class AlertDeliveryBoundsTest {
  private final FakeClock clock = new FakeClock();
  private final Weir weir = Weir.builder().clock(clock).build();
  private final FakeApi receiver = new FakeApi();
  private final AtomicInteger pauses = new AtomicInteger();
  private volatile Duration lastPause;
  private final WebhookSender webhook =
      new WebhookSender(
          new Webhook(
              URI.create(receiver.url()),
              AlertFormat.STANDARD,
              new WebhookSecret("whsec_" + "A".repeat(32)),
              "node"),
          clock,
          this::pause,
          weir::delay);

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
      Eventually.until("it pauses", () -> pauses.get() == made);
      assertThat(webhook.lost()).isZero();
      clock.advance(Duration.ofSeconds(1L << (tries - 1)));
    }

    Eventually.until("it is given up", () -> webhook.lost() == 1);
    assertThat(receiver.heads()).hasSize(12);
    assertThat(Duration.between(start, clock.instant()).toMinutes()).isEqualTo(34);
  }

  @ParameterizedTest
  @CsvSource({"90, PT90S", "2.5, PT2.5S", "0, PT1S", "soon, PT1S", "86400, PT1H"})
  void retryAfterIsObeyedUpToAnHour(String header, Duration pause) {
    receiver.answers(
        (head, wire) ->
            wire.send(FakeApi.response(429, "", "Retry-After: " + header, "Connection: close"))
                .rest());

    webhook.accept(alert(true));

    Eventually.until("it pauses", () -> pauses.get() == 1);
    assertThat(lastPause).isEqualTo(pause);
    receiver.answers((head, wire) -> wire.send(FakeApi.ok("", "Connection: close")).rest());
    clock.advance(pause);
    Eventually.until("it is tried again", () -> receiver.heads().size() == 2);
  }

  @Test
  void anAnswerJustWithinTenSecondsDeliversTheAlert() {
    var answer = new CompletableFuture<String>();
    receiver.answers((head, wire) -> wire.send(answer.join()).rest());
    webhook.accept(alert(true));
    webhook.accept(alert(true));
    Eventually.until("the first is under way", () -> receiver.heads().size() == 1);

    clock.advance(Duration.ofMillis(9_999));
    answer.complete(FakeApi.ok("", "Connection: close"));

    Eventually.until("the next is sent", () -> receiver.heads().size() == 2);
    assertThat(idOfTry(1)).isNotEqualTo(idOfTry(0));
    assertThat(pauses).hasValue(0);
  }

  @Test
  void afterTenSecondsOfSilenceATryIsHungUpAndAnotherMade() {
    var hungUp = new AtomicBoolean();
    receiver.answers(
        (head, wire) -> {
          try {
            wire.rest();
          } finally {
            hungUp.set(true);
          }
        });
    webhook.accept(alert(true));
    Eventually.until("it is under way", () -> receiver.heads().size() == 1);

    clock.advance(Duration.ofSeconds(10));
    Eventually.until("it hangs up and pauses", () -> hungUp.get() && pauses.get() == 1);
    receiver.answers((head, wire) -> wire.send(FakeApi.ok("", "Connection: close")).rest());
    clock.advance(Duration.ofSeconds(1));

    Eventually.until("it is tried again", () -> receiver.heads().size() == 2);
    assertThat(idOfTry(1)).isEqualTo(idOfTry(0));
    assertThat(webhook.lost()).isZero();
  }

  @Test
  void anAlertThatCannotBeEncodedIsCountedAsLostAndTheNextIsSent() {
    receiver.answers((head, wire) -> wire.send(FakeApi.ok("", "Connection: close")).rest());

    webhook.accept(new Alert("test", clock.instant(), "A test.", Map.of("a", new Object()), true));
    webhook.accept(alert(true));

    Eventually.until("the next is sent", () -> receiver.heads().size() == 1);
    assertThat(webhook.lost()).isEqualTo(1);
  }

  @Test
  void aThousandAlertsMayWaitOfWhichAHundredAreSingleEvents() {
    receiver.answers((head, wire) -> wire.rest());
    webhook.accept(alert(true));
    Eventually.until("the first is under way", () -> receiver.heads().size() == 1);

    assertThat(lostAfter(49, false)).isZero();
    assertThat(webhook.hasRoom()).isTrue();
    assertThat(lostAfter(1, false)).isZero();
    assertThat(webhook.hasRoom()).isFalse();
    assertThat(lostAfter(50, false)).isZero();
    assertThat(lostAfter(1, false)).isEqualTo(1);
    assertThat(lostAfter(900, true)).isEqualTo(1);
    assertThat(lostAfter(1, true)).isEqualTo(2);
  }

  /**
   * Counts a pause only after scheduling it, so that the test cannot advance the clock too early.
   */
  private CompletableFuture<Void> pause(Duration length) {
    CompletableFuture<Void> pause = weir.delay(length);
    lastPause = length;
    pauses.incrementAndGet();
    return pause;
  }

  private String idOfTry(int index) {
    return receiver
        .heads()
        .get(index)
        .lines()
        .filter(line -> line.startsWith("webhook-id:"))
        .findFirst()
        .orElseThrow();
  }

  private long lostAfter(int alerts, boolean episodic) {
    IntStream.range(0, alerts).forEach(i -> webhook.accept(alert(episodic)));
    return webhook.lost();
  }

  private Alert alert(boolean episodic) {
    return new Alert("test", clock.instant(), "A test.", Map.of(), episodic);
  }
}
