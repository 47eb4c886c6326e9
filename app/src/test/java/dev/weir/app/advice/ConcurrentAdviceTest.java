package dev.weir.app.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.FakeClock;
import dev.weir.Weir;
import dev.weir.app.advice.Advice.Count;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Request;
import dev.weir.http.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Event loops feed the advisor without waiting for each other, and the advice is the same. */
class ConcurrentAdviceTest {
  private final FakeClock clock = new FakeClock();
  private final List<ExecutorService> loops =
      Stream.generate(Executors::newSingleThreadExecutor).limit(4).toList();

  @AfterEach
  void stop() {
    loops.forEach(ExecutorService::shutdown);
  }

  @Test
  void requestsSpreadOverThreadsGiveTheAdviceOfOneThread() {
    var advisor = new Advisor(clock, 1 << 20);
    var oneThread = new PolicyTraffic(1 << 20);
    var random = new Random(7);
    try (Weir weir = Weir.builder().clock(clock).build();
        Guard guard = guard(weir, advisor, "5/s", "20/10s fixed", "120/min burst 4")) {
      for (int i = 0; i < 1_000; i++) {
        clock.advance(Duration.ofMillis(1 + random.nextInt(40)));
        String caller = "host" + (int) (30 * Math.pow(random.nextDouble(), 3));
        var request = Request.of("GET", "/" + random.nextInt(3), caller, Map.of());
        try (Verdict verdict =
            CompletableFuture.supplyAsync(
                    () -> guard.check(request).join(), loops.get(random.nextInt(loops.size())))
                .join()) {
          verdict
              .rulings()
              .forEach(
                  each ->
                      oneThread.add(
                          each, each.cost(), Advisor.routeOf(each), 200, clock.instant()));
        }
      }

      assertThat(advisor.advice()).isEqualTo(oneThread.advice());
      assertThat(advisor.advice().get(0).limits()).hasSize(3).allMatch(l -> l.callersOver() > 0);
    }
  }

  @Test
  void oneCallerOnEveryThreadAtOnceIsCountedInFull() {
    var advisor = new Advisor(clock, 1 << 20);
    var request = Request.of("GET", "/", "192.0.2.1", Map.of());
    try (Weir weir = Weir.builder().clock(clock).build();
        Guard guard = guard(weir, advisor, "100/min")) {
      Runnable calls = () -> IntStream.range(0, 4_000).forEach(i -> guard.check(request).join());
      loops.stream()
          .map(loop -> CompletableFuture.runAsync(calls, loop))
          .toList()
          .forEach(CompletableFuture::join);

      Advice advice = advisor.advice().get(0);
      assertThat(advice.limits().get(0).peak().max()).isEqualTo(16_000);
      assertThat(advice.mostRefusedCallers()).containsExactly(new Count("ip:192.0.2.1", 15_900));
    }
  }

  @Test
  void aThreadNeverWaitsForAStalledReaderAndDropsWhatDoesNotFit() {
    List<Integer> consumed = new ArrayList<>();
    var buffer = new StripedBuffer<Integer>(Comparator.naturalOrder(), consumed::add);
    Runnable flood = () -> IntStream.range(0, 20_000).forEach(buffer::add);

    buffer.read(
        () -> CompletableFuture.runAsync(flood, loops.get(0)).thenApply(done -> true).join());
    CompletableFuture.runAsync(() -> buffer.add(20_000), loops.get(0)).join();

    assertThat(buffer.takeDropped()).isEqualTo(20_000 - 16_384);
    assertThat(buffer.read(() -> List.copyOf(consumed)))
        .isEqualTo(
            IntStream.concat(IntStream.range(0, 16_384), IntStream.of(20_000)).boxed().toList());
  }

  private static Guard guard(Weir weir, Advisor advisor, String... limits) {
    return Guard.builder(weir).policy(Policy.ofLimits(List.of(limits))).observer(advisor).build();
  }
}
