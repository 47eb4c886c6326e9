package dev.weir.internal;

import java.util.concurrent.ThreadFactory;

/**
 * Makes Weir's background threads. They do not keep the JVM running, and they inherit no
 * thread-local values, such as the login of the request that happened to start one.
 */
public final class DaemonThreads {
  private DaemonThreads() {}

  /** A factory that gives each of its threads this name. */
  public static ThreadFactory named(String name) {
    return task -> {
      var thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }
}
