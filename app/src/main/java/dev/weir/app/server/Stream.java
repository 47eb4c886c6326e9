package dev.weir.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.http.Identity;
import dev.weir.http.Problem;
import dev.weir.http.RequestEnd.Reason;
import dev.weir.http.internal.response.SdkErrors;
import dev.weir.http.internal.route.PathPrefix;
import dev.weir.internal.Causes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request and its response, whatever the protocol. Most handlers read {@link #request}, perhaps
 * {@link #await} some work, and call one of the {@code send} methods.
 *
 * <p>A stream belongs to one event loop, and {@link #await} is the way back there. Once it is
 * complete, as when the client has disconnected, sending does nothing.
 */
public final class Stream {
  private static final Logger LOG = LoggerFactory.getLogger(Stream.class);
  private static final long NEVER_QUEUED = Long.MIN_VALUE;
  private static final long NO_DEADLINE = Long.MAX_VALUE;

  private final StreamTransport transport;
  private final Router router;
  private final LoopContext loop;
  private final FilterChain filters = new FilterChain();
  private final StreamMemory memory;
  private final RequestBody body;
  private final ResponseWriter response;
  private final long startNanos;
  private RequestHead request;
  private @Nullable Identity identity;
  private long queuedAtMillis = NEVER_QUEUED;
  private Map<String, String> params = Map.of();
  private @Nullable NamedRoute namedRoute;
  private @Nullable HttpHeaders responseHeaders;
  private long deadline = NO_DEADLINE;
  private @Nullable Runnable atDeadline;
  private @Nullable Consumer<Problem> refuseAtShutdown;
  private @Nullable String problemCode;
  private @Nullable Handler handler;
  private @Nullable Completion completion;

  private Stream(RequestHead request, StreamTransport transport, Router router) {
    this.request = request;
    this.transport = transport;
    this.router = router;
    this.loop = transport.connection().loop();
    this.memory = new StreamMemory(request, transport.connection());
    this.body = new RequestBody(this, transport, filters, memory.held());
    this.response = new ResponseWriter(this, transport, filters);
    this.startNanos = loop.now();
  }

  /** For a protocol that has received a request's head, which takes {@code headBytes} of memory. */
  public static StreamEvents open(
      RequestHead request, long headBytes, StreamTransport transport, Router router) {
    return new Stream(request, transport, router).new Events(headBytes);
  }

  /** The answer to a client that stalls in the middle of its request. */
  public static Problem requestTimeout() {
    return Problem.of(408, "request_timeout", "The request did not arrive in time.")
        .retryable(true);
  }

  static Problem shuttingDown() {
    return Problem.of(503, "not_ready", "The server is shutting down.")
        .retryAfter(Duration.ofSeconds(1));
  }

  public RequestHead request() {
    return request;
  }

  public RequestBody body() {
    return body;
  }

  /** For a response that is written in pieces, or whose headers come from elsewhere. */
  public ResponseWriter response() {
    return response;
  }

  public ClientConnection connection() {
    return transport.connection();
  }

  /** The policy's route, which is chosen before any filter is made. Null if there is none. */
  public @Nullable NamedRoute route() {
    return namedRoute;
  }

  public @Nullable String routeName() {
    return namedRoute == null ? null : namedRoute.name();
  }

  public void setRoute(NamedRoute route) {
    namedRoute = route;
  }

  /** The path that handlers go by: the request's, after its route's {@code strip}. */
  public String path() {
    return namedRoute == null ? request.path() : namedRoute.strip(request.path());
  }

  /** Replaces {@link #path} in the request, for rules and logs too. Call it before routing. */
  public void setPath(String path) {
    request = request.withPath(PathPrefix.removed(request.path(), path()) + path);
  }

  /** Tells the guard who is calling, so that it reads no credential in the request. */
  public void setIdentity(Identity known) {
    identity = known;
  }

  public @Nullable Identity identity() {
    return identity;
  }

  /** The decoded value of a {@code {name}} in the route's pattern. */
  public String param(String name) {
    return requireNonNull(params.get(name), name);
  }

  /** Adds a filter, which sees what happens from now on. */
  public void addFilter(Filter filter) {
    if (completion == null) {
      filters.add(filter);
    } else {
      filter.onComplete(completion);
    }
  }

  public <F extends Filter> F filter(Class<F> type) {
    return filters.get(type);
  }

  public <F extends Filter> @Nullable F findFilter(Class<F> type) {
    return filters.find(type);
  }

  public void onComplete(Consumer<Completion> listener) {
    addFilter(
        new Filter() {
          @Override
          public void onComplete(Completion given) {
            listener.accept(given);
          }
        });
  }

  /** The code of the problem that Weir answered with, or aborted the response over. */
  public @Nullable String problemCode() {
    return problemCode;
  }

  /** The time since the request first joined a queue, on the clock that limits go by. */
  public Duration waited() {
    return queuedAtMillis == NEVER_QUEUED
        ? Duration.ZERO
        : Duration.ofMillis(Math.max(0, loop.millis() - queuedAtMillis));
  }

  void markQueued() {
    if (queuedAtMillis == NEVER_QUEUED) {
      queuedAtMillis = loop.millis();
    }
  }

  void restartWait() {
    if (queuedAtMillis != NEVER_QUEUED) {
      queuedAtMillis = loop.millis();
    }
  }

  public boolean isComplete() {
    return completion != null;
  }

  /** The time since the request's head arrived. */
  public long elapsedNanos() {
    return loop.now() - startNanos;
  }

  /** Goes on with a future's value on this stream's event loop. A failure becomes a problem. */
  public <T> void await(CompletionStage<T> stage, Consumer<T> then) {
    CompletableFuture<T> future = stage.toCompletableFuture();
    if (future.isDone()) {
      proceed(future, then);
      return;
    }
    memory.retain();
    future.whenComplete(
        (value, thrown) ->
            loop.executor()
                .execute(
                    () -> {
                      memory.release();
                      proceed(future, then);
                    }));
  }

  /**
   * As {@link #await}, for a response that another thread makes and that may be large. It is
   * charged to the budget as soon as it exists, so that such responses cannot pile up on the way to
   * the event loop.
   */
  public <T> void awaitResponse(
      CompletionStage<T> stage, ToLongFunction<T> bytes, Consumer<T> then) {
    await(
        stage.thenApply(value -> memory.chargeInTransit(value, bytes.applyAsLong(value))),
        inTransit -> then.accept(inTransit.arrive()));
  }

  /** Runs {@code action} unless the stream completes or another deadline replaces this one. */
  public void setDeadline(Duration timeout, Runnable action) {
    deadline = loop.now() + timeout.toNanos();
    atDeadline = action;
  }

  /** Sets the deadline by which the client must send more. */
  public void awaitClient() {
    setDeadline(loop.clientTimeout(), () -> send(requestTimeout(), Reason.CLIENT_LEFT));
  }

  public void clearDeadline() {
    deadline = NO_DEADLINE;
    atDeadline = null;
  }

  /** The headers that the {@code send} methods will use. */
  public HttpHeaders responseHeaders() {
    if (responseHeaders == null) {
      responseHeaders = new DefaultHttpHeaders();
    }
    return responseHeaders;
  }

  public Stream header(CharSequence name, CharSequence value) {
    responseHeaders().set(name, value);
    return this;
  }

  public void send(int status) {
    response.send(status, responseHeaders(), Unpooled.EMPTY_BUFFER);
  }

  public void send(int status, CharSequence contentType, String text) {
    send(status, contentType, text.getBytes(UTF_8));
  }

  /** Sends 503 instead if the body is large and the budget has no room for it. */
  public void send(int status, CharSequence contentType, byte[] bytes) {
    header(HttpHeaderNames.CONTENT_TYPE, contentType);
    if (isComplete() || bytes.length <= BufferBudget.SMALL_BYTES) {
      send(status, bytes, Reason.COMPLETED);
    } else if (!memory.tryWriteLargeResponse(
        bytes.length, () -> send(status, bytes, Reason.COMPLETED))) {
      responseHeaders = null;
      send(BufferBudget.overloaded(), Reason.FAILED);
    }
  }

  public void send(Problem problem) {
    send(problem, Reason.COMPLETED);
  }

  /**
   * If a response has begun, it is aborted instead, so that it cannot pass for a whole one. A gRPC
   * call gets the problem as its status.
   */
  public void send(Problem problem, Reason reason) {
    problemCode = problem.code();
    if (request.isGrpc()) {
      problem.writeHeaders(this::header);
      response.endGrpcCall(problem, responseHeaders(), reason);
    } else if (response.hasBegun()) {
      abort(reason);
    } else if (!sendErrorPage(problem, reason)) {
      GuardFilter guard = filters.find(GuardFilter.class);
      Problem adapted =
          guard == null
              ? SdkErrors.adapt(problem, SdkErrors.isFromSdk(request), null)
              : guard.adapt(problem);
      adapted.writeHeaders(this::header);
      send(problem.status(), withRequestId(adapted).body().getBytes(UTF_8), reason);
    }
  }

  private boolean sendErrorPage(Problem problem, Reason reason) {
    String html = handler == null ? null : handler.errorPage(this, problem);
    if (html != null) {
      problem.writeHeaders(this::header);
      header(HttpHeaderNames.CONTENT_TYPE, Assets.HTML);
      send(problem.status(), html.getBytes(UTF_8), reason);
    }
    return html != null;
  }

  private void send(int status, byte[] bytes, Reason reason) {
    HttpHeaders headers = responseHeaders().setInt(HttpHeaderNames.CONTENT_LENGTH, bytes.length);
    response.send(status, headers, Unpooled.wrappedBuffer(bytes), reason);
  }

  /** For a handler that sends a problem's body in a way of its own. */
  public Problem withRequestId(Problem problem) {
    return RequestId.addTo(problem, request.requestId());
  }

  public void sendJson(int status, Object value) {
    send(status, Json.TYPE, Json.write(value));
  }

  public void fail(Throwable thrown) {
    Problem problem = problemFor(thrown);
    send(problem, problem.status() >= 500 ? Reason.FAILED : Reason.COMPLETED);
  }

  /** What a failure means to the client. One that nobody expected is logged. */
  public Problem problemFor(Throwable thrown) {
    Throwable cause = Causes.unwrap(thrown);
    if (cause instanceof Rejection rejection && rejection.verdict() != null) {
      GuardFilter.showLimits(this, rejection.verdict());
    }
    Problem problem = router.problemFor(cause);
    if (problem == null) {
      LOG.atError()
          .setCause(cause)
          .addKeyValue(RequestId.FIELD, request.requestId())
          .log("A {} request failed unexpectedly.", request.method());
      problem = Problem.of(500, "internal_error", "The server failed. Its log has the cause.");
    }
    return problem;
  }

  public void abort(Reason reason) {
    if (!isComplete()) {
      complete(reason, EmptyHttpHeaders.INSTANCE);
      transport.abort();
    }
  }

  void setParams(Map<String, String> matched) {
    params = matched;
  }

  /** Only a request that is still queued is known to be safe to send again after a shutdown. */
  void refuseAtShutdown(@Nullable Consumer<Problem> refuse) {
    refuseAtShutdown = refuse;
  }

  void complete(Reason reason, HttpHeaders trailers) {
    if (completion == null) {
      completion = new Completion(reason, response.status(), trailers, elapsedNanos());
      filters.onComplete(completion);
      memory.release();
      router.reportCompletion(this, completion);
    }
  }

  private <T> void proceed(CompletableFuture<T> done, Consumer<T> then) {
    try {
      if (!(isComplete() && done.isCancelled())) {
        then.accept(done.join());
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private final class Events implements StreamEvents {
    private final long headBytes;

    Events(long headBytes) {
      this.headBytes = headBytes;
    }

    @Override
    public void start() {
      if (memory.admit(headBytes)) {
        run(this::dispatch);
      } else {
        onFailure(BufferBudget.overloaded());
      }
    }

    private void dispatch() {
      Router.Route route = router.route(Stream.this);
      handler = route.handler();
      for (Function<Stream, Filter> filter : route.filters()) {
        filters.add(filter.apply(Stream.this));
      }
      filters.onRequest(() -> route.handler().handle(Stream.this));
    }

    @Override
    public void onData(ByteBuf data) {
      if (isComplete()) {
        data.release();
      } else {
        run(() -> body.onData(data));
      }
    }

    @Override
    public void onBodyEnd(HttpHeaders trailers) {
      run(() -> body.onEnd(trailers));
    }

    @Override
    public void onWritable() {
      run(response::onWritable);
    }

    @Override
    public void onTick(long now) {
      if (now > deadline) {
        Runnable action = requireNonNull(atDeadline);
        clearDeadline();
        run(action);
      }
    }

    @Override
    public void onFailure(Problem problem) {
      send(problem, problem.status() >= 500 ? Reason.FAILED : Reason.CLIENT_LEFT);
    }

    @Override
    public void onDisconnect() {
      response.onDisconnect();
      complete(Reason.CLIENT_LEFT, EmptyHttpHeaders.INSTANCE);
    }

    @Override
    public void onShutdown() {
      abort(Reason.FAILED);
    }

    @Override
    public void onShutdownIfQueued() {
      Consumer<Problem> refuse = refuseAtShutdown;
      if (refuse != null) {
        shuttingDown().writeHeaders(Stream.this::header);
        run(() -> refuse.accept(shuttingDown()));
      }
    }

    private void run(Runnable step) {
      try {
        if (!isComplete()) {
          step.run();
        }
      } catch (RuntimeException e) {
        fail(e);
      }
    }
  }
}
