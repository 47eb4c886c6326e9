package dev.weir.app.gateway;

import static java.util.Objects.requireNonNull;

import dev.weir.app.server.BufferBudget;
import dev.weir.app.server.Completion;
import dev.weir.app.server.Filter;
import dev.weir.app.server.Rejection;
import dev.weir.app.server.RequestHead;
import dev.weir.app.server.Stream;
import dev.weir.client.internal.LimitReport;
import dev.weir.http.Problem;
import dev.weir.http.RequestEnd.Reason;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries one request to the upstream and its response back. Each side is read only as fast as the
 * other takes it, and the deadline always falls on the side that is being waited for. After a
 * failure it makes another {@link Attempt} wherever its {@link Failover} allows.
 */
final class ProxyCall implements Filter, Attempt.Listener {
  private static final Problem TIMED_OUT =
      Problem.of(504, "upstream_timeout", "The API behind this gateway did not answer in time.");
  private static final Problem UNREACHABLE =
      Problem.of(502, "upstream_unreachable", "The API behind this gateway gave no answer.");

  /** How long a response that a fallback will replace has to say why, and for how long. */
  private static final Duration DECLINED_BODY_TIMEOUT = Duration.ofSeconds(1);

  private enum Phase {
    CONNECTING,
    /** The request is being sent, or has been. */
    AWAITING_RESPONSE,
    /** The response is only read for its pushback, since the call will go to a fallback. */
    READING_DECLINED_RESPONSE,
    RELAYING_RESPONSE,
    /** The stream is complete, or a {@link WebSocketTunnel} has taken it over. */
    DONE
  }

  private final Stream stream;
  private final Failover failover;
  private final long startedAfterNanos;
  private final Runnable onTimeout = this::timeOut;
  private final Runnable onClientWritable = this::resumeResponse;
  private Phase phase = Phase.CONNECTING;

  /** Null while a route's name is being looked up. */
  private @Nullable Attempt attempt;

  private @Nullable RequestRelay upload;
  private @Nullable ResponseRelay download;

  /** Set while the start of the response's body is being read. */
  private @Nullable PushbackReader pushback;

  private boolean keepAlive;

  private ProxyCall(Stream stream, ProxyRoute route, String target) {
    this.stream = stream;
    this.failover = new Failover(stream, route, target);
    this.startedAfterNanos = stream.elapsedNanos();
  }

  /** {@code target} is the request's path and query, after the route's {@code strip}. */
  static void start(Stream stream, ProxyRoute route, String target) {
    if (route.backend().isEscapedBy(target)) {
      throw new Rejection(400, "bad_request", "The path cannot have a .. segment.");
    }
    Runnable send =
        () -> {
          var call = new ProxyCall(stream, route, target);
          stream.addFilter(call);
          call.startRoute();
        };
    UpstreamFollower follower = route.backend().follower();
    // A route with a fallback is not paced: what its upstream refuses goes to the fallback.
    follower.admit(
        stream,
        target,
        route.fallback() == null ? () -> follower.pace(stream, target, send) : send);
  }

  UpstreamCall describe() {
    return new UpstreamCall(
        backend().route(), attempt == null ? null : attempt.endpoint().name(), startedAfterNanos);
  }

  @Override
  public void onConnected(UpstreamConnection connection) {
    phase = Phase.AWAITING_RESPONSE;
    if (!failover.canResend()) { // Bytes that were already on their way outgrew the body's copy.
      giveUp(UNREACHABLE);
      return;
    }
    upload = new RequestRelay(stream, failover.request(), connection, this::updateDeadline);
    if (failover.isOnFallback() && stream.request().bodyLength() == RequestHead.UNKNOWN_LENGTH) {
      upload.limitTo(failover.route().maxBodyBytes());
    }
    try {
      upload.start(failover.bytesToKeep(attempt()));
    } catch (RuntimeException e) {
      stream.fail(e);
    }
    updateDeadline();
  }

  @Override
  public void onConnectFailure(Throwable cause) {
    boolean viaProxy = attempt != null && attempt.endpoint().hasProxy();
    failToConnect(ConnectFailures.describe(cause, viaProxy), ConnectFailures.isTimeout(cause));
  }

  @Override
  public void onMessage(Object message) {
    if (((HttpObject) message).decoderResult().isFailure()) {
      reject("its response is not valid HTTP/1.1, or its headers are too large");
      return;
    }
    Attempt current = attempt();
    try {
      if (message instanceof HttpResponse head) {
        receiveHead(head);
      } else if (download != null) {
        receiveContent((HttpContent) message, download);
      }
    } catch (RuntimeException e) {
      stream.fail(e);
    }
    if (phase != Phase.DONE
        && current.equals(attempt)
        && stream.response().isBackedUp(onClientWritable)) {
      current.connection().setReading(false);
    }
  }

