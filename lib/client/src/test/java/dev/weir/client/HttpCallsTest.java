package dev.weir.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import okhttp3.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same promises, through every client. */
class HttpCallsTest {
  private final FakeClock clock = new FakeClock();
  private final Weir weir = Weir.builder().clock(clock).build();
  private final Limiter limiter = weir.limiter("api", "100/day", "1 concurrent");
  private final Upstream upstream = Upstream.of(weir, limiter).within(Duration.ofDays(300));
  private ScriptedApi api;

  @BeforeEach
  void start() throws IOException {
    api = new ScriptedApi(clock);
  }

  @AfterEach
  void stop() {
    api.close();
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedWriteIsSentAgainAfterTheWaitThatWasAskedFor(Client client) throws Exception {
    api.then(429, "slow down", "Retry-After", "3");

    assertThat(send(client, upstream, api.uri(), "order")).isEqualTo("200 ok");

    assertThat(api.seen).extracting(ScriptedApi.Seen::body).containsExactly("order", "order");
    assertThat(api.seen.get(1).at().minus(api.seen.get(0).at()).toSeconds()).isGreaterThan(2);
    assertThat(upstream.stats().refusals()).isEqualTo(1);
    assertThat(limiter.grantedCount()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void aWriteThatMayHaveArrivedIsNotSentAgain(Client client) throws Exception {
    api.then(502, "bad").thenHangUp();

    assertThat(send(client, upstream, api.uri(), "order")).isEqualTo("502 bad");
    assertThatThrownBy(() -> send(client, upstream, api.uri(), "order"))
        .isInstanceOf(ExecutionException.class);

    assertThat(api.seen).hasSize(2);
    Eventually.until("the slot is free", () -> upstream.readyIn().isZero());
  }

  @ParameterizedTest
  @EnumSource
  void anIdempotentWriteKeepsOneKeyOverItsAttempts(Client client) throws Exception {
    api.then(500, "").thenHangUp();

    assertThat(send(client, upstream.idempotent(), api.uri(), "order")).isEqualTo("200 ok");

    assertThat(api.seen).hasSize(3).extracting(ScriptedApi.Seen::key).doesNotContainNull();
    assertThat(api.seen).extracting(ScriptedApi.Seen::key).containsOnly(api.seen.get(0).key());
  }

  @ParameterizedTest
  @EnumSource
  void aWriteThatNeverConnectedIsTriedAgain(Client client) {
    URI nobody = URI.create("http://127.0.0.1:" + Ports.free());

    assertThatThrownBy(() -> send(client, upstream.retries(2), nobody, "order"))
        .isInstanceOf(ExecutionException.class);

    assertThat(upstream.stats().retries()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void theLastResponseReachesTheCallerWholeHoweverLong(Client client) throws Exception {
    String page = "0123456789".repeat(30_000);
    api.then(503, page).then(503, page);

    assertThat(send(client, upstream.retries(1), api.uri(), null)).isEqualTo("503 " + page);
    assertThat(api.seen).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource
  void aSpentQuotaIsFinalAndPausesNobody(Client client) throws Exception {
    api.then(429, "{\"code\":\"insufficient_quota\"}");

    assertThat(send(client, upstream, api.uri(), null)).startsWith("429 {");
    assertThat(api.seen).hasSize(1);
    Eventually.until("it is ready, with its slot free", () -> upstream.readyIn().isZero());
  }

  @ParameterizedTest
  @EnumSource
  void shopifysThrottled200IsRetried(Client client) throws Exception {
    String body = "{\"errors\":[{\"extensions\":{\"code\":\"THROTTLED\"}}]}";
    api.then(200, body, "X-Shopify-API-Version", "2025-01");

    assertThat(send(client, upstream, api.uri(), "query")).isEqualTo("200 ok");
  }

  @ParameterizedTest
  @EnumSource
  void aSuccessThatLeavesNothingPausesEveryone(Client client) throws Exception {
    api.then(204, "", "RateLimit", "\"a\";r=5;t=1", "RateLimit", "\"b\";r=0;t=40");

    assertThat(client.send(upstream, api.uri(), null).text()).isEqualTo("204 ");

    assertThat(upstream.readyIn()).hasSeconds(40);
    clock.advance(Duration.ofSeconds(40));
    Eventually.until("it is ready, with its slot free", () -> upstream.readyIn().isZero());
  }

  @ParameterizedTest
  @EnumSource
  void aStreamedBodyHoldsItsSlotUntilItIsClosed(Client client) throws Exception {
    var finish = api.thenStream();

    Client.Reply reply = client.send(upstream, api.uri(), null);
    assertThat(upstream.readyIn()).isPositive();

    finish.countDown();
    reply.body().close();
    Eventually.until("the slot is free", () -> upstream.readyIn().isZero());
  }

  @Test
  void theCallersHandlerSeesOnlyTheResponseThatTheCallerGets() throws Exception {
    api.then(429, "no", "Retry-After", "0").then(403, "forbidden");
    var handled = new AtomicInteger();

    var response =
        upstream
            .wrap(Client.HTTP)
            .sendAsync(
                HttpRequest.newBuilder(api.uri()).build(),
                info -> {
                  handled.incrementAndGet();
                  return BodyHandlers.ofString().apply(info);
                });
    Eventually.until(
        "it is answered",
        () -> {
          clock.advance(Duration.ofMillis(1));
          return response.isDone();
        });

    assertThat(response.get().body()).isEqualTo("forbidden");
    assertThat(handled).hasValue(1);
  }

  @Test
  void aBodyThatIsAStreamIsSentOnce() throws Exception {
    api.then(429, "no", "Retry-After", "1");
    var once = new ByteArrayInputStream(new byte[10]);
    var request = HttpRequest.newBuilder(api.uri()).POST(BodyPublishers.ofInputStream(() -> once));

    var response = upstream.wrap(Client.HTTP).send(request.build(), BodyHandlers.ofString());

    assertThat(response.statusCode()).isEqualTo(429);
  }

  @Test
  void aCancelledOkHttpCallLeavesTheQueue() {
    limiter.pause("all", Duration.ofMinutes(1));
    var http = Client.OK.newBuilder().addInterceptor(new OkHttpInterceptor(upstream)).build();
    var call = http.newCall(new Request.Builder().url(api.uri().toString()).build());
    var sent = new FutureTask<>(call::execute);
    new Thread(sent).start();
    Eventually.until("it waits", () -> weir.stats().waiters() == 1);

    call.cancel();

    assertThatThrownBy(sent::get).hasCauseInstanceOf(IOException.class);
    assertThat(weir.stats().waiters()).isZero();
  }

  /** Lets time pass until the call has ended. */
  private String send(Client client, Upstream via, URI uri, String body) throws Exception {
    var call = new FutureTask<>(() -> client.send(via, uri, body).text());
    new Thread(call).start();
    while (true) {
      try {
        return call.get(2, TimeUnit.MILLISECONDS);
      } catch (TimeoutException waiting) {
        clock.advance(Duration.ofMillis(200));
      }
    }
  }
}
