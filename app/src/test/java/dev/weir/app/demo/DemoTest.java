package dev.weir.app.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.cli.Launcher;
import dev.weir.app.cli.Run;
import dev.weir.app.server.Call;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code weir demo}, as a process. The tutorials' tests cover {@code --upstream-only}. */
class DemoTest {
  @TempDir Path current;
  @TempDir Path temporary;
  @TempDir Path logs;
  private Process demo;

  @AfterEach
  void stop() throws InterruptedException {
    if (demo != null) {
      demo.destroyForcibly().waitFor();
    }
  }

  @Test
  void itFillsTheConsoleIgnoresTheUsersSettingsAndLeavesNothingBehind() throws Exception {
    start(
        Map.of(
            "WEIR_DATA", "mine",
            "WEIR_POLICY", "missing.yaml",
            "WEIR_DATABASE", "not a database",
            "WEIR_ADMIN_TOKEN", "the-users-own-token",
            "WEIR_ACCESS_LOG", "access.log"),
        0);
    Eventually.until(
        "the demo is running", () -> read("out").contains("Ctrl-C") || !demo.isAlive());
    assertThat(read("err")).isEmpty();

    assertThat(printed("Token +(\\S+)")).isNotEqualTo("the-users-own-token");
    assertThat(Path.of(printed("Policy +(.+)"))).startsWith(temporary).isRegularFile();
    String forecast =
        new Call("GET", printed("curl -i (\\S+)"))
            .header("Authorization", printed("'Authorization: (.+)'"))
            .send()
            .body();
    assertThat(forecast).contains("\"tenant\":\"guest\"");

    assertThat(admin("tenants").findValuesAsText("plan")).contains("free", "pro");
    assertThat(admin("links").findValuesAsText("slug")).contains("docs", "pricing", "status");
    Eventually.until("a caller is refused", () -> admin("traffic").toString().contains("key:"));
    Eventually.until("both models are charged", () -> admin("spend").path("models").size() == 2);
    assertThat(admin("spend").at("/total/estimated_calls").asInt(-1)).isZero();
    Eventually.until(
        "usage is recorded",
        () -> admin("usage").findValuesAsText("rule").containsAll(List.of("quota", "budget")));
    assertThat(admin("status").path("problems")).isEmpty();

    demo.destroy();
    assertThat(demo.waitFor()).isZero();
    assertThat(read("err")).isEmpty();
    assertThat(temporary).isEmptyDirectory();
    assertThat(current).isEmptyDirectory();
  }

  @Test
  void aTakenPortIsNamedWithItsFlagAndNothingIsLeftBehind() throws Exception {
    try (var taken = new ServerSocket(Ports.free(), 1, InetAddress.getLoopbackAddress())) {
      start(Map.of(), taken.getLocalPort());

      assertThat(demo.waitFor()).isEqualTo(1);
      assertThat(read("err"))
          .hasLineCount(1)
          .contains("Cannot listen on 127.0.0.1 port " + taken.getLocalPort(), "--admin-port");
    }
    assertThat(read("out")).isEmpty();
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void theUpstreamAloneRefusesAnAdminPort() {
    Run run = Run.weir("demo", "--upstream-only", "--admin-port", 0);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("takes no --admin-port");
  }

  private void start(Map<String, String> variables, int adminPort) throws IOException {
    List<String> command = new ArrayList<>(Launcher.command(temporary));
    command.addAll(List.of("demo", "--port", "0", "--admin-port", String.valueOf(adminPort)));
    var builder =
        new ProcessBuilder(command)
            .directory(current.toFile())
            .redirectOutput(logs.resolve("out").toFile())
            .redirectError(logs.resolve("err").toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    demo = builder.start();
  }

  private JsonNode admin(String route) throws IOException {
    return new Call("GET", printed("Console +(\\S+)") + "/admin/" + route)
        .header("Authorization", "Bearer " + printed("Token +(\\S+)"))
        .send()
        .json();
  }

  private String printed(String regex) throws IOException {
    Matcher found = Pattern.compile(regex).matcher(read("out"));
    assertThat(found.find()).as("%s in %s", regex, read("out")).isTrue();
    return found.group(1);
  }

  private String read(String log) throws IOException {
    return Files.readString(logs.resolve(log));
  }
}
