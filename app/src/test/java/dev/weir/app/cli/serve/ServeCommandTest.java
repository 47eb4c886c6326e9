package dev.weir.app.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Run;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Reply;
import dev.weir.testing.Ports;
import dev.weir.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeCommandTest {
  @TempDir Path folder;

  @Test
  void thePolicyGuardsThePublicPortAndNotTheAdminPort() {
    try (Served weir = Served.with().policy("rules: {all: {limit: 1/min}}").start()) {
      assertThat(weir.get("/nothing").send().header("X-RateLimit-Remaining")).isEqualTo("0");
      Reply refused = weir.get("/nothing").send();
      assertThat(refused.problem()).isEqualTo("429 rate_limit_exceeded");
      assertThat(refused.headers("Retry-After")).containsExactly("60");
      assertThat(weir.admin("GET", "/healthz").send().status()).isEqualTo(200);
      assertThat(weir.admin("GET", "/readyz").send().status()).isEqualTo(200);
    }
  }

  @Test
  void aFlagOutranksItsVariableAndKubernetesOwnVariablesAreIgnored() {
    int byVariable = Ports.free();
    try (Served weir =
        Served.with()
            .env("WEIR_ADMIN_PORT", " " + byVariable + "\n")
            .env("WEIR_PORT", "tcp://10.0.0.1:80")
            .env("WEIR_BIND", "not an address")
            .env("WEIR_REDIS", "")
            .env("WEIR_LOG_CALLERS", "1")
            .start("--port", 0, "--bind", "127.0.0.1")) {
      assertThat(weir.adminPort()).isEqualTo(byVariable);
    }
  }

  @Test
  void theAdminTokenIsMadeOncePrivatelyAndSurvivesAnEditor() throws IOException {
    Path file = folder.resolve("admin-token");
    String token;
    try (Served weir = Served.start("--data", folder)) {
      token = weir.adminToken();
    }
    assertThat(token).hasSize(43);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    Files.writeString(file, token + "\r\n", UTF_16);
    try (Served weir = Served.start("--data", folder)) {
      assertThat(weir.adminToken()).isEqualTo(token);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --port 70000                          | a port from 0 to 65535
          --port 0.5 --event-loops 0            | a port from 0 to 65535
          --port 9000 --admin-port 9000         | both 9000
          --event-loops 0                       | --event-loops must be
          --admin-allow 10.0.0.0/40             | such as 10.0.0.0/8
          --client-timeout 10                   | such as 250ms
          --client-timeout 0s                   | at least 1ms
          --store-memory 12                     | at least 4096 bytes
          --store-memory 900GiB                 | less than the heap
          --buffer-memory 100KiB                | at least 1MiB
          --buffer-memory 900GiB                | less than the heap
          --max-connections-per-address 0       | at least 1
          --upstream-proxy http://proxy:3128    | needs --upstream
          --upstream http://api --upstream-proxy socks5://me:hunter2@proxy | must name an HTTP proxy
          --upstream http://api --upstream-proxy proxy:3128 --preserve-host | replaces the Host
          --tls-cert a.pem                      | go together
          --tls-cert a.pem --tls-key b.pem      | a.pem: cannot be read
          --policy missing.yaml                 | missing.yaml
          --upstream localhost:3000             | starts with http://
          --upstream http://me:hunter2@api      | cannot hold a password
          --upstream http://localhost:9 --port 9 | own port
          --redis http://:hunter2@cache         | --redis:
          --store disk                          | --store
          --store redis                         | needs --redis
          --store database                      | needs --database
          --store memory --redis redis://127.0.0.1:1 | --redis has no effect
          --store-timeout 1s                    | need --store database
          --store database --database postgresql://127.0.0.1:1/w --store-table A;b | not a table
          --store database --database postgresql://127.0.0.1:1/w --keep-usage on | for counts in memory
          --redis-prefix mine                   | need --redis
          --upstrem http://api                  | --upstream
          """)
  void aBadFlagGetsOneMessageAndStatusTwo(String flags, String message) {
    Run run = serve(Map.of(), flags);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message).doesNotContain("Exception", "hunter2");
  }

  @Test
  void aBadVariableIsNamed() {
    Run run = serve(Map.of("WEIR_CLIENT_TIMEOUT", "soon"), "--port 0");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("WEIR_CLIENT_TIMEOUT", "'soon'");
    assertThat(serve(Map.of("WEIR_ADMIN_TOKEN", "short"), "--port 0").err())
        .contains("WEIR_ADMIN_TOKEN must hold at least");
  }

  @Test
  void aTakenPortIsAFailureThatNamesItsFlag() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Run run = serve(Map.of(), "--port 0 --admin-port " + taken.getLocalPort());
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("already in use", "--admin-port");
    }
  }

  @Test
  void twoTakenPortsAreBothNamed() throws IOException {
    try (var one = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Run run =
          serve(Map.of(), "--port " + one.getLocalPort() + " --admin-port " + other.getLocalPort());
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("or --port.", "or --admin-port.");
    }
  }

  @Test
  void timesAndSizesReadAsPeopleWriteThem() {
    assertThat(new Flags.Span().convert("1.5 Hours")).isEqualTo(Duration.ofMinutes(90));
    assertThat(new Flags.Span().convert("90d")).isEqualTo(Duration.ofDays(90));
    assertThat(new Flags.Bytes().convert("64Mi")).isEqualTo(64L << 20);
    assertThat(new Flags.Bytes().convert("2 GB")).isEqualTo(2_000_000_000L);
  }

  @Test
  void everyFlagIsInTheManual() throws IOException {
    var manual = new StringBuilder();
    for (String page : List.of("command.md", "links.md")) {
      manual.append(Files.readString(Programs.projectRoot().resolve("docs/reference/" + page)));
    }
    assertThat(manual)
        .contains(
            Pattern.compile("--[a-z-]+")
                .matcher(Run.weir("serve", "--help").out().replace("--version", ""))
                .results()
                .map(MatchResult::group)
                .toList());
  }

  private Run serve(Map<String, String> environment, String flags) {
    String line = "serve --data " + folder + " " + flags;
    return Run.weirWith(environment, new byte[0], (Object[]) line.split(" "));
  }
}
