package dev.weir.app.cli;

import java.nio.file.Path;
import java.util.List;

/** Runs the {@code weir} command as a process, from the classes under test. */
public final class Launcher {
  private Launcher() {}

  /** The words that stand for {@code weir}. Its temporary files go to {@code temporary}. */
  public static List<String> command(Path temporary) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Xlog:disable",
        "--enable-native-access=ALL-UNNAMED",
        "-Djava.io.tmpdir=" + temporary,
        "-cp",
        System.getProperty("java.class.path"),
        Main.class.getName());
  }
}
