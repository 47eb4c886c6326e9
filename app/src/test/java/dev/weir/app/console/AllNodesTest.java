package dev.weir.app.console;

import static dev.weir.app.console.AdminClient.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.telemetry.ModelCalls;
import dev.weir.http.Identity;
import dev.weir.testing.Eventually;
import dev.weir.testing.PostgresServer;
import dev.weir.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AllNodesTest {
  private static final String LIMIT = "callers callers_over peak/max sampled";

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "PGBOUNCER"})
  void anyNodeShowsTheTrafficRefusalsAndSpendOfAll(TestDatabase kind) {
    String policy = ModelCalls.POLICY + "  login: {path: /login, per: ip, limit: 2/hour}";
    try (var nodes = new TestNodes(kind.newUri())) {
      AdminClient a = nodes.start("a", policy);
      AdminClient b = nodes.start("b", policy);
      ask(a, "/login", 3, Identity.NONE);
      ask(b, "/login", 6, Identity.user("ann\0😀").withPlan("interactive"));
      a.spend(ModelCalls.member("acme", "batch"), "gpt-4o", ModelCalls.used(0, 100));
      b.spend(ModelCalls.member("acme", "batch"), "gpt-4o", ModelCalls.used(0, 200));
      nodes.advance(30);

      for (AdminClient node : List.of(a, b)) {
        JsonNode traffic = node.get("/admin/traffic?nodes=all&minutes=1");
        assertThat(traffic.path("coverage")).hasToString("{\"nodes\":2,\"complete\":true}");
        assertThat(rows(traffic.path("rules"), "rule admitted refused")).contains("login 4 5");
        assertThat(traffic.at("/rules/0/refused_by_step")).hasToString("[0,0,0,0,0,0,5,0,0,0,0]");
        assertThat(rows(traffic.path("most_refused_callers"), "key plan limit refused"))
            .containsExactly(
                "ip:192.0.2.1 interactive 2/hour 4", "ip:192.0.2.1 anonymous 2/hour 1");
        assertThat(rows(traffic.path("most_refused_routes"), "route refused"))
            .containsExactly("/login 5");
        assertThat(
                rows(node.get("/admin/spend?nodes=all").path("tenants"), "name calls microdollars"))
            .containsExactly("acme 2 3000");
        assertThat(rows(node.lookUp("user:ann\0😀").path("recent_refusals"), "rule key refused"))
            .containsExactly("login ip:192.0.2.1 4");
        assertThat(
                rows(
                    node.get("/admin/advice?nodes=all").path("rules"),
                    "rule limits/0/limit limits/0/peak/max limits/1/limit"))
            .hasSize(3)
            .contains("login 2/hour 6 ")
            .anyMatch(row -> row.matches("budget \\$500/month \\d+ "));
      }
      assertThat(rows(a.get("/admin/traffic").path("rules"), "rule admitted refused"))
          .as("a program that adds up each node's own figures")
          .contains("login 2 1");
      assertThat(a.send("GET", "/admin/spend?nodes=al").problem()).isEqualTo("422 invalid_request");
      assertThat(a.send("GET", "/admin/spend?node=all").problem()).isEqualTo("422 invalid_request");

      ask(b, "/login", 10, Identity.NONE);
      nodes.stop(b);
      assertThat(rows(a.get("/admin/traffic?nodes=all").path("rules"), "rule refused"))
          .as("a node's last seconds")
          .contains("login 15");
    }
  }

  @Test
  void onRedisAdviceSeesACallersWholePeakAndCountsEachCallerOnce() {
    String policy = "rules: {api: {limit: 10/day}}";
    try (var redis = RedisServer.start();
        var nodes = new TestNodes(TestDatabase.newPostgresUri())) {
      AdminClient a = nodes.start("a", policy, "--redis", redis.uri(), "--redis-timeout", "30s");
      AdminClient b = nodes.start("b", policy, "--redis", redis.uri(), "--redis-timeout", "30s");
      for (AdminClient node : List.of(a, b)) {
        ask(node, "/", 7, Identity.user("over"));
        ask(node, "/", 2, Identity.user("under"));
      }
      ask(b, "/", 1, Identity.user("on one node"));
      nodes.advance(30);

      assertThat(rows(a.get("/admin/advice").at("/rules/0/limits"), LIMIT))
          .containsExactly("2 0 7 false");
      assertThat(
              rows(a.get("/admin/advice?nodes=all").at("/rules/0/limits"), LIMIT + " peak/median"))
          .containsExactly("3 1 14 false 4");
    }
  }

  @Test
  void aNodeReportsASampleOfManyCallersAndNothingOfARuleThatDiffers() {
    try (var nodes = new TestNodes(TestDatabase.newPostgresUri())) {
      AdminClient a = nodes.start("a", "rules: {x: {limit: 9/day}, y: {limit: 9/day}}");
      AdminClient b = nodes.start("b", "rules: {x: {limit: 9/day}, y: {limit: 9/day, cost: 2}}");
      for (int user = 0; user < 2_048; user++) {
        ask(b, "/", 1, Identity.user("u" + user));
      }
      nodes.advance(30);
      assertThat(
              rows(
                  a.get("/admin/advice?nodes=all").path("rules"),
                  "rule limits/0/callers limits/0/sampled"))
          .containsExactly("x 2048 false");

      ask(b, "/", 1, Identity.user("one more"));
      nodes.advance(30);
      JsonNode limit = a.get("/admin/advice?nodes=all").at("/rules/0/limits/0");
      assertThat(limit.path("sampled").asBoolean()).isTrue();
      assertThat(limit.path("callers").asLong()).isBetween(1_850L, 2_250L);
    }
  }

  @Test
  void theListFlagsAnotherPolicyAndAQuietNodeAndForgetsThemAfterAnHour() {
    String state = "name self state policy_differs";
    try (var nodes = new TestNodes(TestDatabase.newPostgresUri())) {
      AdminClient a = nodes.start("a", "rules: {api: {limit: 5/min}}");
      nodes.start("b", "# A comment\nrules:\n  api:\n    limit: '5/min'\n");
      AdminClient c = nodes.start("c", "rules: {api: {limit: 6/min}}");
      nodes.advance(5);
      assertThat(rows(c.get("/admin/nodes").path("nodes"), state))
          .containsExactly("a false running false", "b false running false", "c true running true");

      nodes.stop(c);
      a.served.clock().advance(Duration.ofSeconds(31));
      assertThat(rows(a.get("/admin/nodes").path("nodes"), state))
          .containsExactly("b false quiet false", "a true running false", "c false stopped false");

      a.served.clock().advance(Duration.ofHours(1));
      assertThat(rows(a.get("/admin/nodes").path("nodes"), "name")).containsExactly("a");
    }
  }

  @Test
  void whileTheDatabaseIsDownANodeShowsItsOwnFiguresAndAfterwardsNoneAreMissing() {
    try (var postgres = PostgresServer.start();
        var nodes = new TestNodes(postgres.newDatabase())) {
      AdminClient a = nodes.start("a", "rules: {api: {limit: 0/min}}");
      AdminClient b = nodes.start("b", "rules: {api: {limit: 0/min}}");
      postgres.stop();
      for (AdminClient node : List.of(a, b)) {
        ask(node, "/", 2, Identity.NONE);
        node.served.clock().advance(Duration.ofSeconds(20));
      }
      JsonNode alone = a.get("/admin/traffic?nodes=all");
      assertThat(alone.path("coverage")).hasToString("{\"nodes\":1,\"complete\":false}");
      assertThat(alone.at("/rules/0/refused").asLong()).isEqualTo(2);
      assertThat(a.lookUp("192.0.2.1").path("recent_refusals")).hasSize(1);

      postgres.restart();
      Eventually.until(
          "the database is back",
          () ->
              a.send("GET", "/admin/nodes").status() == 200
                  && b.send("GET", "/admin/nodes").status() == 200);
      Eventually.until(
          "the missed traffic is reported",
          () -> {
            b.served.clock().advance(Duration.ofMillis(250));
            a.served.clock().advance(Duration.ofMillis(250));
            return a.get("/admin/traffic?nodes=all").at("/rules/0/refused").asLong() == 4;
          });
    }
  }

  private static void ask(AdminClient node, String path, int times, Identity who) {
    for (int i = 0; i < times; i++) {
      node.ask("GET", path, "192.0.2.1", who);
    }
  }
}
