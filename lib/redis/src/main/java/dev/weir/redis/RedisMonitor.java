package dev.weir.redis;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import dev.weir.store.Bounds;
import dev.weir.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The background thread that connects, reconnects to nodes that are down, and probes the others, so
 * that an outage is noticed even when there is no traffic.
 */
final class RedisMonitor {
  private static final int RECONNECT_INTERVAL_MILLIS = 250;
  private static final int FIRST_ATTEMPT_TIMEOUT_SECONDS = 10;

  /** Extra time for the first probe, which loads classes in this JVM and the script in Redis. */
  private static final long COLD_START_GRACE = 3 * Bounds.SECOND;

  private final ShardRouter router;
  private final ProbeSchedule schedule = new ProbeSchedule();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("weir-redis"));

  RedisMonitor(ShardRouter router) {
    this.router = router;
  }

  /** Blocks for the first attempt to connect, and then starts the periodic tasks. */
  void start() {
    Future<?> first = thread.submit(() -> reconnect(router.first, COLD_START_GRACE));
    try {
      first.get(FIRST_ATTEMPT_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      router.first.setOutage(new StoreException("Redis has not answered yet.", e));
    } catch (InterruptedException e) {
      router.first.setOutage(new StoreException("Redis has not answered yet.", e));
      Thread.currentThread().interrupt();
    }
    every(RECONNECT_INTERVAL_MILLIS, "Reconnecting to Redis", this::reconnectAll);
    every(ProbeSchedule.TICK_MILLIS, "Probing Redis", this::probeIfDue);
  }

  /** Stops, after queued operations such as the release of slots have completed or timed out. */
  void stop() {
    thread.shutdownNow();
    probeAll().exceptionally(ignored -> null).join();
  }

  private void every(int millis, String name, Runnable task) {
    thread.scheduleWithFixedDelay(
        BackgroundTasks.loggingFailures(name, task), millis, millis, TimeUnit.MILLISECONDS);
  }

  private void probeIfDue() {
    if (schedule.tick(router.connection.isOpen())) {
      probeAll().whenComplete((done, failure) -> schedule.probed(failure == null));
    }
  }

  private CompletableFuture<Void> probeAll() {
    return CompletableFuture.allOf(
        router.batchers().stream()
            .filter(batcher -> batcher.outage() == null)
            .map(batcher -> router.probe(batcher, router.deadline()))
            .toArray(CompletableFuture[]::new));
  }

  private void reconnectAll() {
    router.batchers().stream()
        .filter(batcher -> batcher.outage() != null)
        .forEach(batcher -> reconnect(batcher, 0));
  }

  private void reconnect(CommandBatcher batcher, long grace) {
    try {
      router.connection.renew();
      router.probe(batcher, router.deadline() + grace).join();
      batcher.setOutage(null);
    } catch (RuntimeException e) {
      batcher.setOutage(RedisFailures.of(e));
    }
  }
}
