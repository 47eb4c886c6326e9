package dev.weir.app.overrides;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.Limit;
import dev.weir.app.Logged;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Reply;
import dev.weir.http.Identity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OverridesApiTest {
  private static SupportDesk desk;

  @BeforeAll
  static void start() {
    desk = new SupportDesk(Served.with());
    desk.send("POST", "/admin/keys", "plan", "pro", "tenant", "acme");
  }

  @AfterAll
  static void stop() {
    desk.close();
  }

  @AfterEach
  void letEverythingEnd() {
    desk.setPolicy(SupportDesk.POLICY);
    desk.served.clock().advance(Duration.ofDays(1));
  }

  private static List<String> warnings(String rule, String key, Object limit) {
    JsonNode made = desk.override(rule, key, limit);
    desk.end(made);
    return made.required("warnings").valueStream().map(JsonNode::asText).toList();
  }

  @Test
  void anOverrideHoldsOnceItIsAnsweredAndEachChangeIsAudited() {
    desk.visit("ann", "/pdf");
    JsonNode first = desk.override("pdf", "user:ann", "3/min");
    assertThat(desk.visit("ann", "/pdf").header("X-RateLimit-Remaining")).isEqualTo("1");
    assertThat(first.path("expires_at").asText())
        .isEqualTo(desk.served.clock().instant().plusSeconds(7200).toString());

    JsonNode second = desk.override("pdf", "user:ann", "9 per minute");
    assertThat(
            desk.list(
                "/admin/overrides?key=user:ann",
                "overrides",
                "rule",
                "limit/0",
                "reason",
                "created_by"))
        .containsExactly("pdf 9/min Launch day admin");
    assertThat(desk.end(first).problem()).isEqualTo("404 not_found");
    assertThat(desk.limitOf("ann")).isEqualTo("9");

    assertThat(desk.end(second).status()).isEqualTo(204);
    assertThat(desk.limitOf("ann")).isEqualTo("1");
    assertThat(
            desk.list(
                "/admin/audit?target=user:ann",
                "entries",
                "action",
                "before/limit/0",
                "after/limit/0"))
        .containsExactly("override.end 9/min ", "override.set 3/min 9/min", "override.set  3/min");
  }

  @Test
  void itEndsByItselfAndLeavesTheList() {
    JsonNode made = desk.override("pdf", "user:bob", "3/min");
    desk.served.clock().advance(Duration.ofHours(2));
    assertThat(desk.limitOf("bob")).isEqualTo("1");
    assertThat(desk.list("/admin/overrides", "overrides", "key")).isEmpty();
    assertThat(desk.end(made).status()).isEqualTo(404);
  }

  @Test
  void theAnswerWarnsOfARestartByTheCallersOwnPlan() {
    String pro =
        "key:"
            + desk.send("POST", "/admin/keys", "plan", "pro", "tenant", "acme")
                .json()
                .findValue("id")
                .asText();
    String restart =
        "The counter for 900/day restarts from zero, since no present limit has its period and algorithm.";
    String dropped = "5000/month neither applies nor counts while the override lasts.";

    assertThat(warnings("reads", pro, "9000/month")).isEmpty();
    assertThat(warnings("reads", "tenant:acme", "9000/month")).isEmpty();
    assertThat(warnings("reads", pro, "900/day")).containsExactly(restart, dropped);
    assertThat(warnings("reads", "user:eve", List.of("9/min", "900/day")))
        .contains("On the plan pro: " + restart)
        .allMatch(warning -> warning.startsWith("On the plan pro: "));
  }

  @Test
  void replacingAnOverrideWarnsByThePolicysCountersToo() {
    desk.override("pdf", "tenant:acme", "900/day");
    assertThat(desk.override("pdf", "tenant:acme", "800/day").path("warnings").toString())
        .contains("1/min neither applies nor counts");
    assertThat(warnings("pdf", "tenant:acme", "5/min"))
        .containsExactly("800/day neither applies nor counts while the override lasts.");
  }

  @Test
  void theAnswerWarnsOfAKeyThatMayNotDoWhatWasMeant() {
    assertThat(warnings("pdf", "tenant:acme", "2/min")).isEmpty();
    assertThat(warnings("pdf", "acme", "2/min"))
        .singleElement()
        .asString()
        .contains("no request has this key");
    assertThat(warnings("pdf", "user:eve", "2/min"))
        .singleElement()
        .asString()
        .contains("may share its counter");
    assertThat(warnings("spend", "key:nosuchkey0", "$9/month"))
        .containsExactly("No API key has this id.");
    assertThat(warnings("pdf", "tenant:acmee", "2/min"))
        .containsExactly("No API key belongs to this tenant. Check its name.");
  }

  @Test
  void aPastedCredentialOrAddressBecomesItsCounterKey() {
    JsonNode issued = desk.send("POST", "/admin/keys", "name", "Acme").json();
    String secret =
        issued.findValuesAsText("key").stream()
            .filter(text -> text.startsWith("weir_"))
            .findFirst()
            .orElseThrow();
    assertThat(desk.override("pdf", secret, "7/min").path("key").asText())
        .isEqualTo("key:" + issued.findValue("id").asText());
    assertThat(desk.override("pdf", "2001:DB8::7", "7/min").path("key").asText())
        .isEqualTo("ip:2001:db8::/64");
    String fingerprint =
        desk.override("partners", "header:X-Token=hunter2", "7/min").path("key").asText();
    assertThat(desk.override("partners", fingerprint, "8/min").path("warnings")).isEmpty();

    assertThat(
            desk.served
                .get("/partners")
                .header("X-Token", "hunter2")
                .send()
                .header("X-RateLimit-Limit"))
        .isEqualTo("8");
    assertThat(desk.send("GET", "/admin/audit").body()).doesNotContain("hunter2", secret);
  }

  @Test
  void eachPartOfAJoinedKeyIsReadAsItWouldBeAlone() {
    String key =
        desk.override("files", "path:name=Q3|user:auth0\\|Ann|header:X-Token=hunter3", "7/min")
            .path("key")
            .asText();
    assertThat(key).matches("path:name=q3\\|user:auth0\\\\\\|Ann\\|header:x-token=#\\w{24}");
    assertThat(desk.override("files", key, "8/min").path("key").asText()).isEqualTo(key);
    Reply reply =
        desk.served
            .get("/files/Q3")
            .header("X-User", "auth0|Ann")
            .header("X-Token", "hunter3")
            .send();
    assertThat(reply.header("X-RateLimit-Limit")).isEqualTo("8");

    assertThat(desk.override("files", "user:auth0|7", "7/min").path("key").asText())
        .isEqualTo("user:auth0|7");
    assertThat(desk.override("files", "user:ann|query:token=hunter3", "7/min").toString())
        .doesNotContain("hunter3");
  }

  @Test
  void everyKindOfLimitReadsBackFromTheDatabaseAsItWasSet() {
    for (String limit :
        List.of(
            "unlimited",
            "0/min",
            "3 concurrent",
            "7/1500ms",
            "5/s burst 20",
            "9/day fixed +05:30",
            "9/week fixed Asia/Tokyo",
            "9/3 months",
            "$0.000001/day",
            "$1,234.5/hour burst $2")) {
      String rule = limit.startsWith("$") ? "spend" : "pdf";
      desk.override(rule, "user:gil", limit);
      assertThat(desk.served.guard().limits(rule, "user:gil", Identity.NONE, "free"))
          .startsWith(Limit.parse(limit));
    }
  }

  @Test
  void adviceRatesOnlyThePolicysLimits() {
    desk.override("pdf", "user:hal", "4321/min");
    desk.visit("hal", "/pdf");
    desk.visit("ivy", "/pdf");
    assertThat(desk.send("GET", "/admin/advice").body()).contains("1/min").doesNotContain("4321");
  }

  @Test
  void badInputNamesItsFieldAndChangesNothing() {
    List<List<Object>> faults =
        List.of(
            List.of("rule", "pfd"),
            List.of("key", " "),
            List.of("key", "user:a\0b"),
            List.of("key", "x".repeat(513)),
            List.of("limit", "lots"),
            List.of("limit", 5),
            List.of("limit", List.of()),
            List.of("limit", "$5/day"),
            List.of("limit", List.of("5/min", "6/min")),
            List.of("for", "0"),
            List.of("for", "2 years"),
            List.of("for", "400d"),
            List.of("reason", ""),
            List.of("reason", "a\0b"));
    for (List<Object> fault : faults) {
      Map<Object, Object> body =
          new LinkedHashMap<>(
              Map.of(
                  "rule", "pdf", "key", "user:cy", "limit", "5/min", "for", "1h", "reason", "Why"));
      body.put(fault.get(0), fault.get(1));
      Reply reply =
          desk.send(
              "POST",
              "/admin/overrides",
              body.entrySet().stream()
                  .flatMap(each -> Stream.of(each.getKey(), each.getValue()))
                  .toArray());
      assertThat(reply.problem() + " " + reply.json().path("field").asText())
          .as("%s", fault)
          .isEqualTo("422 invalid_request " + fault.get(0));
    }
    assertThat(desk.send("GET", "/admin/overrides?cursor=!").status()).isEqualTo(422);
    assertThat(desk.list("/admin/overrides", "overrides", "key")).isEmpty();
  }

  @Test
  void pagesListEachOverrideOnce() {
    for (String key : List.of("user:b", "user:a c", "user:a")) {
      desk.override("pdf", key, "2/min");
      desk.override("reads", key, "2/min");
    }
    List<String> seen = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      String path = "/admin/overrides?limit=3&cursor=" + cursor;
      seen.addAll(desk.list(path, "overrides", "key", "rule"));
      cursor = desk.send("GET", path).json().path("next_cursor").textValue();
    }
    assertThat(seen)
        .containsExactly(
            "user:a pdf",
            "user:a reads",
            "user:a c pdf",
            "user:a c reads",
            "user:b pdf",
            "user:b reads");
    assertThat(desk.list("/admin/overrides?rule=pdf", "overrides", "key")).hasSize(3);
  }

  @Test
  void aReloadLogsRestartedCountersAndOverridesThatNoLongerApply() {
    desk.override("pdf", "tenant:acme", "2/min");
    try (var log = new Logged("dev.weir")) {
      desk.setPolicy(SupportDesk.POLICY.replace("pdf: ", "print: "));
      assertThat(log.lines())
          .anyMatch(line -> line.contains("The reload changed the rule pdf: renamed to print,"))
          .anyMatch(
              line ->
                  line.contains(
                      "Rule pdf is not in the policy, so its overrides (1) do not apply."));
    }
    assertThat(desk.list("/admin/overrides", "overrides", "applies")).containsExactly("false");
  }

  @Test
  void onlyAnAdminSetsOrEndsAnOverrideOfAPricedRule() {
    try (var other = new SupportDesk(Served.with())) {
      JsonNode budget = other.override("spend", "tenant:acme", "$9/month");
      other.signInAs("sam", "support");
      assertThat(other.tryOverride("spend", "tenant:acme", "unlimited").problem())
          .isEqualTo("403 role_required");
      assertThat(other.end(budget).problem()).isEqualTo("403 role_required");
      assertThat(other.list("/admin/overrides", "overrides", "limit/0"))
          .containsExactly("$9/month");
      assertThat(other.end(other.override("pdf", "tenant:acme", "9/min")).status()).isEqualTo(204);

      // Another node's policy may still price the rule.
      other.setPolicy(SupportDesk.POLICY.replace("cost: price, limit: $5", "limit: 5"));
      assertThat(other.tryOverride("spend", "tenant:acme", "unlimited").problem())
          .isEqualTo("403 role_required");
    }
  }

  @Test
  void aLookUpShowsABanOnceThoughTheSharedCounterHasRoom() {
    desk.hammer("joe");
    desk.served.clock().advance(Duration.ofMinutes(1));
    JsonNode report =
        desk.send("POST", "/admin/callers/lookup", "caller", "user:joe", "tenant", "acme").json();
    assertThat(
            report.path("allowances").valueStream().filter(row -> row.path("banned").asBoolean()))
        .extracting(row -> row.path("key").asText() + " " + row.at("/limits/0/reset_after"))
        .containsExactly("tenant:acme 840");
  }

  @Test
  void aBanIsListedLiftedOnceAndAudited() {
    String longName = "x".repeat(600);
    List.of("dan", "fay", longName).forEach(desk::hammer);
    assertThat(desk.visit("dan", "/pdf").header("Retry-After")).isEqualTo("900");
    assertThat(desk.send("GET", "/admin/traffic").json().findValuesAsText("cause"))
        .contains("banned");
    assertThat(desk.bans()).hasSize(3).contains("pdf user:dan", "pdf user:fay");
    assertThat(desk.list("/admin/bans?key=user:dan", "bans", "expires_at"))
        .containsExactly(desk.served.clock().instant().plusSeconds(900).toString());

    assertThat(desk.lift("dan").status()).isEqualTo(204);
    assertThat(desk.lift("dan").problem()).isEqualTo("404 not_found");
    assertThat(desk.isBanned("dan")).isFalse();
    assertThat(desk.list("/admin/audit?action=ban", "entries", "action", "target", "before/rule"))
        .containsExactly("ban.lift user:dan pdf");

    String hashed =
        desk.list("/admin/bans", "bans", "key").stream()
            .filter(key -> !key.equals("user:fay"))
            .findFirst()
            .orElseThrow();
    desk.send("POST", "/admin/bans/lift", "rule", "pdf", "key", hashed);
    assertThat(desk.isBanned(longName)).isFalse();
    desk.served.clock().advance(Duration.ofMinutes(15));
    assertThat(desk.bans()).isEmpty();
  }
}
