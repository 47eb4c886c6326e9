package dev.weir.app.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.server.Call;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The last release's {@code weir serve}, as a process. Several can be starting at once. */
final class ReleasedNode implements AutoCloseable {
  private final int port = Ports.free();
  private final int adminPort = Ports.free();
  private final Path log;
  private final Process process;

  /** Its policy file and its log go in {@code folder}. */
  ReleasedNode(Path folder, String policy, List<String> flags) throws IOException {
    String classPath = System.getenv("RELEASE_CLASSPATH");
    assertThat(classPath).as("RELEASE_CLASSPATH, which scripts/test --all sets").isNotNull();
    log = folder.resolve(port + ".log");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", classPath, "dev.weir.app.cli.Main"));
    command.addAll(List.of("serve", "--port=" + port, "--admin-port=" + adminPort));
    command.add("--policy=" + Files.writeString(folder.resolve(port + ".yaml"), policy));
    command.addAll(flags);
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("WEIR_"));
    process = builder.redirectOutput(log.toFile()).start();
  }

  void awaitReady() throws IOException {
    Eventually.until(
        "the old node is ready",
        () -> !process.isAlive() || admin("GET", "/readyz").send().status() == 200);
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  /** A call to the admin port, without the token. */
  Call admin(String method, String path) {
    return new Call(method, "http://127.0.0.1:" + adminPort + path);
  }

  /** Sends SIGTERM, and waits for the process to end. */
  void stop() {
    process.destroy();
    process.onExit().join();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