  @Override
  public void onReadComplete() {
    if (phase == Phase.RELAYING_RESPONSE && (pushback == null || !pushback.mayDelay())) {
      ResponseRelay to = requireNonNull(download);
      if (pushback != null) {
        pushback.passOn(to);
      }
      // Until the body begins, another endpoint can still take over from one that dies.
      if (!(to.awaitsBody() && backend().balancer().hasChoice() && failover.mayRepeat())) {
        to.flush();
      }
    }
    updateDeadline();
  }

  @Override
  public void onWritable() {
    try {
      stream.body().setReading(true);
    } catch (RuntimeException e) {
      stream.fail(e);
    }
    updateDeadline();
  }

  @Override
  public void onClose(String why) {
    Endpoint endpoint = attempt().endpoint();
    boolean stale = attempt().hitStaleConnection();
    if (stale && failover.mayRepeat()) {
      connect(endpoint, Attempt.Reuse.NONE);
      return;
    }
    // A healthy server also hangs up on an idle connection, and on an upload that it dislikes.
    // Over HTTP/2 it resets any request that it dislikes.
    if (!stale && upload().isComplete() && !attempt().connection().wasReset()) {
      endpoint.health().recordFailure(why);
    }
    if (recordFailure(why)) {
      return;
    }
    failover.exclude(endpoint, true);
    if (failover.mayRepeat() && connectToNextEndpoint()) {
      return;
    }
    if (failover.fallBackIfRead()) {
      startRoute();
    } else {
      giveUp(UNREACHABLE);
    }
  }

  @Override
  public void onRefused(String why, boolean needsHttp1) {
    Endpoint endpoint = attempt().endpoint();
    if (needsHttp1) {
      attempt().requireHttp1();
    }
    if (failover.retryAfterRefusal()) {
      connect(endpoint, failover.reuseAfterRefusal());
      return;
    }
    recordFailure(why);
    failover.exclude(endpoint, false);
    if (failover.canResend() && connectToNextEndpoint()) {
      return;
    }
    if (failover.fallBack()) {
      startRoute();
    } else {
      giveUp(UNREACHABLE, true);
    }
  }

  @Override
  public void onOverBudget() {
    stream.send(BufferBudget.overloaded(), Reason.FAILED);
  }

  @Override
  public void onComplete(Completion completion) {
    phase = Phase.DONE;
    finishPushback();
    endAttempt();
  }

  private void startRoute() {
    endAttempt();
    attempt = null;
    if (connectToNextEndpoint()) {
      return;
    }
    Backend backend = backend();
    phase = Phase.CONNECTING;
    updateDeadline();
    stream.await(
        backend.lookUp().handle((found, failure) -> Optional.ofNullable(failure)),
        failure -> {
          boolean waiting = phase != Phase.DONE && attempt == null && backend.equals(backend());
          if (waiting && !connectToNextEndpoint()) {
            onConnectFailure(failure.orElseThrow());
          }
        });
  }

  private boolean connectToNextEndpoint() {
    Endpoint endpoint = failover.nextEndpoint();
    if (endpoint != null) {
      connect(endpoint, failover.reuse());
    }
    return endpoint != null;
  }

  private void connect(Endpoint endpoint, Attempt.Reuse reuse) {
    endAttempt();
    phase = Phase.CONNECTING;
    attempt = new Attempt(endpoint, failover.request(), stream.connection(), this);
    attempt.start(reuse);
    if (phase == Phase.CONNECTING) {
      updateDeadline();
    }
  }

  private void endAttempt() {
    if (attempt != null) {
      attempt.close();
    }
    if (upload != null && !upload.isComplete()) {
      stream.body().setReading(false);
    }
    if (download != null) {
      download.release();
    }
    upload = null;
    download = null;
  }

  private void receiveHead(HttpResponse head) {
    ForwardedRequest request = failover.request();
    Endpoint endpoint = attempt().endpoint();
    String fault = ResponseValidator.faultOf(head, request, endpoint);
    if (fault != null) {
      reject(fault);
      return;
    }
    int status = head.status().code();
    HttpHeaders headers = head.headers();
    keepAlive = HttpUtil.isKeepAlive(head);
    if (headers.contains(HttpHeaderNames.TRANSFER_ENCODING)) {
      headers.remove(HttpHeaderNames.CONTENT_LENGTH);
    }
    HopByHop.removeFrom(headers);
    request.urlRewriter(endpoint.url()).rewrite(headers);
    if (status >= 200) {
      boolean declined = failover.willFallBackAfter(status);
      phase = declined ? Phase.READING_DECLINED_RESPONSE : Phase.RELAYING_RESPONSE;
      if (declined) {
        stream.setDeadline(DECLINED_BODY_TIMEOUT, onTimeout);
      }
      download = new ResponseRelay(stream.response(), status, headers);
      recordResponse(status, headers);
    } else if (status == 101) {
      phase = Phase.DONE;
      recordResponse(status, headers);
      new WebSocketTunnel(stream, attempt().connection()).open(headers);
    } else if (status != 100) { // The gateway itself answers Expect: 100-continue.
      failover.recordInterimResponse();
      stream.response().writeInterim(status, headers);
      stream.response().flush();
    }
  }

