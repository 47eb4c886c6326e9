package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real, throwaway Redis on a free port of loopback. It keeps nothing on disk. */
public final class RedisServer implements AutoCloseable {
  private final int port = Ports.free();
  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private final Thread atExit = new Thread(this::stop);
  private Process process;

  private RedisServer(Path program, String configuration, String... options) {
    try {
      folder = Files.createTempDirectory("weir-redis");
      Path file = Files.writeString(folder.resolve("redis.conf"), configuration);
      command.addAll(
          List.of(program.toString(), file.toString(), "--port", Integer.toString(port)));
      command.addAll(List.of("--bind", "127.0.0.1"));
      command.addAll(List.of(options));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    process = launch();
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /** Starts {@code redis-server} with these further options, such as {@code --requirepass}. */
  public static RedisServer start(String... options) {
    return start(Programs.find("redis-server"), options);
  }

  /** Starts another build, such as Valkey. */
  public static RedisServer start(Path program, String... options) {
    return new RedisServer(program, "save \"\"\nrepl-diskless-sync-delay 0\n", options);
  }

  /** Starts a sentinel that watches a primary under that name, and fails over on its own vote. */
  public static RedisServer sentinel(String name, RedisServer primary) {
    String configuration =
        """
        sentinel monitor %1$s 127.0.0.1 %2$d 1
        sentinel down-after-milliseconds %1$s 500
        sentinel failover-timeout %1$s 2000
        """
            .formatted(name, primary.port);
    return new RedisServer(Programs.find("redis-server"), configuration, "--sentinel");
  }

  public int port() {
    return port;
  }

  public String uri() {
    return "redis://127.0.0.1:" + port;
  }

  /** Runs a command, and returns what {@code redis-cli} prints. */
  public String cli(String... words) {
    List<String> call = new ArrayList<>(List.of("redis-cli", "-p", Integer.toString(port)));
    call.addAll(List.of(words));
    return run(call);
  }

  /** Kills it, so that it forgets everything. */
  public void stop() {
    process.destroyForcibly().onExit().join();
  }

  /** Starts it again, empty, on the same port. */
  public void restart() {
    stop();
    process = launch();
  }

  /** Makes it silent, with its sockets open. */
  public void freeze() {
    run(List.of("sh", "-c", "kill -STOP " + process.pid()));
  }

  public void thaw() {
    run(List.of("sh", "-c", "kill -CONT " + process.pid()));
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(atExit);
    Folders.delete(folder);
  }

  private Process launch() {
    try {
      Path log = folder.resolve("redis.log");
      Files.deleteIfExists(folder.resolve("dump.rdb"));
      Process started =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      Eventually.until("Redis listens", () -> !started.isAlive() || Ports.accepts(port));
      if (!started.isAlive()) {
        throw new AssertionError("Redis did not start:\n" + Files.readString(log));
      }
      return started;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String run(List<String> call) {
    try {
      Process running = new ProcessBuilder(call).redirectErrorStream(true).start();
      return new String(running.getInputStream().readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
