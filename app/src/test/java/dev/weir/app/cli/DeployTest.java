package dev.weir.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files under deploy/ set only what Weir reads. */
class DeployTest {
  private static final Path FOLDER = Programs.projectRoot().resolve("deploy");

  @ParameterizedTest
  @ValueSource(
      strings = {"Dockerfile", "compose.yaml", "weir.service", "../docs/guides/install.md"})
  void everyVariableIsARealOne(String file) throws IOException {
    List<String> real = new ArrayList<>(List.of("WEIR_ADMIN_TOKEN", "WEIR_LOG_KEY"));
    Run.model()
        .subcommands()
        .get("serve")
        .getCommandSpec()
        .options()
        .forEach(flag -> Run.variable(flag).ifPresent(real::add));
    String text = Files.readString(FOLDER.resolve(file));

    assertThat(Pattern.compile("WEIR_\\w+").matcher(text).results().map(MatchResult::group))
        .isNotEmpty()
        .isSubsetOf(real);
  }

  @Test
  void bothLaunchersGiveTheJvmTheSameOptions() throws IOException {
    assertThat(jvmOptions("weir")).isNotEmpty().isEqualTo(jvmOptions("../weir"));
  }

  private static List<String> jvmOptions(String launcher) throws IOException {
    String script = Files.readString(FOLDER.resolve(launcher));
    return Pattern.compile("-X\\S+").matcher(script).results().map(MatchResult::group).toList();
  }

  @Test
  void theComposePolicyTrustsItsProxyAlone() throws IOException {
    var proxy =
        Pattern.compile("ipv4_address: ([\\d.]+)")
            .matcher(Files.readString(FOLDER.resolve("compose.yaml")));
    assertThat(proxy.find()).isTrue();
    try (Served weir = Served.start("--policy", FOLDER.resolve("config/policy.yaml"))) {
      assertThat(weir.guard().policy().trustsProxy(proxy.group(1))).isTrue();
      assertThat(weir.guard().policy().trustsProxy("172.29.80.1")).isFalse();
    }
  }

  @Test
  void commandsInAContainerFindTheServersStoreByItsVariables(@TempDir Path scratch)
      throws IOException {
    Path data = scratch.resolve("data");
    Path table = Files.writeString(scratch.resolve("a.csv"), "slug,url\nab,https://example.com/\n");
    var environment = Map.of("WEIR_DATA", data.toString(), "WEIR_FORMAT", "not a flag of serve");

    assertThat(Run.weirWith(environment, new byte[0], "links", "import", table).status()).isZero();
    assertThat(data.resolve("weir.db")).exists();
    assertThat(Run.weirWith(environment, new byte[0], "links", "export").out())
        .contains("example.com");
  }
}