  /** Counts the response. If a rule or a fallback needs that, it is first read for pushback. */
  private void recordResponse(int status, HttpHeaders headers) {
    attempt().onResponse(status, headers);
    if (!failover.needsPushback()) {
      backend().stats().recordResponse(status == 429);
      return;
    }
    pushback = new PushbackReader(stream, status, headers);
    if (!pushback.needsBody()) {
      finishPushback();
    } else if (pushback.isSuccess()) {
      failover.record(status, pushback.report()); // Its head may go out before its body comes.
    }
  }

  /**
   * Acts on the pushback as far as it has been read, and lets the response go on. Returns true if
   * the call has gone to a fallback instead.
   */
  private boolean finishPushback() {
    PushbackReader reader = pushback;
    if (reader == null) {
      return false;
    }
    pushback = null;
    LimitReport report = reader.report();
    failover.record(reader.status(), report);
    backend().stats().recordResponse(report.turnedAway());
    if (phase == Phase.DONE) {
      return false;
    }
    if (failover.fallBackAfter(reader.status(), report)) {
      startRoute();
      return true;
    }
    phase = Phase.RELAYING_RESPONSE;
    reader.passOn(requireNonNull(download));
    return false;
  }

  private void receiveContent(HttpContent content, ResponseRelay to) {
    LastHttpContent last = content instanceof LastHttpContent end ? end : null;
    if (pushback != null && pushback.take(content.content()) && last == null) {
      return;
    }
    if (last != null
        && keepAlive
        && upload().isComplete()
        && !attempt().connection().hasExtraBytes()) {
      attempt().release();
    }
    if (finishPushback()) {
      return;
    }
    if (last == null) {
      to.write(content.content());
    } else {
      to.end(last.content(), last.trailingHeaders());
    }
  }

  private void resumeResponse() {
    if (phase != Phase.CONNECTING && phase != Phase.DONE) {
      attempt().connection().setReading(true);
      updateDeadline();
    }
  }

  private void updateDeadline() {
    // A declined response keeps its first deadline, however much of it trickles in.
    if (phase == Phase.DONE || phase == Phase.READING_DECLINED_RESPONSE) {
      return;
    }
    if (phase != Phase.CONNECTING && !attempt().connection().isReading()) {
      stream.clearDeadline(); // The client's connection has its own for a client that is behind.
    } else if (isWaitingForBody() && !stream.request().isGrpc()) {
      stream.awaitClient();
    } else {
      stream.setDeadline(failover.route().timeout(), onTimeout);
    }
  }

  /** A gRPC client may rightly pause between messages, so it has as long as the upstream has. */
  private boolean isWaitingForBody() {
    return phase == Phase.AWAITING_RESPONSE
        && !upload().isComplete()
        && attempt().connection().isWritable();
  }

  /** A call that was sent is not moved, since the client has already waited as long as it may. */
  private void timeOut() {
    String why = "it was silent for too long";
    if (phase == Phase.CONNECTING) {
      failToConnect(why, true);
      return;
    }
    if (isWaitingForBody()) {
      stream.send(Stream.requestTimeout(), Reason.CLIENT_LEFT);
      return;
    }
    if (phase == Phase.AWAITING_RESPONSE) {
      attempt().endpoint().health().recordFailure(why);
    }
    if (!recordFailure(why)) {
      giveUp(TIMED_OUT);
    }
  }

  private void failToConnect(String why, boolean timedOut) {
    recordFailure(why);
    if (attempt != null) {
      attempt.endpoint().health().recordConnectFailure(why);
      failover.exclude(attempt.endpoint(), timedOut);
    }
    if (connectToNextEndpoint()) {
      return;
    }
    if (failover.fallBack()) {
      startRoute();
    } else {
      giveUp(timedOut ? TIMED_OUT : UNREACHABLE);
    }
  }

  /** Ends the call over a response that is unfit to pass on. */
  private void reject(String why) {
    attempt().endpoint().health().recordFailure(why);
    if (!recordFailure(why)) {
      giveUp(UNREACHABLE);
    }
  }

  /** Returns true if what there was of the response has sent the call to a fallback. */
  private boolean recordFailure(String why) {
    UpstreamStats stats = backend().stats();
    String server = attempt == null ? stats.api() : attempt.endpoint().name();
    stats.recordFailure(stream.request().requestId(), server, why, download != null);
    ResponseRelay held = pushback == null ? null : download;
    if (finishPushback()) {
      return true;
    }
    if (held != null) {
      held.flush();
    }
    return false;
  }

  private void giveUp(Problem problem) {
    giveUp(problem, failover.request().isIdempotent());
  }

  private void giveUp(Problem problem, boolean retryable) {
    backend().stats().recordLostCall();
    stream.send(problem.retryable(retryable), Reason.UPSTREAM_FAILED);
  }

  private Backend backend() {
    return failover.route().backend();
  }

  private Attempt attempt() {
    return requireNonNull(attempt);
  }

  private RequestRelay upload() {
    return requireNonNull(upload);
  }
}
