package dev.weir.app.gateway;

import static java.util.Objects.requireNonNull;

import dev.weir.app.server.ClientConnection;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One try of a request on one endpoint. It gets a connection, writes the head, and in the end gives
 * the connection back or closes it.
 *
 * <p>A connection that has carried a login such as NTLM's never returns to the pool. It stays with
 * the client's own connection, which is what such a login needs in order to work. A trusted proxy's
 * connection carries many users, so there it stays only until the login's last step.
 */
final class Attempt {
  /** A challenge with a token, which the client must answer on the same connection. */
  private static final Pattern NEXT_LOGIN_STEP =
      Pattern.compile("(?i)(?:^|,) *(?:NTLM|Negotiate|Kerberos) +[^ ,]");

  /** Which idle connections will do. */
  enum Reuse {
    ANY,
    /** Only one that the upstream is unlikely to be closing. */
    RECENT,
    NONE,
    /** None, and the new one is not shared with other calls either. */
    OWN_CONNECTION
  }

  interface Listener extends UpstreamConnection.User {
    /** The head is written, and not yet flushed. */
    void onConnected(UpstreamConnection connection);

    void onConnectFailure(Throwable cause);
  }

  private final Endpoint endpoint;
  private final ForwardedRequest request;
  private final ClientConnection client;
  private final ConnectionPool pool;
  private final Listener listener;
  private final boolean sentWhileDown;
  private @Nullable UpstreamConnection connection;
  private boolean reused;
  private boolean loginContinues;
  private boolean ended;

  Attempt(Endpoint endpoint, ForwardedRequest request, ClientConnection client, Listener listener) {
    this.endpoint = endpoint;
    this.request = request;
    this.client = client;
    this.pool = endpoint.pool(client.loop());
    this.listener = listener;
    this.sentWhileDown = !endpoint.health().isUp();
  }

  Endpoint endpoint() {
    return endpoint;
  }

  void start(Reuse reuse) {
    endpoint.beginCall();
    ConnectionKind kind = ConnectionKind.of(request, endpoint, pool);
    if (reuse == Reuse.OWN_CONNECTION && kind == ConnectionKind.ANY) {
      kind = ConnectionKind.UNSHARED;
    }
    UpstreamConnection idle =
        reuse == Reuse.ANY || reuse == Reuse.RECENT ? findIdle(reuse, kind) : null;
    reused = idle != null;
    if (idle != null) {
      send(idle);
      return;
    }
    Future<UpstreamConnection> connecting = pool.connect(kind);
    connecting.addListener(done -> connected(connecting));
  }

  /** The endpoint has asked for HTTP/1.1, and would refuse later requests in the same way. */
  void requireHttp1() {
    pool.requireHttp1();
  }

  boolean isOnReusedConnection() {
    return reused;
  }

  /** Whether a failure looks like the upstream closing an idle connection as it was reused. */
  boolean hitStaleConnection() {
    return reused && !connection().hasReceived();
  }

  UpstreamConnection connection() {
    return requireNonNull(connection);
  }

  void onResponse(int status, HttpHeaders headers) {
    endpoint.health().recordResponse(status, sentWhileDown);
    loginContinues =
        status == 401
            && headers.getAll(HttpHeaderNames.WWW_AUTHENTICATE).stream()
                .anyMatch(NEXT_LOGIN_STEP.asPredicate());
  }

  /** The response is whole, and the connection is fit for another request. */
  void release() {
    end();
    if (!(connection() instanceof Http1UpstreamConnection own && own.isLoggedIn())) {
      pool.release(connection());
    } else if (request.isFromTrustedProxy() && !loginContinues) {
      own.close();
    } else {
      own.becomeIdle();
      client.attach(endpoint, own);
    }
  }

  /** Closes the connection, unless it has been released. */
  void close() {
    if (!ended && connection != null) {
      connection.close();
    }
    end();
  }

  /** Whether a client's own connection holds a logged-in one to this endpoint. */
  static boolean isLoggedIn(ClientConnection client, Endpoint endpoint) {
    ClientConnection.Attachment own = client.detach(endpoint);
    if (own != null) {
      client.attach(endpoint, own);
    }
    return own instanceof UpstreamConnection connection && connection.isOpen();
  }

  private void end() {
    if (!ended) {
      ended = true;
      endpoint.endCall();
    }
  }

  private @Nullable UpstreamConnection findIdle(Reuse reuse, ConnectionKind kind) {
    // A proxy's connection carries many users, so there each request must bring its own login.
    if ((!request.isFromTrustedProxy() || request.logsInConnection())
        && client.detach(endpoint) instanceof UpstreamConnection own
        && own.isOpen()) {
      return own;
    }
    return pool.acquire(kind, reuse == Reuse.RECENT);
  }

  private void connected(Future<UpstreamConnection> result) {
    if (ended) {
      if (result.isSuccess()) {
        pool.release(result.getNow());
      }
    } else if (result.isSuccess()) {
      send(result.getNow());
    } else {
      listener.onConnectFailure(result.cause());
    }
  }

  private void send(UpstreamConnection open) {
    connection = open;
    if (open instanceof Http1UpstreamConnection own && request.logsInConnection()) {
      own.markLoggedIn();
    }
    open.begin(request.headFor(endpoint), listener);
    listener.onConnected(open);
  }
}
