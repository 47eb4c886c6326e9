package dev.weir.app.console;

import static dev.weir.app.console.AdminClient.rows;
import static dev.weir.app.telemetry.ModelCalls.member;
import static dev.weir.app.telemetry.ModelCalls.used;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.nodes.NodeRegistry.Coverage;
import dev.weir.app.telemetry.ModelCalls;
import dev.weir.app.telemetry.SpendRecorder;
import dev.weir.http.Caller;
import dev.weir.http.Identity;
import dev.weir.http.Request;
import dev.weir.http.internal.metering.CallBill;
import dev.weir.http.internal.metering.TokenUsage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tokens and money in the admin API and the metrics. */
class SpendReportTest {
  private static final Identity ACME = member("acme", "batch");
  private static final TokenUsage ESTIMATE = new TokenUsage(10, 0, 0, 20, true);

  private final AdminClient admin = new AdminClient(ModelCalls.POLICY);

  @AfterEach
  void stop() {
    admin.close();
  }

  @Test
  void eachCallCountsOnceByTenantPlanAndModelHoweverManyRulesChargeIt() {
    admin.spend(ACME, "GPT-4o", new TokenUsage(1000, 400, 100, 50, false));
    admin.spend(ACME, "llama", used(7, 3));
    admin.spend(Identity.user("ann").withPlan("interactive"), "gpt-4o", ESTIMATE);
    admin.spend(ACME, "gpt-misspelt", TokenUsage.NONE);

    JsonNode spend = admin.get("/admin/spend");
    String columns =
        "name calls estimated_calls unpriced_calls input_tokens output_tokens microdollars";
    assertThat(rows(spend.path("tenants"), columns))
        .containsExactly("acme 2 0 1 1007 53 2750", "(none) 1 1 0 10 20 225");
    assertThat(rows(spend.path("plans"), "name microdollars"))
        .containsExactly("batch 2750", "interactive 225");
    assertThat(rows(spend.path("models"), columns))
        .containsExactly("gpt-4o 2 1 0 1010 70 2975", "llama 1 0 1 7 3 0");
    assertThat(rows(spend.at("/tenants/0/models"), "name input_tokens microdollars"))
        .containsExactly("gpt-4o 1000 2750", "llama 7 0");
    assertThat(rows(spend.at("/plans/1/models"), "name microdollars"))
        .containsExactly("gpt-4o 225");
    assertThat(spend.at("/total/microdollars").asLong()).isEqualTo(2975);
    assertThat(metrics("weir_"))
        .contains(
            "weir_tokens_total{model='gpt-4o',plan='batch',type='input'} 500.0",
            "weir_tokens_total{model='gpt-4o',plan='batch',type='cached_input'} 400.0",
            "weir_tokens_total{model='gpt-4o',plan='batch',type='cache_write'} 100.0",
            "weir_tokens_total{model='gpt-4o',plan='batch',type='output'} 50.0",
            "weir_spend_dollars_total{model='gpt-4o',plan='batch'} 0.00275",
            "weir_metered_calls_total{model='llama',plan='batch'} 1.0",
            "weir_metered_calls_estimated_total{model='gpt-4o',plan='interactive'} 1.0")
        .noneMatch(line -> line.contains("acme"));
  }

  @Test
  void madeUpModelsNeitherGrowTheLabelsNorCrowdOutRealOnes() {
    admin.spend(ACME, "x".repeat(201), used(1, 0));
    for (int i = 0; i < 200; i++) {
      admin.spend(ACME, "made-up-" + i, ESTIMATE);
    }
    for (int i = 0; i < 200; i++) {
      admin.spend(ACME, "real-" + i, used(1, 0));
    }
    assertThat(metrics("weir_metered_calls_total"))
        .hasSize(101)
        .contains(
            "weir_metered_calls_total{model='real-49',plan='batch'} 1.0",
            "weir_metered_calls_total{model='(other)',plan='batch'} 301.0");
  }

  @Test
  void theLargestTenantsAreNamedAndTheRowsAddUp() {
    for (int i = 1; i <= 25; i++) {
      admin.spend(member("t" + i, "batch"), "gpt-4o", used(0, i));
    }
    assertThat(
            rows(
                admin.get("/admin/spend").path("tenants"),
                "name output_tokens models/0/output_tokens"))
        .hasSize(21)
        .startsWith("t25 25 25")
        .endsWith("t6 6 6", "(other) 15 15");
  }

  @Test
  void pastTheLimitOnPairsATenantsTotalStaysExact() {
    var recorder = new SpendRecorder(Instant.EPOCH);
    Request request = Request.of("GET", "/", "192.0.2.1", Map.of());
    for (int tenant = 0; tenant < 300; tenant++) {
      Caller caller =
          admin.served.guard().check(request, member("t" + tenant, "batch"), 1).join().caller();
      for (int model = 0; model < 100; model++) {
        recorder.billed(caller, new CallBill("m" + model, used(tenant, 1), null));
      }
    }
    assertThat(recorder.byTenantAndModel()).hasSize(20_000 + 100);
    SpendReport.Row largest =
        SpendReport.of(SpendTotals.of(recorder), Coverage.THIS_NODE).tenants().get(0);
    assertThat(largest.spend().inputTokens()).isEqualTo(299 * 100);
    assertThat(largest.models()).extracting(SpendReport.Row::name).containsExactly("(other)");
  }

  @Test
  void adviceRestsOnTrueCostsAndNotOnReservations() {
    for (int i = 0; i < 11; i++) {
      admin.spend(ACME, "llama", used(9, 4));
    }
    assertThat(admin.get("/admin/advice").at("/rules/0/limits/0/peak/max").asLong())
        .as("ten settled calls and one reservation")
        .isEqualTo(10 * 13 + 1010);
  }

  @Test
  void aLookUpShowsBudgetsInMillionthsAndAModelsAllowanceOnlyByItsName() {
    admin.spend(ACME, "gpt-4o", used(0, 5));
    JsonNode user =
        admin.send("POST", "/admin/callers/lookup", "caller", "user:u", "tenant", "acme").json();
    assertThat(rows(user.path("allowances"), "rule limits/0/used"))
        .containsExactly("budget 50", "wrong-proofs 0", "new-workspaces 0");
    assertThat(
            rows(admin.lookUp("tenant:acme|model:gpt-4o").path("allowances"), "rule limits/0/used"))
        .contains("tokens 5");
  }

  private List<String> metrics(String prefix) {
    String scrape = admin.served.admin("GET", "/metrics").send().body();
    return scrape.replace('"', '\'').lines().filter(line -> line.startsWith(prefix)).toList();
  }
}
