package dev.weir.app.gateway;

import dev.weir.app.server.GuardFilter;
import dev.weir.app.server.RequestHead;
import dev.weir.app.server.Stream;
import dev.weir.client.internal.LimitReport;
import dev.weir.client.internal.usage.ModelPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides where one call goes, and whether it may go on after a failure: to another endpoint of its
 * route, or to a fallback. It may only if it was never processed or does no harm twice, its body
 * can be sent again, and the client has received nothing.
 */
final class Failover {
  /** The body that is kept so that a request can be repeated within its route. */
  static final int MAX_REPLAY_BYTES = 64 * 1024;

  /** The body that is kept for a fallback. Prompts are often far larger than other requests. */
  static final int MAX_FALLBACK_BYTES = 8 << 20;

  /** A request that crashes servers must not get to them all, nor a client wait out each one. */
  private static final int MAX_COSTLY_ATTEMPTS = 3;

  /** How often a call is sent again to an endpoint that refuses it unprocessed. */
  private static final int MAX_REFUSALS = 2;

  private static final Set<String> READ_METHODS = Set.of("GET", "HEAD", "OPTIONS", "TRACE");

  private final Stream stream;
  private final ProxyRoute matched;
  private final String target;
  private final @Nullable FallbackChain chain;
  private ProxyRoute route;
  private ForwardedRequest request;
  private List<Endpoint> tried = List.of();
  private int costlyAttempts;
  private int refusals;
  private boolean sentInterim;

  Failover(Stream stream, ProxyRoute matched, String target) {
    this.stream = stream;
    this.matched = matched;
    this.target = target;
    this.chain = matched.fallback() == null ? null : new FallbackChain(stream, matched, target);
    this.route = chain == null ? matched : chain.first();
    this.request = route.forward(stream, target);
    if (isOnFallback()) {
      matched.backend().stats().recordFallback();
    }
  }

  ProxyRoute route() {
    return route;
  }

  /** The request as the current route sends it. */
  ForwardedRequest request() {
    return request;
  }

  boolean isOnFallback() {
    return !route.equals(matched);
  }

  /** Null if the route has no endpoint left to try. */
  @Nullable Endpoint nextEndpoint() {
    Balancer balancer = route.backend().balancer();
    Endpoint login =
        tried.isEmpty() && balancer.hasChoice() ? balancer.loginOf(stream.connection()) : null;
    return login != null || costlyAttempts == MAX_COSTLY_ATTEMPTS ? login : balancer.choose(tried);
  }

  /** {@code costly} if the endpoint was sent the request, or took long to fail. */
  void exclude(Endpoint endpoint, boolean costly) {
    tried = new ArrayList<>(tried);
    tried.add(endpoint);
    costlyAttempts += costly ? 1 : 0;
  }

  /** A request that cannot be repeated avoids a connection that the upstream may be closing. */
  Attempt.Reuse reuse() {
    long length = stream.body().length();
    boolean small = length != RequestHead.UNKNOWN_LENGTH && length <= MAX_REPLAY_BYTES;
    return small && request.isIdempotent() ? Attempt.Reuse.ANY : Attempt.Reuse.RECENT;
  }

  /** How much of a body is worth keeping while this attempt sends it. */
  int bytesToKeep(Attempt attempt) {
    if (route.fallback() != null) {
      return MAX_FALLBACK_BYTES;
    }
    if (attempt.connection().mayRefuse()) {
      // A healthy HTTP/2 server refuses what is on its way whenever it renews a connection.
      long length = stream.body().length();
      boolean affordable =
          length > MAX_REPLAY_BYTES
              && length <= MAX_FALLBACK_BYTES
              && stream.connection().loop().account().hasSpareRoom(length);
      return affordable ? MAX_FALLBACK_BYTES : MAX_REPLAY_BYTES;
    }
    boolean mayMove = attempt.isOnReusedConnection() || route.backend().balancer().hasChoice();
    return mayMove && request.isIdempotent() ? MAX_REPLAY_BYTES : 0;
  }

  /** The endpoint did not process the request. Returns whether to send it there again. */
  boolean retryAfterRefusal() {
    return refusals++ < MAX_REFUSALS && canResend();
  }

  /**
   * A server that ends each connection after a few requests would refuse most of a burst again and
   * again. So the last try is the first request of a connection of its own.
   */
  Attempt.Reuse reuseAfterRefusal() {
    return refusals < MAX_REFUSALS ? Attempt.Reuse.RECENT : Attempt.Reuse.OWN_CONNECTION;
  }

  void recordInterimResponse() {
    sentInterim = true;
  }

  /** Whether the request can be sent again from its start, without the client noticing. */
  boolean canResend() {
    return !sentInterim
        && !stream.isComplete()
        && !stream.response().hasBegun()
        && (stream.request().bodyLength() == 0 || stream.body().isReplayable());
  }

  /** Whether it may be sent again although it may have been processed. */
  boolean mayRepeat() {
    return request.isIdempotent() && canResend();
  }

  /** Whether responses must be read for what they say of the upstream's limits. */
  boolean needsPushback() {
    return chain != null || GuardFilter.verdictOf(stream).followsUpstream();
  }

  void record(int status, LimitReport report) {
    if (chain == null) {
      route.backend().follower().record(stream, target, report);
    } else {
      chain.record(route, status, report);
      chain.pauseIfNoRouteIsLeft();
    }
  }

  /** Whether a response with this status is bound to be replaced by a fallback's. */
  boolean willFallBackAfter(int status) {
    return chain != null && isDeclined(status) && canResend() && chain.after(route) != null;
  }

  /** Changes to the fallback if this response calls for that, and the call may go on. */
  boolean fallBackAfter(int status, LimitReport report) {
    boolean limited = status >= 400 && status < 500 && report.turnedAway();
    return chain != null && (limited || isDeclined(status)) && fallBack();
  }

  /** As {@link #fallBack}, after the route was sent the request and gave no answer. */
  boolean fallBackIfRead() {
    return isRead() && canResend() && fallBack();
  }

  /** Gives up on the route, and changes to the next that can serve the call. False if none can. */
  boolean fallBack() {
    if (chain == null) {
      return false;
    }
    chain.recordFailure(route);
    ProxyRoute next = canResend() ? chain.after(route) : null;
    if (next == null) {
      chain.pauseIfNoRouteIsLeft();
      return false;
    }
    route.backend().stats().recordFallback();
    route = next;
    request = next.forward(stream, target);
    tried = List.of();
    costlyAttempts = 0;
    refusals = 0;
    return true;
  }

  /** A 429 or 529 says that nothing was done. A 503 can come from a proxy, after the work. */
  private boolean isDeclined(int status) {
    return status == 429 || status == 529 || (status == 503 && mayRepeatElsewhere());
  }

  private boolean mayRepeatElsewhere() {
    return isRead() || request.hasIdempotencyKey() || isModelCall();
  }

  /** A wrong guess here makes a write happen twice. */
  private boolean isModelCall() {
    return ModelPath.isCertainModelCall(stream.request().method(), target.split("\\?", 2)[0]);
  }

  private boolean isRead() {
    return READ_METHODS.contains(stream.request().method());
  }
}
