package dev.weir.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.gateway.FakeApi;
import dev.weir.app.server.Call;
import dev.weir.app.server.Wire;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import dev.weir.testing.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged command, as a process in a folder of its own. */
class CommandIT {
  private static final Path JAR = Programs.projectRoot().resolve("app/target/weir.jar");
  private static final Path LAUNCHER = Programs.projectRoot().resolve("weir");
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin/java").toString();
  private static final int MIB = 1 << 20;
  private static final int GIB = 1 << 30;

  @TempDir Path folder;

  private final FakeApi api = new FakeApi();
  private final int port = Ports.free();
  private Process process;

  /** The first run archives the classes, and says so outside the log's format. */
  @BeforeAll
  static void runTheLauncherOnce() throws Exception {
    Process first =
        new ProcessBuilder(LAUNCHER.toString(), "--version").redirectErrorStream(true).start();
    assertThat(new String(first.getInputStream().readAllBytes(), UTF_8))
        .doesNotContain("Could not");
    assertThat(first.waitFor()).isZero();
  }

  @AfterEach
  void stop() throws Exception {
    process.destroyForcibly().waitFor();
    api.close();
  }

  @Test
  void theLauncherServesFromAnyFolderAndDrainsOnSigterm() throws Exception {
    Path link = folder.resolve("weir");
    Files.createSymbolicLink(link, LAUNCHER);
    Files.writeString(folder.resolve("my policy.yaml"), "rules: {all: {limit: 1/min}}");
    FileTime built = Files.getLastModifiedTime(JAR);
    var release = new CountDownLatch(1);
    api.answers(
        (head, wire) -> {
          release.await();
          wire.send(FakeApi.ok("done"));
        });
    serve(
        List.of("./weir"),
        "--upstream",
        api.url(),
        "--policy",
        "my policy.yaml",
        "--log-format",
        "json");

    var inFlight = new Call("GET", "http://127.0.0.1:" + port).sendAsync();
    Eventually.until("the request arrives", () -> api.heads().size() == 1);
    assertThat(new Call("GET", "http://127.0.0.1:" + port).send().status()).isEqualTo(429);
    process.destroy();
    Eventually.until("the port closes", () -> !Ports.accepts(port));
    release.countDown();

    assertThat(inFlight.join().body()).isEqualTo("done");
    assertThat(process.waitFor()).isZero();
    assertThat(log().lines()).allMatch(line -> line.startsWith("{\"time\":"));
    assertThat(log()).contains("\"message\":\"refused\"").endsWith("\"Stopped.\"}\n");
    assertThat(folder.resolve("weir-data/admin-token")).exists();
    assertThat(Files.getLastModifiedTime(JAR)).isEqualTo(built);
  }

  @Test
  void theLauncherLoadsAServersClassesFromItsArchive() throws Exception {
    serve(List.of("env", "JAVA_OPTS=-Xlog:class+load:stderr", LAUNCHER.toString()));
    assertThat(log()).contains("dev.weir.app.node.Node source: shared objects file");
  }

  @Test
  void aGibibytePassesEachWayInA128MebibyteHeap() throws Exception {
    var block = new byte[MIB];
    new Random(1).nextBytes(block);
    var expected = new CRC32C();
    api.answers(
        (head, wire) -> {
          long sum = slowChecksum(wire.socket().getInputStream());
          wire.send("HTTP/1.1 200 OK\r\nSum: " + sum + "\r\nContent-Length: " + GIB + "\r\n\r\n");
          for (int i = 0; i < GIB / MIB; i++) {
            wire.socket().getOutputStream().write(block);
          }
        });
    serve(List.of(JAVA, "-Xmx128m", "-jar", JAR.toString()), "--upstream", api.url());

    try (Wire client = Wire.to(port)) {
      client.send("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: " + GIB + "\r\n\r\n");
      for (int i = 0; i < GIB / MIB; i++) {
        client.socket().getOutputStream().write(block);
        expected.update(block);
      }
      assertThat(client.head()).contains("Sum: " + expected.getValue());
      assertThat(slowChecksum(client.socket().getInputStream())).isEqualTo(expected.getValue());
    }
  }

  @Test
  void theJarHoldsWhatLinksMetricsAndRedisNeed() throws Exception {
    int admin = Ports.free();
    String absent = "redis://:hunter2@127.0.0.1:" + Ports.free();
    serve(List.of(JAVA, "-jar", JAR.toString()), "--redis", absent, "--admin-port", "" + admin);
    String link = "{\"destination_url\": \"https://example.com/\", \"slug\": \"docs\"}";
    new Call("POST", "http://127.0.0.1:" + port + "/api/links").json(link).send();
    assertThat(new Call("GET", "http://127.0.0.1:" + port + "/docs").send().header("Location"))
        .isEqualTo("https://example.com/");
    assertThat(new Call("GET", "http://127.0.0.1:" + admin + "/metrics").send().body())
        .contains("weir_store_up 0");
    assertThat(log()).contains("It counts in Redis.");
    assertThat(log()).containsOnlyOnce("is down").doesNotContain("hunter2", "\tat ", "SLF4J");
  }

  @Test
  void aWrongCallIsOneMessageAndStatusTwo() throws Exception {
    Files.writeString(folder.resolve("p.yaml"), "rules:\n  all:\n    limit: often\n");
    launch(List.of(JAVA, "-jar", JAR.toString(), "serve", "--policy", "p.yaml"));
    assertThat(process.waitFor()).isEqualTo(2);
    assertThat(log()).contains("weir: p.yaml:3").doesNotContain("Exception");
  }

  /** Reading starts late, so a gateway without back-pressure would have to hold the lot. */
  private static long slowChecksum(InputStream in) throws IOException, InterruptedException {
    Thread.sleep(1000);
    var sum = new CRC32C();
    var block = new byte[MIB];
    for (int i = 0; i < GIB / MIB; i++) {
      sum.update(block, 0, in.readNBytes(block, 0, MIB));
    }
    return sum.getValue();
  }

  private void serve(List<String> weir, String... flags) throws IOException {
    List<String> command = new ArrayList<>(weir);
    command.add("serve");
    command.addAll(List.of(flags));
    launch(command);
    Eventually.until("it listens", () -> log().contains("is listening") || !process.isAlive());
    assertThat(process.isAlive()).as(log()).isTrue();
  }

  private void launch(List<String> command) throws IOException {
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("WEIR_.*|_?J(AVA|DK)_.*OPT.*"));
    builder.environment().put("WEIR_PORT", Integer.toString(port));
    builder.environment().put("WEIR_ADMIN_PORT", "0");
    process = builder.redirectError(folder.resolve("log").toFile()).start();
  }

  private String log() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
  }
}
