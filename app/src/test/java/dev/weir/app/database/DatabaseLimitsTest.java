package dev.weir.app.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.testing.Eventually;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The database's caps in docs/reference/bounds.md. Callers get each {@link
 * DatabaseUnavailableException} as a 503.
 */
class DatabaseLimitsTest {
  @ParameterizedTest
  @CsvSource({"false, 4", "true, 1"})
  void aQueueHolds4096(boolean writes, int threads) {
    try (Database database = Database.open(TestDatabase.SQLITE.fresh(), () -> 0)) {
      Function<Database.Work<Boolean>, CompletableFuture<Boolean>> submit =
          writes ? database::write : database::read;
      var release = new CompletableFuture<Boolean>();
      var running = occupy(threads, submit, release);

      var queued = Stream.generate(() -> submit.apply(sql -> true)).limit(4096).toList();
      CompletableFuture<Boolean> extra = submit.apply(sql -> true);
      release.complete(true);

      assertThat(running).allMatch(CompletableFuture::join);
      assertThat(queued).allMatch(CompletableFuture::join);
      assertThatThrownBy(() -> Database.await(extra))
          .isInstanceOf(DatabaseUnavailableException.class)
          .hasMessageContaining("too busy");
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 4", "true, 1"})
  void workWaitsInAQueueForFiveSecondsAndIsThenNotRun(boolean writes, int threads) {
    var nanos = new AtomicLong();
    try (Database database = Database.open(TestDatabase.SQLITE.fresh(), nanos::get)) {
      Function<Database.Work<Boolean>, CompletableFuture<Boolean>> submit =
          writes ? database::write : database::read;
      var release = new CompletableFuture<Boolean>();
      var running = occupy(threads, submit, release);

      var ran = new AtomicBoolean();
      CompletableFuture<Boolean> late = submit.apply(sql -> ran.getAndSet(true));
      nanos.incrementAndGet();
      CompletableFuture<Boolean> inTime = submit.apply(sql -> true);
      nanos.addAndGet(Duration.ofSeconds(5).toNanos());
      release.complete(true);

      assertThat(running).allMatch(CompletableFuture::join);
      assertThat(inTime.join()).isTrue();
      assertThatThrownBy(() -> Database.await(late))
          .isInstanceOf(DatabaseUnavailableException.class)
          .hasMessageContaining("too busy");
      assertThat(ran).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "PGBOUNCER"})
  void aStatementOnPostgresHasEightSeconds(TestDatabase kind) {
    try (Database database = Database.open(kind.fresh())) {
      String timeout =
          "SELECT CAST(setting AS BIGINT) FROM pg_settings WHERE name = 'statement_timeout'";
      assertThat(database.read(sql -> sql.number(timeout)).join()).isEqualTo(8_000);

      CompletableFuture<Boolean> slow =
          database.write(
              sql -> {
                sql.update("SET LOCAL statement_timeout = '20ms'");
                return sql.exists("SELECT pg_sleep(30)");
              });
      assertThatThrownBy(() -> Database.await(slow))
          .isInstanceOf(DatabaseUnavailableException.class);
    }
  }

  /** Returns once each of a queue's threads is waiting for {@code release}. */
  private static List<CompletableFuture<Boolean>> occupy(
      int threads,
      Function<Database.Work<Boolean>, CompletableFuture<Boolean>> submit,
      CompletableFuture<Boolean> release) {
    var busy = new AtomicInteger();
    var running =
        IntStream.range(0, threads)
            .mapToObj(i -> submit.apply(sql -> busy.incrementAndGet() > 0 && release.join()))
            .toList();
    Eventually.until("every thread is busy", () -> busy.get() == threads);
    return running;
  }
}
