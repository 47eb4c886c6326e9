package dev.weir.client;

import static java.util.Objects.requireNonNull;

import dev.weir.internal.Causes;
import dev.weir.internal.DaemonThreads;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.SynchronizationContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A gRPC call that starts once it has an {@link Attempt}. What the application does meanwhile is
 * recorded, and is replayed on each attempt. As in gRPC's own retries, a call is not repeated once
 * the server has sent headers.
 */
final class GrpcCall<Q, R> extends ClientCall<Q, R> {
  /**
   * Stands in for the channel's executor, which an interceptor cannot reach. A listener may block,
   * so it must not run on Weir's small pool, which completes every other wait.
   */
  private static final Executor LISTENERS =
      Executors.newCachedThreadPool(DaemonThreads.named("weir-grpc-listener"));

  private final OutboundCall call;
  private final MethodDescriptor<Q, R> method;
  private final CallOptions options;
  private final Channel channel;
  private final Context context = Context.current();
  private final SynchronizationContext serial =
      new SynchronizationContext((thread, thrown) -> cancel("The call failed.", thrown));

  // Used only in serial.
  private final List<Consumer<ClientCall<Q, R>>> recorded = new ArrayList<>();
  private boolean recording = true;
  private @Nullable Listener<R> listener;
  private Metadata headers = new Metadata();
  private @Nullable CompletableFuture<Attempt> waiting;
  private @Nullable ClientCall<Q, R> running;
  private @Nullable Status cancelled;

  /** The running call, once it has been heard from. Any thread may ask it about its state. */
  private volatile @Nullable ClientCall<Q, R> connected;

  GrpcCall(OutboundCall call, MethodDescriptor<Q, R> method, CallOptions options, Channel channel) {
    this.call = call;
    this.method = method;
    this.options = options;
    this.channel = channel;
  }

  @Override
  public void start(Listener<R> responses, Metadata given) {
    serial.execute(
        () -> {
          listener = responses;
          headers = given;
          awaitAttempt();
        });
  }

  @Override
  public void request(int messages) {
    apply(real -> real.request(messages));
  }

  @Override
  public void sendMessage(Q message) {
    apply(real -> real.sendMessage(message));
  }

  @Override
  public void setMessageCompression(boolean enabled) {
    apply(real -> real.setMessageCompression(enabled));
  }

  @Override
  public void halfClose() {
    apply(ClientCall::halfClose);
  }

  @Override
  public void cancel(@Nullable String message, @Nullable Throwable cause) {
    stop(Status.CANCELLED.withDescription(message).withCause(cause));
  }

  @Override
  public boolean isReady() {
    ClientCall<Q, R> real = connected;
    return real != null && real.isReady();
  }

  @Override
  public Attributes getAttributes() {
    ClientCall<Q, R> real = connected;
    return real == null ? Attributes.EMPTY : real.getAttributes();
  }

  private void apply(Consumer<ClientCall<Q, R>> step) {
    serial.execute(
        () -> {
          if (recording) {
            recorded.add(step);
          }
          if (running != null) {
            step.accept(running);
          }
        });
  }

  private void stop(Status why) {
    serial.execute(
        () -> {
          cancelled = cancelled == null ? why : cancelled;
          if (running != null) {
            running.cancel(why.getDescription(), why.getCause());
          } else if (waiting != null) {
            waiting.cancel(false);
          }
        });
  }

  private void awaitAttempt() {
    running = null;
    if (cancelled != null) {
      endUnsent(cancelled);
      return;
    }
    try {
      waiting = call.attemptAsync();
    } catch (RuntimeException e) {
      waiting = CompletableFuture.failedFuture(e);
    }
    // A running call watches the context by itself.
    Context.CancellationListener watch = ended -> stop(Contexts.statusFromCancelled(ended));
    context.addListener(watch, Runnable::run);
    waiting.whenComplete(
        (attempt, failure) -> {
          context.removeListener(watch);
          serial.execute(() -> onAdmission(attempt, failure));
        });
  }

  private void onAdmission(Attempt attempt, @Nullable Throwable failure) {
    if (failure != null) {
      endUnsent(cancelled != null ? cancelled : statusOf(Causes.unwrap(failure)));
    } else if (cancelled != null) {
      attempt.abandon();
      endUnsent(cancelled);
    } else {
      context.run(() -> send(attempt));
    }
  }

  private void send(Attempt attempt) {
    ClientCall<Q, R> real;
    try {
      real = channel.newCall(method, options);
      var copy = new Metadata();
      copy.merge(headers);
      real.start(new AttemptListener(attempt, real, requireNonNull(listener)), copy);
    } catch (RuntimeException e) {
      attempt.abandon();
      endUnsent(Status.fromThrowable(e));
      return;
    }
    running = real;
    recorded.forEach(step -> step.accept(real));
    if (call.options.retries == 0) {
      stopRecording();
    }
  }

  private void stopRecording() {
    recording = false;
    recorded.clear();
  }

  /** A blocking stub hears only what comes through the call's own executor. */
  private void endUnsent(Status status) {
    stopRecording();
    Listener<R> responses = requireNonNull(listener);
    Executor executor = Objects.requireNonNullElse(options.getExecutor(), LISTENERS);
    executor.execute(context.wrap(() -> responses.onClose(status, new Metadata())));
  }

  private static Status statusOf(Throwable failure) {
    return failure instanceof CallRefusedException
        ? Status.RESOURCE_EXHAUSTED.withDescription(failure.getMessage()).withCause(failure)
        : Status.fromThrowable(failure);
  }

  /** Reports one attempt, and passes on all but the end of one that is retried. */
  private final class AttemptListener extends Listener<R> {
    private final Attempt attempt;
    private final ClientCall<Q, R> real;
    private final Listener<R> responses;

    AttemptListener(Attempt attempt, ClientCall<Q, R> real, Listener<R> responses) {
      this.attempt = attempt;
      this.real = real;
      this.responses = responses;
    }

    @Override
    public void onReady() {
      connected = real;
      responses.onReady();
    }

    @Override
    public void onHeaders(Metadata metadata) {
      connected = real;
      attempt.responded(GrpcPushback.read(Status.OK, metadata));
      serial.execute(GrpcCall.this::stopRecording);
      responses.onHeaders(metadata);
    }

    @Override
    public void onMessage(R message) {
      responses.onMessage(message);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      boolean retry;
      try (attempt) {
        retry = report(status, trailers);
      }
      if (retry) {
        connected = null;
        serial.execute(GrpcCall.this::awaitAttempt);
      } else {
        connected = real;
        responses.onClose(status, trailers);
      }
    }

    private boolean report(Status status, Metadata trailers) {
      Throwable cause = status.getCause();
      return switch (status.getCode()) {
        case CANCELLED, DEADLINE_EXCEEDED -> false;
        // Only a status that the client made itself has a cause.
        case UNAVAILABLE ->
            cause != null
                ? attempt.failed(cause)
                : attempt.responded(GrpcPushback.read(status, trailers));
        default -> attempt.responded(GrpcPushback.read(status, trailers));
      };
    }
  }
}
