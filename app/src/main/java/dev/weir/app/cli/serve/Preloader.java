package dev.weir.app.cli.serve;

import dev.weir.app.database.DatabaseLocation;
import dev.weir.app.server.Json;
import dev.weir.internal.DaemonThreads;
import java.util.Map;

/** Shortens a server's start, by loading its two slowest libraries on another core. */
public final class Preloader {
  private Preloader() {}

  public static void json() {
    inBackground(() -> Json.read(Json.write(Json.MAPPER.valueToTree(Map.of("any", "text")))));
  }

  /** Only once the log is set up: the driver uses it, and two threads must not race to do that. */
  static void sqlite() {
    inBackground(DatabaseLocation::loadSqlite);
  }

  private static void inBackground(Runnable load) {
    Thread thread = DaemonThreads.named("weir-preload").newThread(load);
    // The start meets any failure again, and reports it in its place.
    thread.setUncaughtExceptionHandler((self, thrown) -> {});
    thread.start();
  }
}
