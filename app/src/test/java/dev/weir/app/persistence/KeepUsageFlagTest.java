package dev.weir.app.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.app.BadInput;
import dev.weir.app.Failure;
import dev.weir.app.Logged;
import dev.weir.app.cli.Served;
import dev.weir.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When {@code weir serve} keeps usage, and where. */
class KeepUsageFlagTest {
  @TempDir Path data;
  private final int port = Ports.free();

  @Test
  void aMonthlyQuotaSurvivesARestartByDefaultInAPrivateFile() throws IOException {
    assertThat(List.of(remainingAfterOneRequest(port), remainingAfterOneRequest(port)))
        .containsExactly("9", "8");
    assertThat(Files.getPosixFilePermissions(data.resolve("usage-" + port + ".dat")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void twoServersOnOneFolderKeepTheirOwn() {
    int otherPort = Ports.free();
    try (Served other = start(otherPort)) {
      other.get("/a").send();
      other.get("/a").send();
      assertThat(remainingAfterOneRequest(port)).isEqualTo("9");
      assertThat(metrics(other)).contains("weir_store_saving 1.0");
    }
    assertThat(remainingAfterOneRequest(port)).isEqualTo("8");
    assertThat(remainingAfterOneRequest(otherPort)).isEqualTo("7");
  }

  @Test
  void offAndPortZeroWriteNothing() {
    remainingAfterOneRequest(0);
    try (Served off = start(port, "--keep-usage", "off")) {
      off.get("/a").send();
      assertThat(metrics(off)).doesNotContain("weir_store_saving");
    }
    assertThat(data).isDirectoryNotContaining("glob:**/usage-*");
  }

  @Test
  void onIsRefusedWhereItCannotTakeEffect() {
    assertThatThrownBy(() -> start(0, "--keep-usage=on"))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("needs a --port other than 0");
    assertThatThrownBy(() -> start(port, "--keep-usage=on", "--redis=redis://127.0.0.1:" + port))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("With --redis");
  }

  @Test
  void aFileThatCannotBeOpenedIsAWarningUnlessKeepingWasAskedFor() throws IOException {
    Files.createDirectory(data.resolve("usage-" + port + ".dat"));
    try (var logged = new Logged("dev.weir.app.node");
        Served served = start(port)) {
      assertThat(logged.lines()).anyMatch(line -> line.startsWith("Cannot keep usage in " + data));
      assertThat(metrics(served)).contains("weir_store_saving 0.0");
    }
    assertThatThrownBy(() -> start(port, "--keep-usage=on"))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("usage-" + port + ".dat");
  }

  @Test
  void oneFileHasOneWriter() throws IOException {
    try (var first = UsageKeeper.start(Weir.inMemory(), data, port)) {
      assertThatThrownBy(() -> start(port, "--keep-usage=on"))
          .hasMessageContaining("Another Weir with the same --port");
      assertThat(first.isSaving()).isTrue();
    }
  }

  @Test
  void aServerThatIsStartedTwiceReportsOnlyThatItsPortIsInUse() {
    try (Served first = start(port);
        var logged = new Logged("dev.weir.app.node")) {
      assertThatThrownBy(() -> start(port))
          .hasMessageContaining("Cannot listen on 127.0.0.1 port " + port);
      assertThat(logged.lines()).noneMatch(line -> line.contains("Cannot keep usage"));
      assertThat(metrics(first)).contains("weir_store_saving 1.0");
    }
  }

  private String remainingAfterOneRequest(int publicPort) {
    try (Served served = start(publicPort)) {
      return served.get("/a").send().header("X-RateLimit-Remaining");
    }
  }

  private Served start(int publicPort, Object... flags) {
    return Served.with()
        .policy("rules: {quota: {limit: 10/month}}")
        .env("WEIR_DATA", data.toString())
        .env("WEIR_PORT", Integer.toString(publicPort))
        .start(flags);
  }

  private static String metrics(Served served) {
    return served.admin("GET", "/metrics").send().body();
  }
}
