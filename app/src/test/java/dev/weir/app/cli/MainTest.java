package dev.weir.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
  @Test
  void textThatTheLocaleCouldNotReadIsRefused(@TempDir Path data) {
    String damaged = "M\uFFFD\uFFFDller";
    Run argument = Run.weir("keys", "create", "--tenant", damaged, "--data", data);
    Run variable =
        Run.weirWith(
            Map.of("WEIR_LOG_KEY", damaged), new byte[0], "keys", "create", "--data", data);

    assertThat(List.of(argument.status(), variable.status())).containsOnly(2);
    assertThat(argument.err()).contains("Argument 4 holds bytes", "LC_ALL=C.UTF-8");
    assertThat(variable.err()).contains("WEIR_LOG_KEY holds bytes");
    assertThat(data).isEmptyDirectory();
  }

  @Test
  void helpAndVersionGoToStandardOutput() {
    assertThat(Run.weir("--help").out()).contains("Usage: weir");
    Run version = Run.weir("--version");
    assertThat(version.status()).isZero();
    assertThat(version.out()).matches("weir \\d+\\.\\d+\\.\\d+\\S*\\R");
  }

  @Test
  void aCallWithNoCommandShowsTheCommandsAndExitsWithTwo() {
    Run run = Run.weir();
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("Commands:");
  }

  @Test
  void aWrongCallIsQuotedWithoutItsPasswordOrControlCharacters() {
    Run run = Run.weir("--rediss=redis://me:hunter2@cache\u001b[2J");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("--rediss", "weir --help").doesNotContain("hunter2", "\u001b");
  }
}
