package dev.weir.app.gateway;

import static java.util.Objects.requireNonNull;

import dev.weir.app.server.Exchange;
import dev.weir.app.server.RequestBody;
import dev.weir.http.Problem;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.vertx.core.AsyncResult;
import io.vertx.core.buffer.Buffer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Carries one request to the upstream and its response back. Each side is read only as fast as the
 * other takes it, and the deadline always falls on the side that is being waited for.
 */
final class Relay implements Line.User {
  private final Exchange exchange;
  private final OutgoingRequest request;
  private final Upload upload;
  private final Pool pool;
  private final Settings settings;
  private final Answers answers;
  private final Runnable onSilence = this::timedOut;

  private @Nullable Line line;
  private @Nullable Download download;
  private boolean started;
  private boolean connecting;
  private boolean reused;
  private boolean keepAlive;
  private boolean clientBehind;

  Relay(Exchange exchange, OutgoingRequest request, Pool pool, Settings settings, Answers answers) {
    this.exchange = exchange;
    this.request = request;
    this.pool = pool;
    this.settings = settings;
    this.answers = answers;
    this.upload = new Upload(request.bytes(), exchange.body().isChunked(), request.isIdempotent());
  }

  void start() {
    exchange.onEnd(this::dropLine);
    RequestBody body = exchange.body();
    boolean small = !body.isChunked() && body.length() <= Upload.LARGEST_KEPT;
    Line idle = pool.take(small && upload.canRestart());
    reused = idle != null;
    if (idle == null) {
      connect();
    } else {
      send(idle);
    }
  }

  @Override
  public void received(Object message) {
    if (((HttpObject) message).decoderResult().isFailure()) {
      fail("its response is not valid HTTP/1.1, or has too many headers");
      return;
    }
    try {
      if (message instanceof HttpResponse head) {
        receiveHead(head);
      } else if (download != null) {
        receiveContent((HttpContent) message, download);
      }
    } catch (IllegalArgumentException e) {
      fail("its response has a header that is not valid");
    }
  }

  @Override
  public void caughtUp() {
    if (download != null) {
      download.flush();
      if (!exchange.isOver() && exchange.response().writeQueueFull()) {
        exchange.response().drainHandler(unused -> setClientBehind(false));
        setClientBehind(true);
      }
    }
    setDeadline();
  }

  @Override
  public void writabilityChanged() {
    if (!upload.isComplete()) {
      if (requireNonNull(line).isWritable()) {
        exchange.request().resume();
      } else {
        exchange.request().pause();
      }
      setDeadline();
    }
  }

  @Override
  public void broke(String why, boolean silent) {
    if (reused && silent && upload.canRestart()) {
      reused = false;
      connect();
    } else {
      fail(why);
    }
  }

  private void connect() {
    connecting = true;
    if (started && !upload.isComplete()) {
      exchange.request().pause();
    }
    setDeadline();
    pool.connect().onComplete(this::connected);
  }

  private void connected(AsyncResult<Line> result) {
    connecting = false;
    if (result.cause() instanceof ConnectTimeoutException) {
      timedOut();
    } else if (result.failed()) {
      fail(reason(result.cause()));
    } else if (exchange.isOver()) {
      pool.give(result.result());
    } else {
      send(result.result());
    }
  }

  /** A failed TLS handshake has its reason, such as a wrong name, only in a cause. */
  private static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof SSLException && cause != null
        ? reason(cause)
        : String.valueOf(failure.getMessage());
  }

  private void send(Line open) {
    line = open;
    boolean again = started;
    started = true;
    open.use(this, request.isHead());
    upload.start(open);
    if (!again) {
      exchange.body().stream(this::sendChunk, this::sendEnd);
    } else if (!upload.isComplete()) {
      exchange.request().resume();
    }
    setDeadline();
  }

  private void sendChunk(Buffer chunk) {
    if (upload.bodyBytes() + chunk.length() > settings.maxBody()) {
      exchange.fail(RequestBody.tooLarge(settings.maxBody()));
    } else if (line != null) {
      upload.add(chunk, line);
      setDeadline();
    }
  }

  private void sendEnd() {
    if (line != null) {
      upload.end(line);
      setDeadline();
    }
  }

  private void receiveHead(HttpResponse head) {
    int status = head.status().code();
    if (status == 101 && !request.isWebSocket()) {
      fail("it switched protocols unasked");
    } else if (status == 101 || status >= 200) {
      download = new Download(exchange, head, settings.origin());
      keepAlive = HttpUtil.isKeepAlive(head);
      answers.answered(head, exchange.verdict());
      if (status == 101) {
        Line upgraded = requireNonNull(line);
        line = null;
        new Tunnel(exchange, upgraded).open();
      }
    }
  }

  private void receiveContent(HttpContent content, Download to) {
    to.add(content.content());
    if (content instanceof LastHttpContent last) {
      Line used = line;
      if (used != null && keepAlive && upload.isComplete() && !used.hasLeftovers()) {
        line = null;
        pool.give(used);
      }
      to.end(last);
    }
  }

  private void setClientBehind(boolean behind) {
    clientBehind = behind;
    if (line != null) {
      line.setReading(!behind);
      setDeadline();
    }
  }

  private void setDeadline() {
    if (clientBehind) {
      exchange.noDeadline(); // The connection has its own for a client that does not read.
    } else if (!connecting
        && download == null
        && !upload.isComplete()
        && line != null
        && line.isWritable()) {
      exchange.awaitClient();
    } else {
      exchange.deadline(settings.timeout(), onSilence);
    }
  }

  private void timedOut() {
    fail(
        "it was silent for too long",
        Problem.of(504, "upstream_timeout", "The API behind this gateway did not answer in time."));
  }

  private void fail(String why) {
    fail(
        why,
        Problem.of(502, "upstream_unreachable", "The API behind this gateway gave no answer."));
  }

  private void fail(String why, Problem problem) {
    if (!exchange.isOver()) {
      answers.failed(why, download != null);
      if (!exchange.response().headWritten()) {
        exchange.response().headers().clear();
      }
      exchange.send(problem.retryable(request.isIdempotent()));
    }
  }

  private void dropLine() {
    if (line != null) {
      line.close();
      line = null;
    }
  }
}
