package dev.weir.app.httpclient;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/**
 * Makes small HTTP calls to the services that the operator names. It follows no redirect, since a
 * request can carry a credential.
 *
 * <p>A call has no deadline of its own. Complete its future, with {@code orTimeout} or {@code
 * cancel}, and the call is aborted at whatever stage it has reached.
 *
 * <p>It is built on Apache HttpClient, because the JDK's client refuses a host name with an
 * underscore, such as a Docker Compose service's. Each call blocks a pooled thread, so DNS look-ups
 * and loading the trust store never run on an event loop.
 */
public final class SharedHttpClient {
  private static final int MAX_CALLS = 512;
  private static final int THREAD_IDLE_SECONDS = 30;

  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          MAX_CALLS,
          THREAD_IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          DaemonThreads.named("weir-http-client"));

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never shared.
  public record Response(int status, byte[] body) {}

  /** {@code headers} gives the first value of a header by its name, in any case. */
  public record ResponseHead(int status, Function<String, @Nullable String> headers) {}

  private interface Call<T> {
    T run(CompletableFuture<?> result) throws IOException;
  }

  private SharedHttpClient() {}

  /** Completes once the client is built, which takes longer than a short timeout allows. */
  public static CompletableFuture<?> ready() {
    return Lazy.CLIENT.copy();
  }

  /** Fails if the response's body is over {@code maxBodyBytes}. */
  public static CompletableFuture<Response> get(
      URI url, Map<String, String> headers, int maxBodyBytes) {
    return start(
        result -> {
          ClassicHttpResponse response = open("GET", url, headers, null, result);
          HttpEntity entity = response.getEntity();
          byte[] body =
              entity == null ? new byte[0] : entity.getContent().readNBytes(maxBodyBytes + 1);
          if (body.length > maxBodyBytes) {
            throw new IOException("its answer is over " + maxBodyBytes / 1024 + " KiB");
          }
          return new Response(response.getCode(), body);
        });
  }

  /** Does not wait for the response's body. */
  public static CompletableFuture<ResponseHead> post(
      URI url, Map<String, String> headers, byte[] body) {
    return start(
        result -> {
          ClassicHttpResponse response = open("POST", url, headers, body, result);
          return new ResponseHead(
              response.getCode(),
              name ->
                  response.containsHeader(name) ? response.getFirstHeader(name).getValue() : null);
        });
  }

  /** Whether the URL has a host, and a valid port if it has one. */
  public static boolean hasValidAuthority(URI url) {
    try {
      URIAuthority authority = URIAuthority.create(url.getRawAuthority());
      return authority != null && !authority.getHostName().isEmpty();
    } catch (URISyntaxException | IllegalArgumentException e) {
      return false;
    }
  }

  private static <T> CompletableFuture<T> start(Call<T> call) {
    var result = new CompletableFuture<T>();
    try {
      THREADS.execute(
          () -> {
            try {
              result.complete(call.run(result));
            } catch (Throwable failure) {
              BackgroundTasks.reportIfOutOfMemory(failure);
              result.completeExceptionally(failure);
            }
          });
    } catch (RejectedExecutionException e) {
      result.completeExceptionally(new IOException(MAX_CALLS + " calls are already in progress"));
    }
    return result;
  }

  /**
   * Sends a request, which is aborted when {@code result} completes. Aborting closes the connection
   * without draining it, unless the body was read to its end and the connection is back in the
   * pool.
   */
  private static ClassicHttpResponse open(
      String method,
      URI url,
      Map<String, String> headers,
      byte @Nullable [] body,
      CompletableFuture<?> result)
      throws IOException {
    var request = new HttpUriRequestBase(method, URI.create(url.toASCIIString()));
    URIAuthority authority = request.getAuthority();
    if (authority == null) {
      throw new IOException("its URL has no valid host and port");
    }
    // A user and password in the URL are not sent.
    request.setAuthority(new URIAuthority(authority.getHostName(), authority.getPort()));
    headers.forEach(request::setHeader);
    if (body != null) {
      request.setEntity(new ByteArrayEntity(body, null));
    }
    result.whenComplete((value, failure) -> request.cancel());
    return Lazy.CLIENT.join().executeOpen(null, request, null);
  }

  /** Built at the first call, so that it costs a node's start nothing. */
  private static final class Lazy {
    static final CompletableFuture<CloseableHttpClient> CLIENT =
        CompletableFuture.supplyAsync(() -> ApacheClientFactory.create(MAX_CALLS), THREADS);
  }
}
