package example.plain;

import dev.weir.Claim;
import dev.weir.Decision;
import dev.weir.FakeClock;
import dev.weir.Limiter;
import dev.weir.OnStoreFailure;
import dev.weir.Permit;
import dev.weir.Weir;
import dev.weir.jdbc.JdbcWeir;
import dev.weir.redis.RedisWeir;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * The recipes of docs/guides/java.md. Each looks its limiter up to stand alone; keep yours in a
 * field.
 */
final class Limits {
  private Limits() {}

  static boolean allow(String user) {
    Weir weir = Weir.inMemory();
    Limiter searches = weir.limiter("searches", "20/min", "3/s");
    return searches.allow(user);
  }

  static String tellWhen(Weir weir, String user, String plan, int rows) {
    Limiter exports = weir.limiter("exports", "1000/day");
    exports.setPlan("free", "1000/day").setPlan("pro", "50000/day");
    Decision decision = exports.claim(user).plan(plan).cost(rows).decide();
    return switch (decision.outcome()) {
      case GRANTED, STORE_FAILED -> decision.allowed() ? "Started." : "Try again shortly.";
      case LIMITED -> "Try again in " + decision.retryAfter().toHours() + " hours.";
      case UNREACHABLE -> "That is more than your plan allows.";
    };
  }

  static boolean together(Weir weir, String user) {
    Limiter each = weir.limiter("mail-user", "2/hour");
    Limiter total = weir.limiter("mail", "3/hour");
    Claim send = each.claim(user).and(total.claim("all"));
    return send.decide().allowed();
  }

  static void waitForRoom(Weir weir, LongSupplier chat) throws InterruptedException {
    Limiter tokens = weir.limiter("tokens", "90000/min", "8 concurrent");
    try (Permit permit = tokens.claim("all").cost(2000).acquireOrThrow(Duration.ofSeconds(10))) {
      permit.settle(tokens, chat.getAsLong());
    }
  }

  static CompletableFuture<String> withoutBlocking(
      Claim claim, Supplier<CompletableFuture<String>> work) {
    return claim
        .acquireAsync(Duration.ofSeconds(10))
        .thenCompose(
            permit ->
                CompletableFuture.completedFuture(permit.allowed())
                    .thenCompose(
                        granted -> granted ? work.get() : CompletableFuture.completedFuture("busy"))
                    .whenComplete((result, failure) -> permit.close()));
  }

  static boolean countFailures(Weir weir, String account, BooleanSupplier passwordIsRight) {
    Limiter logins = weir.limiter("logins", "5/15min");
    try (Permit attempt = logins.claim(account).acquire()) {
      boolean loggedIn = attempt.allowed() && passwordIsRight.getAsBoolean();
      if (loggedIn) {
        attempt.refund();
      }
      return loggedIn;
    }
  }

  static Weir shared(String redisUri) {
    Weir weir = RedisWeir.connect(redisUri);
    weir.limiter("payouts", "10/day").setOnStoreFailure(OnStoreFailure.DENY);
    return weir;
  }

  static Limiter sharedThroughPostgres(DataSource dataSource) {
    Weir weir = JdbcWeir.connect(dataSource);
    return weir.limiter("exports", "20/hour");
  }

  static Duration blockingOnAFakeClock() throws InterruptedException {
    FakeClock clock = new FakeClock().advanceWhenWaitedOn();
    Claim poll = Weir.builder().clock(clock).build().limiter("polls", "1/min").claim("all");
    Instant start = clock.instant();
    poll.acquireOrThrow(Duration.ofHours(1)).close();
    poll.acquireOrThrow(Duration.ofHours(1)).close();
    return Duration.between(start, clock.instant()); // One minute, with no real wait.
  }

  static boolean onAFakeClock() {
    FakeClock clock = new FakeClock();
    Limiter codes = Weir.builder().clock(clock).build().limiter("codes", "1/hour");
    codes.allow("ann");
    clock.advance(Duration.ofHours(1));
    return codes.allow("ann");
  }
}
