package dev.weir.client;

import static java.util.Objects.requireNonNull;

import dev.weir.client.internal.BodyPrefix;
import dev.weir.client.internal.LimitReport;
import dev.weir.client.internal.RequestLine;
import dev.weir.client.internal.ResponseHeaders;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sends the calls of Spring's {@code WebClient} under an {@link Upstream}, without blocking. It
 * needs Spring WebFlux 6.2 or 7 on the class path.
 *
 * <pre>{@code
 * WebClient http = WebClient.builder().filter(new WebClientFilter(github)).build();
 * }</pre>
 *
 * <p>A call that has no room in time fails with a {@link CallRefusedException}. A call holds its
 * slot until its response's body ends or is cancelled, or its status is an error. A retry
 * subscribes to the request's body again, so give a body that can be read only once a variant with
 * {@code retries(0)}.
 */
public final class WebClientFilter implements ExchangeFilterFunction {
  /** The request attribute that holds a variant of the {@link Upstream} for one request. */
  public static final String UPSTREAM = RestInterceptor.UPSTREAM;

  private final Upstream upstream;
  private final SendProgress progress;

  /** The filters that follow it run again for each retry. */
  public WebClientFilter(Upstream upstream) {
    this(upstream, SendProgress.DIRECT);
  }

  private WebClientFilter(Upstream upstream, SendProgress progress) {
    this.upstream = requireNonNull(upstream, "upstream").checkCountsNoTokens("a WebClient's calls");
    this.progress = progress;
  }

  /**
   * A filter that never retries a write without an {@code Idempotency-Key}, for a connector that
   * follows redirects. See {@link RestInterceptor#assumingRedirects}.
   */
  public WebClientFilter assumingRedirects() {
    return new WebClientFilter(upstream, SendProgress.MAYBE_DONE);
  }

  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    Upstream api = request.attributes().get(UPSTREAM) instanceof Upstream own ? own : upstream;
    var line =
        new RequestLine(request.method().name(), Objects.toString(request.url().getRawPath(), ""));
    return Mono.defer(
        () -> {
          var call =
              new OutboundCall(api, line, request.headers().getFirst(RetrySafety.KEY_HEADER));
          String key = call.newKey;
          ClientRequest sent =
              key == null
                  ? request
                  : ClientRequest.from(request)
                      .headers(headers -> headers.set(RetrySafety.KEY_HEADER, key))
                      .build();
          return attempt(call, Mono.defer(() -> next.exchange(sent)));
        });
  }

  /** Makes one attempt, and then another if that one advises it. */
  private Mono<ClientResponse> attempt(OutboundCall call, Mono<ClientResponse> send) {
    CompletableFuture<Attempt> admitted = call.attemptAsync();
    return Mono.fromFuture(admitted, true)
        .flatMap(attempt -> exchange(attempt, send))
        .doOnCancel(
            () -> {
              admitted.cancel(false);
              admitted.thenAccept(Attempt::close);
            })
        .switchIfEmpty(Mono.defer(() -> attempt(call, send)));
  }

  /** The response for the caller. It is empty if the call is to be retried. */
  private Mono<ClientResponse> exchange(Attempt attempt, Mono<ClientResponse> send) {
    return send.single()
        .flatMap(WebClientFilter::read)
        .flatMap(
            read -> {
              ClientResponse response = read.response;
              if (attempt.responded(read.pushback, progress)) {
                attempt.close();
                discard(response);
                return Mono.empty();
              }
              if (response.statusCode().isError()) {
                // An earlier filter may drop an error unread, as when it renews a token after a
                // 401.
                attempt.close();
                return Mono.just(response);
              }
              return Mono.just(
                  response
                      .mutate()
                      .body(body -> body.doOnTerminate(attempt::close).doOnCancel(attempt::close))
                      .build());
            })
        .onErrorResume(
            failure -> {
              try (attempt) {
                return attempt.failed(failure, progress) ? Mono.empty() : Mono.error(failure);
              }
            });
  }

  /** What a response says of the API's limits. The caller can still read its whole body. */
  private record ReadResponse(ClientResponse response, Pushback pushback) {}

  private static Mono<ReadResponse> read(ClientResponse response) {
    int status = response.statusCode().value();
    Function<String, @Nullable String> headers =
        name -> ResponseHeaders.joined(response.headers().header(name));
    if (!LimitReport.needsBody(status, headers)) {
      return Mono.just(new ReadResponse(response, Pushback.read(status, headers)));
    }
    // The first list is the start of the body. Each later one is a single piece.
    var length = new AtomicLong();
    return response
        .bodyToFlux(DataBuffer.class)
        .map(WebClientFilter::copyAndRelease)
        .bufferUntil(piece -> length.addAndGet(piece.length) >= BodyPrefix.MAX_BYTES)
        .map(WebClientFilter::joined)
        .defaultIfEmpty(new byte[0])
        .switchOnFirst(
            (first, whole) -> {
              byte[] start = first.get();
              if (start == null) {
                return Mono.<ReadResponse>error(requireNonNull(first.getThrowable()));
              }
              Flux<DataBuffer> body =
                  whole
                      .filter(piece -> piece.length > 0)
                      .map(DefaultDataBufferFactory.sharedInstance::wrap);
              return Mono.just(
                  new ReadResponse(
                      response.mutate().body(original -> body).build(),
                      Pushback.read(status, headers, BodyPrefix.text(start, headers))));
            },
            false)
        .single();
  }

  /** Cancels the body instead of draining it, since it may be long or never end. */
  private static void discard(ClientResponse response) {
    response
        .bodyToFlux(DataBuffer.class)
        .take(1)
        .onErrorComplete()
        .subscribe(DataBufferUtils::release);
  }

  private static byte[] copyAndRelease(DataBuffer buffer) {
    byte[] bytes = new byte[buffer.readableByteCount()];
    buffer.read(bytes);
    DataBufferUtils.release(buffer);
    return bytes;
  }

  private static byte[] joined(List<byte[]> pieces) {
    var all = new ByteArrayOutputStream();
    pieces.forEach(all::writeBytes);
    return all.toByteArray();
  }
}
