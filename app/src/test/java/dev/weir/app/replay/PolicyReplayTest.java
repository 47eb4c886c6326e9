package dev.weir.app.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.WorkspaceToken;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyReplayTest extends ReplayTestBase {
  @Test
  void theSampleShowsAScraperAndAPasswordGuesser() throws IOException {
    Path examples = Path.of("..", "examples", "replay");
    JsonNode report =
        json(examples.resolve("access.log"), "--policy", examples.resolve("policy.yaml"));
    assertThat(report.at("/rules/login/refused").asInt()).isEqualTo(25);
    assertThat(report.at("/rules/reads/callers_refused").asInt()).isEqualTo(1);
    assertThat(report.findValuesAsText("verdict"))
        .containsExactly("one_route", "too_loose", "right");
  }

  @Test
  void severalLimitsAreOneRuleAndOneDecision() throws IOException {
    Path log = file("log", line(0, "a").repeat(5) + line(2, "a").repeat(5) + line(2, "b"));
    JsonNode report = json(log, "--limit", "2/s", "3/min");
    assertThat(report.get("rules"))
        .hasToString(
            "{\"limit\":{\"matched\":11,\"refused\":7,\"callers\":2,\"callers_refused\":1}}");
    assertThat(json("--limit", "2/s", "--limit", "3/min", log)).isEqualTo(report);
  }

  @Test
  void aWorkspacesTokenInAProxysLogStaysOutOfTheReport() throws IOException {
    String request = "GET /~" + WorkspaceToken.random() + "/api/links";
    JsonNode report = json(file("log", line(0, "a", request, 200).repeat(3)), "--limit", "1/min");
    assertThat(report.at("/advice/0/most_refused_routes/0/name").asText())
        .isEqualTo("/~wsp_***/api/links");
  }

  @Test
  void refundsFollowTheLoggedStatus() throws IOException {
    Path log =
        file("log", line(0, "a", "POST /", 200).repeat(5) + line(1, "a", "POST /", 401).repeat(5));
    Path policy = file("p.yaml", "rules: {login: {limit: 2/min, refund-on: [2xx]}}");
    assertThat(json(log, "--policy", policy).get("refused").asInt()).isEqualTo(3);
  }

  @Test
  void thoseWhoMayWaitAreAdmittedInTheirTurnEvenAfterTheLastLine() throws IOException {
    Path policy = file("p.yaml", "rules: {slow: {limit: 1/10s, wait: 25s}}");
    JsonNode report = json(file("log", line(0, "a").repeat(5)), "--policy", policy);
    assertThat(report.get("admitted").asInt()).isEqualTo(3);
    assertThat(report.get("refused").asInt()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tenant", "header:X-Team"})
  void aFairQueueServesALightTenantThatArrivesBehindAFlood(String fair) throws IOException {
    Path log =
        file(
            "log",
            "time,ip,user,tenant,x-team\n"
                + "1,a,ann,big,big\n".repeat(9)
                + "1,a,bo,small,small\n");
    String rule = "rules: {account: {per: all, limit: 1/10s, wait: 25s%s}}";
    JsonNode report =
        json(
            log,
            "--columns",
            "user=user",
            "--policy",
            file("arrival.yaml", rule.formatted("")),
            "--compare",
            file("fair.yaml", rule.formatted(", queue: {fair: '" + fair + "'}")));
    assertThat(report.get("admitted").asInt()).isEqualTo(3);
    assertThat(report.at("/compare/newly_admitted").asInt()).isEqualTo(1);
    assertThat(report.at("/compare/newly_refused").asInt()).isEqualTo(1);
  }

  @Test
  void aShadowRuleIsCountedAndRefusesNothing() throws IOException {
    Path policy = file("p.yaml", "rules: {trial: {limit: 1/min, shadow: true}}");
    JsonNode report = json(file("log", line(0, "a").repeat(3)), "--policy", policy);
    assertThat(report.get("refused").asInt()).isZero();
    assertThat(report.at("/rules/trial/refused").asInt()).isEqualTo(2);
  }

  @Test
  void plansAndHeadersComeFromTheLog() throws IOException {
    Path policy =
        file(
            "p.yaml",
            """
            plans: [free, pro]
            rules:
              byPlan: {limit: {anonymous: 1/min, free: 2/min, pro: 9/min}}
              byKey: {per: "header:X-API-Key", limit: 99/min}
            """);
    Path log =
        file(
            "log",
            "time,ip,who,plan,http_x_api_key\n"
                + "1,a,ann,Pro,k1\n1,a,bo,gold,k2\n1,a,,,k2\n".repeat(3));
    JsonNode report = json(log, "--policy", policy, "--columns", "user=who");
    assertThat(report.get("refused").asInt()).isEqualTo(3);
    assertThat(report.at("/rules/byKey/callers").asInt()).isEqualTo(2);
    assertThat(report.get("not_simulated").toString()).contains("gold", "counts as free");
  }

  @Test
  void theClientBehindATrustedProxyIsTheCaller() throws IOException {
    String proxied = line(0, "10.0.0.1").strip() + " \"-\" \"curl\" \"192.0.2.%d\"\n";
    Path policy =
        file("p.yaml", "callers: {trusted-proxies: [10.0.0.0/8]}\nrules: {all: {limit: 1/min}}");
    JsonNode report =
        json(file("log", proxied.formatted(1) + proxied.formatted(2)), "--policy", policy);
    assertThat(report.at("/rules/all/callers").asInt()).isEqualTo(2);
  }

  @Test
  void whatALogCannotShowIsListed() throws IOException {
    Path policy =
        file(
            "p.yaml",
            """
            rules:
              pdf: {limit: [2/min, 1 concurrent], per: "header:X-Team"}
              jobs: {limit: 1/min, on-demand: true}
              ai: {limit: 9/min, per: all, wait: 1s, queue: {fair: [tenant, "header:X-Org"]}}
            """);
    assertThat(replay(file("log", line(0, "a").repeat(3)), "--policy", policy).out())
        .contains(
            "admits 2 and refuses 1",
            "Not simulated",
            "pdf: concurrent",
            "x-team",
            "ai: fair tenant",
            "ai: fair header:x-org",
            "jobs: on-demand");
  }

  @Test
  void aComparisonCountsTheRequestsThatChangeSides() throws IOException {
    Path log =
        file(
            "log",
            line(0, "a").repeat(3) + line(10, "b") + line(20, "b") + line(30, "b") + line(40, "b"));
    JsonNode report =
        json(log, "--limit", "1/s", "--compare", file("p.yaml", "rules: {r: {limit: 3/min}}"));
    assertThat(report.get("refused").asInt()).isEqualTo(2);
    assertThat(report.at("/compare/refused").asInt()).isEqualTo(1);
    assertThat(report.at("/compare/newly_refused").asInt()).isEqualTo(1);
    assertThat(report.at("/compare/newly_admitted").asInt()).isEqualTo(2);
  }

  @Test
  void aPlanWithCapitalsIsFoundInAnyCase() throws IOException {
    Path policy =
        file("p.yaml", "plans: [Free, Pro]\nrules: {a: {limit: {default: 1/min, Pro: 9/min}}}");
    Path log = file("log", "time,ip,plan\n" + "1,a,Pro\n1,b,pro\n1,c,Anonymous\n".repeat(3));
    JsonNode report = json(log, "--policy", policy);
    assertThat(report.get("refused").asInt()).isEqualTo(2);
    assertThat(report.at("/advice/0/most_refused_callers/0/name").asText()).isEqualTo("ip:c");
    assertThat(report.get("not_simulated")).isEmpty();
  }

  @Test
  void aLogCannotSteerTheTerminal() throws IOException {
    Path log = file("log", "time,ip,path\n" + "1,x\033[2Jx,/\007\u202ea\n".repeat(2));
    assertThat(replay(log, "--limit", "1/s").out())
        .contains("x?[2Jx", "/??a")
        .doesNotContain("\033");
  }
}
