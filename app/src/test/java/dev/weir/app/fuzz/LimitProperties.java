package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static dev.weir.app.fuzz.Invariants.unlessRefused;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.Claim;
import dev.weir.Decision;
import dev.weir.FakeClock;
import dev.weir.Limit;
import dev.weir.Weir;
import dev.weir.app.BadInput;
import dev.weir.app.database.DatabaseLocation;
import dev.weir.app.gateway.ForwardProxy;
import dev.weir.client.Pushback;
import dev.weir.http.internal.config.Durations;
import dev.weir.redis.RedisWeir;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;

/** The parsers of the engine, of its stores and of outbound calls. */
final class LimitProperties {
  private static final Instant NOW = Instant.parse("2024-01-01T00:00:00Z");
  private static final Duration MAX_PAUSE = Duration.ofDays(366);
  private static final Duration MAX_WAIT = Duration.ofDays(36_600);
  private static final String PASSWORD = "0penSesame";
  private static final byte[] TICKET = realTicket();

  private LimitProperties() {}

  static void notation(String text) throws Exception {
    Duration time = unlessRefused(IllegalArgumentException.class, () -> Durations.parse(text));
    if (time != null) {
      same(Durations.parse(Durations.format(time)), time, "a time reads back as it is written");
    }
    Limit limit = unlessRefused(IllegalArgumentException.class, () -> Limit.parse(text));
    if (limit == null) {
      return;
    }
    same(Limit.parse(limit.toString()), limit, "a limit reads back as it is written");
    if (limit.capacity() > 0 && !limit.period().isZero()) {
      var clock = new FakeClock(NOW);
      try (Weir weir = Weir.builder().clock(clock).build()) {
        Claim all = weir.limiter("l", List.of(limit)).claim("k").cost(limit.capacity());
        require(all.decide().allowed(), "a limit grants its whole capacity", limit);
        Decision second = all.decide();
        require(!second.allowed(), "a limit grants no more than its capacity", limit);
        if (second.retryAfter().equals(MAX_WAIT)) {
          clock.advance(MAX_WAIT.minusSeconds(1));
          require(!all.decide().allowed(), "only a wait that long is given as the cap", limit);
        } else {
          clock.advance(second.retryAfter());
          require(all.decide().allowed(), "retryAfter is true", limit);
        }
      }
    }
  }

  /**
   * The input is tried as a ticket's text. Since a checksum stops nearly all of that, it is also
   * read as pairs of an offset and a byte to change in a real ticket, whose checksum is then
   * recomputed.
   */
  static void tickets(byte[] input) throws Exception {
    byte[] edited = TICKET.clone();
    int length = edited.length - Integer.BYTES;
    for (int i = 0; i + 1 < input.length; i += 2) {
      edited[Byte.toUnsignedInt(input[i]) % length] = input[i + 1];
    }
    var checksum = new CRC32();
    checksum.update(edited, 0, length);
    ByteBuffer.wrap(edited).putInt(length, (int) checksum.getValue());

    for (String text :
        List.of(new String(input, UTF_8), Base64.getUrlEncoder().encodeToString(edited))) {
      try (Weir weir = Weir.builder().clock(new FakeClock(NOW)).build()) {
        Claim claim = claim(weir);
        claim.acquire().detach();
        CompletableFuture<Boolean> first =
            unlessRefused(IllegalArgumentException.class, () -> weir.settle(text, Map.of("a", 0L)));
        if (first != null) {
          first.join();
          require(!weir.settle(text, Map.of()).join(), "a ticket is settled only once", text);
        }
        Decision after = claim.peek();
        require(
            after.usages().stream()
                .allMatch(u -> u.used() >= 0 && u.remaining() <= u.limit().capacity()),
            "no ticket fills a limit above its capacity",
            after);
      }
    }
  }

  /** The input is a status, header lines, an empty line and a body. */
  static void upstreamHeaders(String text) {
    String[] parts = text.split("\n\n", 2);
    Map<String, String> headers = GuardProperties.headers(parts[0]);
    int status = text.matches("(?s)\\d{3}.*") ? Integer.parseInt(text.substring(0, 3)) : 429;
    Pushback said = Pushback.read(status, headers::get, parts[parts.length - 1]);
    Duration pause = said.pause(NOW);
    require(
        !pause.isNegative() && pause.compareTo(MAX_PAUSE) <= 0, "a pause is within a year", pause);
    same(said.exhausted(), !pause.isZero(), "there is a pause exactly when it is exhausted");
    require(!(said.isFinal() && said.exhausted()), "nobody waits for a final answer", said);
  }

  /** The URIs are only parsed. No connection is made. */
  static void storeUris(String text) throws Exception {
    unlessRefused(IllegalArgumentException.class, () -> RedisWeir.builder(text));
    unlessRefused(BadInput.class, () -> DatabaseLocation.postgres(text));
    if (!text.contains(PASSWORD)) {
      String uri = "postgresql://weir:" + PASSWORD + text;
      DatabaseLocation shown = unlessRefused(BadInput.class, () -> DatabaseLocation.postgres(uri));
      require(!String.valueOf(shown).contains(PASSWORD), "a password is never shown", shown);
      String url = "http://weir:" + PASSWORD + "@" + text;
      ForwardProxy proxy = unlessRefused(BadInput.class, () -> ForwardProxy.parse(url, "--flag"));
      require(!String.valueOf(proxy).contains(PASSWORD), "a password is never shown", proxy);
    }
  }

  private static Claim claim(Weir weir) {
    return weir.limiter("a", "9/s", "9/day fixed", "9/min burst 5")
        .claim("k")
        .cost(2)
        .and(weir.limiter("b", "2 concurrent").claim("k"));
  }

  private static byte[] realTicket() {
    try (Weir weir = Weir.builder().clock(new FakeClock(NOW)).build()) {
      return Base64.getUrlDecoder().decode(claim(weir).acquire().detach());
    }
  }
}
