package dev.weir.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.Weir;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A model's calls reserve an estimate, and are settled at the usage that they report. */
class TokenCountingTest {
  private static final String PATH = "/v1/chat/completions";
  private static final String ASK = "{\"model\":\"m\",\"messages\":[{\"content\":\"Hello\"}]}";
  private static final String ASK_STREAM = ASK.replace("{\"model", "{\"stream\":true,\"model");
  private static final String USAGE = "\"usage\":{\"prompt_tokens\":12,\"completion_tokens\":30}";
  private static final String REPLY =
      "{\"choices\":[{\"message\":{\"content\":\"Hi\"}}]," + USAGE + "}";
  private static final String TEXT = "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n";
  private static final String DONE = "data: [DONE]\n\n";
  private static final String STREAM = TEXT + "data: {\"choices\":[]," + USAGE + "}\n\n" + DONE;

  private final FakeClock clock = new FakeClock();
  private final Weir weir = Weir.builder().clock(clock).build();
  private final Limiter tokens = weir.limiter("tokens", "5000/day");
  private final Upstream model =
      Upstream.of(weir, weir.limiter("model", "100/day", "1 concurrent"))
          .countTokens(tokens, "all")
          .retries(0);
  private ScriptedApi api;
  private URI chat;

  @BeforeEach
  void start() throws IOException {
    api = new ScriptedApi(clock);
    chat = api.uri().resolve(PATH);
  }

  @AfterEach
  void stop() {
    api.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"OKHTTP", "SPRING", "APACHE"})
  void aStreamIsAskedForItsUsageWhichItsCallerNeverSees(ClientKind client) throws Exception {
    api.then(200, STREAM);

    ClientKind.ClientReply reply = client.send(model, chat, ASK_STREAM);
    assertThat(used(tokens)).isGreaterThan(1000);

    assertThat(reply.text()).isEqualTo("200 " + TEXT + DONE);
    assertThat(api.seen.get(0).body()).endsWith(",\"stream_options\":{\"include_usage\":true}}");
    assertThat(used(tokens)).isEqualTo(42);
    assertThat(model.readyIn()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"OKHTTP", "SPRING", "APACHE"})
  void aReplyIsSettledThoughItsParserStopsAtTheLastBrace(ClientKind client) throws Exception {
    api.then(200, REPLY);

    try (InputStream body = client.send(model, chat, ASK).body()) {
      assertThat(body.readNBytes(REPLY.length())).asString(UTF_8).isEqualTo(REPLY);
    }

    assertThat(api.seen.get(0).body()).isEqualTo(ASK);
    assertThat(used(tokens)).isEqualTo(42);
  }

  @ParameterizedTest
  @EnumSource(names = {"OKHTTP", "SPRING", "APACHE"})
  void errorsAndOtherCallsCostNoTokens(ClientKind client) throws Exception {
    api.then(400, "bad").then(500, "broken").then(200, REPLY);

    assertThat(client.send(model, chat, "not JSON").text()).isEqualTo("400 bad");
    assertThat(client.send(model, chat, ASK).text()).isEqualTo("500 broken");
    client.send(model, api.uri().resolve("/v1/files"), ASK).text();

    assertThat(used(tokens)).isZero();
  }

  @Test
  void aStreamThatIsLeftEarlyPaysForWhatWasSeen() throws Exception {
    Attempt attempt = succeeded(model, ASK_STREAM);
    InputStream body = attempt.wrap(bytes(TEXT.repeat(3)));
    body.readNBytes(TEXT.length() * 3);

    attempt.close();

    assertThat(used(tokens)).isBetween(3L, 30L);
  }

  @Test
  void aReplyThatTellsNothingPaysItsReservation() throws Exception {
    Attempt attempt = succeeded(model, ASK);
    long reserved = used(tokens);

    attempt.wrap(bytes("{}")).readAllBytes();

    assertThat(used(tokens)).isEqualTo(reserved).isGreaterThan(1000);
  }

  @Test
  void everyCounterIsSettledAndAnEstimateNeverPutsOneOutOfReach() throws Exception {
    Limiter small = weir.limiter("small", "100/day");
    Upstream both = model.countTokens(small, "all").within(Duration.ZERO);

    succeeded(both, ASK).wrap(bytes(REPLY)).readAllBytes();

    assertThat(used(small)).isEqualTo(42);
    assertThat(used(tokens)).isEqualTo(42);
  }

  @Test
  void aSpentBudgetRefusesTheNextCall() {
    tokens.claim("all").cost(4500).charge();

    assertThatThrownBy(() -> succeeded(model, ASK))
        .isInstanceOf(CallRefusedException.class)
        .hasMessageContaining("tokens");
  }

  @Test
  void readyInWaitsForRoomForASmallCallsTokens() throws Exception {
    assertThat(model.countTokens(weir.limiter("small", "100/day"), "all").readyIn()).isZero();
    tokens.claim("all").cost(4500).charge();
    clock.advance(Duration.ofHours(20));

    assertThat(model.readyIn()).hasHours(4);
    assertThat(used(tokens)).isEqualTo(4500);
  }

  @Test
  void tokensAreNotCountedAsMoney() {
    assertThatThrownBy(() -> model.countTokens(weir.limiter("spend", "$5/day"), "all"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("spend counts money");
  }

  @Test
  void aServerThatRejectsTheOptionIsNotAsked() {
    byte[] body = ASK_STREAM.getBytes(UTF_8);

    assertThat(model.newCall("POST", PATH, body).editedBody()).isPresent();
    assertThat(model.askUsage(false).newCall("POST", PATH, body).editedBody()).isEmpty();
  }

  @Test
  void aClientThatShowsNoBodiesSaysThatItCannotCount() {
    assertThatThrownBy(() -> model.wrap(ClientKind.HTTP)).hasMessageContaining("cannot count");
    assertThatThrownBy(() -> model.call(() -> "")).hasMessageContaining("cannot count");
    assertThatThrownBy(() -> model.newCall("POST", PATH)).hasMessageContaining("cannot count");
    assertThatThrownBy(() -> new GrpcInterceptor(model)).hasMessageContaining("cannot count");
    assertThatThrownBy(() -> new WebClientFilter(model)).hasMessageContaining("cannot count");
  }

  private static Attempt succeeded(Upstream via, String body) throws Exception {
    Attempt attempt = via.newCall("POST", PATH, body.getBytes(UTF_8)).attempt();
    attempt.responded(Pushback.read(200, name -> null));
    return attempt;
  }

  private static InputStream bytes(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static long used(Limiter limiter) {
    return limiter.claim("all").peek().usages().get(0).used();
  }
}
