package example.plain;

import dev.weir.Claim;
import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.http.Identity;
import org.jspecify.annotations.Nullable;

/** The recipes of docs/guides/own-limits.md. */
final class AccountLimits {
  /** A row of your database. A limit is text such as 600/min, or null for the plan's. */
  record Account(String id, String plan, @Nullable String apiLimit, @Nullable String exportLimit) {}

  private AccountLimits() {}

  static Identity identify(Account account) {
    Identity who = Identity.user(account.id()).withPlan(account.plan());
    return who.withLimit("api", account.apiLimit());
  }

  static Decision export(Limiter exports, Account account) {
    Claim claim = exports.claim(account.id()).plan(account.plan());
    String own = account.exportLimit();
    return (own == null ? claim : claim.limit(own)).decide();
  }
}
