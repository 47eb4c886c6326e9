package dev.weir.app.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.BadInput;
import dev.weir.app.cli.Served;
import dev.weir.app.process.LogLayout;
import dev.weir.app.process.Logging;
import dev.weir.testing.Eventually;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The command's caps in docs/reference/bounds.md. */
class ServeBoundsTest {
  @Test
  void aTimeoutIsAtMost3650DaysAndTheDormancy366() {
    Served.start("--client-timeout", "3650d", "--dormancy", "366d").close();
    assertThatThrownBy(() -> Served.start("--client-timeout", "3651d"))
        .hasMessageContaining("up to 3650d");
    assertThatThrownBy(() -> Served.start("--dormancy", "367d"))
        .hasMessageContaining("at most 366d");
  }

  @Test
  void theDormancyMayBeGivenInWeeks() {
    Served.start("--dormancy", "2w").close();
    assertThatThrownBy(() -> Served.start("--dormancy", "53w"))
        .hasMessageContaining("at most 366d");
  }

  @Test
  void thereAreAtMost256EventLoops() {
    assertThatThrownBy(() -> Served.start("--event-loops", 257))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("1 to 256");
  }

  @ParameterizedTest
  @CsvSource({"WARN, 8192", "INFO, 6555"})
  void whileNobodyReadsTheLogSoManyLinesWaitAndNoMore(Level level, int kept) {
    var stalled = new CompletableFuture<Boolean>();
    var release = new CompletableFuture<Boolean>();
    var written =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int from, int length) {
            stalled.complete(true);
            release.join();
            super.write(bytes, from, length);
          }
        };
    Logger log = LoggerFactory.getLogger(ServeBoundsTest.class);
    PrintStream original = System.err;
    System.setErr(new PrintStream(written, false, UTF_8));
    Runnable finish = Logging.forServer(LogLayout.Format.TEXT);
    try {
      log.warn("first");
      stalled.join();
      IntStream.range(0, 9_000).forEach(i -> log.atLevel(level).log("waiting"));
      release.complete(true);
      Eventually.until(
          "the queue empties",
          () -> {
            log.warn("last");
            return written.toString(UTF_8).contains("last");
          });
    } finally {
      release.complete(true);
      finish.run();
      System.setErr(original);
    }

    assertThat(written.toString(UTF_8).lines().filter(line -> line.endsWith("waiting")).count())
        .isEqualTo(kept);
  }
}
