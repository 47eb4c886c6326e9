package dev.weir.app.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/**
 * Ends the process when memory runs out, so that its supervisor can start it again. A server that
 * carried on would hold its ports and answer nothing.
 *
 * <p>The JVM's own flag for this cannot be set from within a jar, and misses direct memory. So this
 * watches the two places where such an error ends up, the log and a dying thread. And since a full
 * heap can keep even the log from working, a thread checks the heap itself.
 */
public final class OutOfMemoryExit {
  /** What {@code -XX:+ExitOnOutOfMemoryError} exits with. */
  private static final int STATUS = 3;

  private static final long CHECK_INTERVAL_MILLIS = 250;
  private static final int PROBE_BLOCK_BYTES = 64 * 1024;
  private static final int PROBE_BLOCKS = 64;
  private static final int MAX_CAUSES = 16;

  // Made in advance, since there may be no memory to make them with.
  private static final FileOutputStream ERR = new FileOutputStream(FileDescriptor.err);
  private static final byte[] MESSAGE =
      "weir: Out of memory. Allow more, as with JAVA_OPTS=-Xmx2g.\n".getBytes(UTF_8);

  private OutOfMemoryExit() {}

  public static void install() {
    // Halting needs this class of the JDK loaded, and removing a hook is a harmless way to do that.
    Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
    ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(new LogFilter());
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          exitIfOutOfMemory(thrown);
          BackgroundTasks.logFailure("The thread " + thread.getName(), thrown);
        });
    DaemonThreads.named("weir-heap").newThread(OutOfMemoryExit::watchHeap).start();
  }

  /**
   * The JVM clears every soft reference before it runs out of heap. It may clear one at other times
   * too, so the test is whether a few mebibytes can be had afterwards. If not, this thread dies.
   */
  private static void watchHeap() {
    var canary = new SoftReference<>(new byte[PROBE_BLOCK_BYTES]);
    try {
      while (true) {
        Thread.sleep(CHECK_INTERVAL_MILLIS);
        if (canary.get() == null) {
          byte[][] probe = new byte[PROBE_BLOCKS][PROBE_BLOCK_BYTES];
          canary = new SoftReference<>(probe[0]);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void exitIfOutOfMemory(@Nullable Throwable thrown) {
    Throwable cause = thrown;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        try {
          ERR.write(MESSAGE);
        } catch (IOException e) {
          // There is nowhere else to say it.
        } finally {
          Runtime.getRuntime().halt(STATUS);
        }
      }
    }
  }

  /** Sees every call of a logger, Netty's too, before its level is checked or its event is made. */
  private static final class LogFilter extends TurboFilter {
    @Override
    public FilterReply decide(
        @Nullable Marker marker,
        Logger logger,
        Level level,
        @Nullable String format,
        @Nullable Object @Nullable [] arguments,
        @Nullable Throwable thrown) {
      exitIfOutOfMemory(thrown);
      for (int i = 0; arguments != null && i < arguments.length; i++) {
        if (arguments[i] instanceof Throwable argument) {
          exitIfOutOfMemory(argument);
        }
      }
      return FilterReply.NEUTRAL;
    }
  }
}
