package dev.weir.http;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a policy file, or its file of prices, changes. It reads the file instead of asking
 * the system for events, which miss a swapped symbolic link, a mounted volume and a network disk.
 */
final class PolicyWatcher implements AutoCloseable {
  private static final long INTERVAL_MILLIS = 250;

  /** A valid policy whose routes were rejected, perhaps for a secret's file that is yet to come. */
  private record Retry(Policy policy, String reportedFault) {}

  private final Consumer<Policy> loaded;
  private final Consumer<PolicyException> rejected;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("weir-policy"));
  private PolicySnapshot reported;
  private PolicySnapshot last;
  private @Nullable Retry retry;

  PolicyWatcher(
      PolicySnapshot inForce, Consumer<Policy> loaded, Consumer<PolicyException> rejected) {
    this.loaded = loaded;
    this.rejected = rejected;
    this.reported = inForce;
    this.last = reported;
  }

  void start() {
    timer.scheduleWithFixedDelay(
        this::poll, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdown();
  }

  /** Never throws, because an executor silently stops running a periodic task that does. */
  void poll() {
    BackgroundTasks.loggingFailures("Reloading the policy", this::reloadIfChanged).run();
  }

  /** A half-written file can be a valid policy, so a change counts only once two polls agree. */
  private void reloadIfChanged() {
    PolicySnapshot now = reported.again();
    boolean settled = last.agreesWith(now) && !reported.agreesWith(now);
    last = now;
    if (settled) {
      reported = now;
      retry = null;
      load(now::parse, "");
    } else if (retry != null && reported.agreesWith(now)) {
      load(retry::policy, retry.reportedFault);
    }
  }

  private void load(Supplier<Policy> source, String reportedFault) {
    Policy policy = null;
    try {
      policy = source.get();
      loaded.accept(policy);
      retry = null;
    } catch (RuntimeException | Error e) {
      PolicyException fault = asFault(e);
      String message = String.valueOf(fault.getMessage());
      retry =
          e instanceof PolicyException && policy != null && policy.routes().hasUpstreams()
              ? new Retry(policy, message)
              : null;
      if (!message.equals(reportedFault)) {
        rejected.accept(fault);
      }
    }
  }

  private PolicyException asFault(Throwable failure) {
    if (failure instanceof PolicyException fault) {
      return fault;
    }
    var fault =
        new PolicyException(reported.file().toString(), "Loading the policy failed: " + failure);
    fault.initCause(failure);
    return fault;
  }
}
