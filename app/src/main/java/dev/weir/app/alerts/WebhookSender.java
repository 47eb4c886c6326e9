package dev.weir.app.alerts;

import static dev.weir.client.internal.StatedWait.max;
import static dev.weir.client.internal.StatedWait.min;

import dev.weir.Weir;
import dev.weir.internal.DaemonThreads;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers alerts with retries, one at a time, so that no recovery overtakes its alert. */
public final class WebhookSender implements Consumer<Alert>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookSender.class);
  private static final Duration MAX_RETRY_AFTER = Duration.ofHours(1);
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(2);
  private static final int MAX_ATTEMPTS = 12;
  private static final int MAX_QUEUED_ALERTS = 1000;

  /** Clients can trigger single events at will, so those may fill only part of the queue. */
  private static final int MAX_QUEUED_EVENTS = 100;

  private final Webhook webhook;
  private final InstantSource clock;
  private final Timer pauses;
  private final Timer deadlines;
  private final LongAdder lost = new LongAdder();
  private final ThreadPoolExecutor sender =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_QUEUED_ALERTS),
          DaemonThreads.named("weir-alerts"),
          (task, full) -> lost.increment());

  /** Gives a future that completes after a while, unless it is cancelled. */
  interface Timer {
    CompletableFuture<?> after(Duration wait);
  }

  /** Pauses between attempts follow the clock of {@code weir}. Attempts time out in real time. */
  public WebhookSender(Webhook webhook, Weir weir) {
    this(webhook, weir.clock(), weir::delay, Webhook::afterRealTime);
  }

  WebhookSender(Webhook webhook, InstantSource clock, Timer pauses, Timer deadlines) {
    this.webhook = webhook;
    this.clock = clock;
    this.pauses = pauses;
    this.deadlines = deadlines;
  }

  @Override
  public void accept(Alert alert) {
    if (alert.episodic() || sender.getQueue().size() < MAX_QUEUED_EVENTS) {
      sender.execute(() -> deliver(alert));
    } else {
      lost.increment();
    }
  }

  /**
   * Whether a single event would be queued, even if others come first. A source that can send its
   * event later asks this.
   */
  public boolean hasRoom() {
    return sender.getQueue().size() < MAX_QUEUED_EVENTS / 2;
  }

  /** How many alerts were dropped or given up on. */
  public long lost() {
    return lost.sum();
  }

  @Override
  public void close() {
    sender.shutdown();
    try {
      sender.awaitTermination(SHUTDOWN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    sender.shutdownNow();
  }

  private void deliver(Alert alert) {
    try {
      Webhook.Message message = webhook.encode(alert);
      for (int attempt = 1; ; attempt++) {
        Webhook.DeliveryFailure failed =
            webhook.post(message, clock.instant(), deadlines.after(Webhook.ATTEMPT_TIMEOUT));
        if (failed == null) {
          return;
        }
        if (failed.permanent() || attempt == MAX_ATTEMPTS) {
          lost.increment();
          LOG.error("Gave up on sending the alert {}: {}.", alert.type(), failed.reason());
          return;
        }
        Duration backoff = Duration.ofSeconds(1L << (attempt - 1));
        var pause = pauses.after(max(backoff, min(failed.retryAfter(), MAX_RETRY_AFTER)));
        if (attempt == 1) {
          LOG.warn("Could not send the alert {}: {}. Trying again.", alert.type(), failed.reason());
        }
        pause.get();
      }
    } catch (InterruptedException | ExecutionException | CancellationException e) {
      LOG.warn("Stopped before the alert {} could be sent.", alert.type());
    } catch (RuntimeException e) {
      lost.increment();
      LOG.error("Could not send the alert {}.", alert.type(), e);
    }
  }
}
