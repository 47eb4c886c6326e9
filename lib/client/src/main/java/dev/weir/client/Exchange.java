package dev.weir.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One attempt through the JDK's client. The caller's body handler sees only the response that the
 * caller gets, so a file is written once and a stream opened once.
 */
final class Exchange<T> implements BodyHandler<T> {
  private final Attempts attempts;
  private final BodyHandler<T> handler;
  private final Runnable release;
  private volatile boolean answered;
  private volatile boolean retrying;

  Exchange(Attempts attempts, BodyHandler<T> handler) {
    this.attempts = attempts;
    this.handler = handler;
    this.release = attempts.releaser();
  }

  @Override
  public BodySubscriber<T> apply(ResponseInfo info) {
    if (Pushback.isSuspect(info.statusCode(), headers(info))) {
      return new Peek(info);
    }
    judge(info, "");
    return new Relay<>(handler.apply(info), List.of(), release);
  }

  /** Whether another attempt follows this one, which has just ended. */
  boolean again(@Nullable Throwable failure) {
    try {
      return answered ? retrying : failure != null && attempts.failed(failure);
    } finally {
      // A body that the caller is still reading keeps its slot.
      if (failure != null || retrying || !answered) {
        release.run();
      }
    }
  }

  private void judge(ResponseInfo info, String body) {
    retrying = attempts.answered(Pushback.read(info.statusCode(), headers(info), body));
    answered = true;
  }

  private static Function<String, @Nullable String> headers(ResponseInfo info) {
    return name -> Fields.joined(info.headers().allValues(name));
  }

  /** Reads the start of a body, and then either drops the response or hands all of it on. */
  private final class Peek implements BodySubscriber<T> {
    private final ResponseInfo info;
    private final CompletableFuture<T> body = new CompletableFuture<>();
    private final List<ByteBuffer> held = new ArrayList<>();
    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private Flow.@Nullable Subscription source;
    private @Nullable Relay<T> relay;

    Peek(ResponseInfo info) {
      this.info = info;
    }

    @Override
    public CompletionStage<T> getBody() {
      return body;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      source = subscription;
      subscription.request(1);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      if (relay != null) {
        relay.onNext(buffers);
      } else if (source != null && !body.isDone()) {
        for (ByteBuffer buffer : buffers) {
          byte[] bytes = new byte[Math.min(buffer.remaining(), Pushback.BODY_BYTES - start.size())];
          buffer.duplicate().get(bytes);
          start.writeBytes(bytes);
          held.add(buffer);
        }
        if (start.size() < Pushback.BODY_BYTES) {
          source.request(1);
        } else if (!handOn(source)) {
          source.cancel();
        }
      }
    }

    @Override
    public void onComplete() {
      if (relay == null && source != null && !body.isDone()) {
        handOn(source);
      }
      if (relay != null) {
        relay.onComplete();
      }
    }

    @Override
    public void onError(Throwable failure) {
      if (relay != null) {
        relay.onError(failure);
      } else {
        if (!answered) {
          judge(info, start.toString(UTF_8));
        }
        body.completeExceptionally(failure);
      }
    }

    @SuppressWarnings("NullAway") // A dropped response has no body, and nobody sees it.
    private boolean handOn(Flow.Subscription subscription) {
      try {
        judge(info, start.toString(UTF_8));
        if (retrying) {
          body.complete(null);
          return false;
        }
        relay = new Relay<>(handler.apply(info), held, release);
        relay.onSubscribe(subscription);
        // Some subscribers block in getBody until they have read, so it cannot run on this thread.
        CompletableFuture.supplyAsync(relay::getBody)
            .thenCompose(stage -> stage)
            .whenComplete(
                (value, failure) -> {
                  if (failure == null) {
                    body.complete(value);
                  } else {
                    body.completeExceptionally(failure);
                  }
                });
        return true;
      } catch (RuntimeException e) {
        body.completeExceptionally(e);
        return false;
      }
    }
  }
}
