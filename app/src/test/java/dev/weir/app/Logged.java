package dev.weir.app;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** What a package logs, from now until this is closed. */
public final class Logged extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  public final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();
  private final Logger logger;

  public Logged(String packageName) {
    logger = (Logger) LoggerFactory.getLogger(packageName);
    start();
    logger.addAppender(this);
  }

  public List<String> lines() {
    return events.stream().map(ILoggingEvent::getFormattedMessage).toList();
  }

  @Override
  protected void append(ILoggingEvent event) {
    events.add(event);
  }

  @Override
  public void close() {
    logger.detachAppender(this);
  }
}
