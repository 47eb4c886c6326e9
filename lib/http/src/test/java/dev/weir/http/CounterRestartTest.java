package dev.weir.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CounterRestartTest {
  private static List<String> restarts(String old, String next) {
    return Site.policy(next).restartedCounters(Site.policy(old));
  }

  private static List<String> ofRules(String old, String next) {
    return restarts(
        Site.TRUSTING + "rules: {" + old + "}", Site.TRUSTING + "rules: {" + next + "}");
  }

  @Test
  void aRestartIsNamedExactlyWhenACallerLosesWhatItUsed() {
    List<String> rules = new ArrayList<>();
    for (String limit :
        List.of(
            "5/day",
            "9/24h",
            "5/hour",
            "5/day fixed",
            "5/day fixed Asia/Tokyo",
            "5/day burst 3",
            "7/day burst 4",
            "5/month")) {
      List.of("caller", "tenant", "ip")
          .forEach(per -> rules.add("{per: " + per + ", limit: " + limit + "}"));
    }
    for (String old : rules) {
      for (String next : rules) {
        var site = new Site(Site.TRUSTING + "rules: {a: " + old + "}");
        site.from(Site.PROXY, "GET /", "User: ann", "Tenant: acme");
        site.guard.setPolicy(Site.policy(Site.TRUSTING + "rules: {a: " + next + "}"));
        long used =
            site.from(Site.PROXY, "GET /", "User: ann", "Tenant: acme")
                .verdict()
                .rulings()
                .get(0)
                .usages()
                .get(0)
                .used();
        assertThat(ofRules("a: " + old, "a: " + next).isEmpty())
            .as("%s to %s", old, next)
            .isEqualTo(used == 2);
      }
    }
  }

  @Test
  void itNamesOnlyThePlansAndCallersThatAreAffected() {
    assertThat(
            ofRules(
                "a: {limit: {default: 5/day, pro: [9/s, 50/day]}}",
                "a: {limit: {default: 6/day, pro: [9/s, 1500/month], 'user:ann': 1/hour}}"))
        .containsExactly(
            "a for pro: 50/day becomes 1500/month, which starts from zero.",
            "a for user:ann: 5/day becomes 1/hour, which starts from zero.");
    assertThat(ofRules("a: {limit: 5/day}", "a: {limit: 5/day, per: tenant}"))
        .containsExactly(
            "a for free, pro: counted per caller, and now per tenant, which starts from zero.");
    assertThat(ofRules("a: {limit: 5/day}", "a: {limit: 5/day, cost: tokens}"))
        .containsExactly("a: 5/day becomes 5 tokens/day, which starts from zero.");
  }

  @Test
  void aNewRuleOrLimitAndAConcurrencyLimitRestartNothing() {
    assertThat(
            ofRules(
                "a: {limit: 5/day}, b: {limit: 2 concurrent}",
                "a: {limit: [1/s, 5/day], path: /a}, c: {limit: 1/s}"))
        .isEmpty();
  }

  @Test
  void aRenamedRuleIsToldFromARemovedOne() {
    assertThat(
            ofRules(
                "a: {path: /a, limit: 5/day}, b: {path: /b, limit: 5/day}",
                "c: {path: /a, limit: 5/day}"))
        .containsExactly(
            "a: renamed to c, which starts from zero.",
            "b: it was removed, so what callers have used under it no longer counts.");
  }

  @Test
  void settingsOutsideTheRuleCountToo() {
    String rules = "rules: {a: {limit: {default: 5/day, pro: 5/month}}}";
    assertThat(restarts("plans: [free, pro]\n" + rules, "plans: [pro, free]\n" + rules))
        .containsExactly(
            "a for callers with no plan: 5/day becomes 5/month, which starts from zero.");
    assertThat(
            restarts(
                "plans: [free, pro]\n" + rules,
                "plans: [free, pro]\ncallers: {ipv6-prefix: 56}\n" + rules))
        .containsExactly(
            "a for anonymous: ipv6-prefix changes, so IPv6 addresses start from zero.");
  }
}
