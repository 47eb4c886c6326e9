package dev.weir.app.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.status.NopStatusListener;
import org.slf4j.LoggerFactory;

/** Sends the log to standard error. It is set up in code, since reading XML slows every start. */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final int MAX_QUEUED_LINES = 8192;

  @Override
  public ExecutionStatus configure(LoggerContext logs) {
    logs.getStatusManager().add(new NopStatusListener());
    setLevel(logs, Level.INFO);
    logs.getLogger("io.lettuce").setLevel(Level.OFF); // An outage is one line, which Weir writes.
    Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.WARN);
    root.addAppender(console(logs, LogLayout.Format.TEXT));
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /**
   * Moves writing to a thread of its own, so that a stalled reader of the log stalls no event loop.
   *
   * @return what writes out the last lines
   */
  public static Runnable forServer(LogLayout.Format format) {
    var logs = (LoggerContext) LoggerFactory.getILoggerFactory();
    var queue = new AsyncAppender();
    queue.setContext(logs);
    queue.setQueueSize(MAX_QUEUED_LINES);
    queue.setNeverBlock(true);
    queue.addAppender(console(logs, format));
    queue.start();
    replace(logs, queue);
    return () -> replace(logs, console(logs, format));
  }

  /** Logs only warnings and errors, unless {@code WEIR_LOG_LEVEL} is set. */
  public static void defaultToWarnings() {
    setLevel((LoggerContext) LoggerFactory.getILoggerFactory(), Level.WARN);
  }

  private static void setLevel(LoggerContext logs, Level byDefault) {
    logs.getLogger("dev.weir").setLevel(Level.toLevel(System.getenv("WEIR_LOG_LEVEL"), byDefault));
  }

  private static void replace(LoggerContext logs, Appender<ILoggingEvent> appender) {
    Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
    root.detachAndStopAllAppenders();
    root.addAppender(appender);
  }

  private static Appender<ILoggingEvent> console(LoggerContext logs, LogLayout.Format format) {
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(logs);
    encoder.setCharset(UTF_8);
    encoder.setLayout(new LogLayout(format, logs.getLogger("dev.weir").isDebugEnabled()));
    var console = new ConsoleAppender<ILoggingEvent>();
    console.setContext(logs);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.start();
    return console;
  }
}
