package dev.weir.app.console;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Run;
import dev.weir.http.Identity;
import dev.weir.http.Policy;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The console's caps in docs/reference/bounds.md. */
class ConsoleBoundsTest {
  @AutoClose private static final AdminClient ADMIN = new AdminClient("rules: {}");

  @ParameterizedTest
  @ValueSource(strings = {"/admin/keys", "/admin/links"})
  void aPageHoldsAtMost200(String path) {
    assertThat(ADMIN.withToken("GET", path + "?limit=200").send().status()).isEqualTo(200);
    assertThat(ADMIN.withToken("GET", path + "?limit=201").send().problem())
        .isEqualTo("422 invalid_request");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--name", "--tenant", "--plan"})
  void aKeysLabelsAreAtMost128Characters(String flag) {
    assertThat(
            Run.weir("keys", "create", "--data", ADMIN.served.data(), flag, "x".repeat(128))
                .status())
        .isZero();
    Run past = Run.weir("keys", "create", "--data", ADMIN.served.data(), flag, "x".repeat(129));

    assertThat(past.status()).isEqualTo(2);
    assertThat(past.err()).contains("1 to 128 characters");
  }

  @Test
  void aStepKeepsTheHundredRulesAnd32CallersAndRoutesThatRefusedMost() {
    var traffic = new TrafficRecorder(ADMIN.served.clock());
    String rules =
        IntStream.rangeClosed(0, 100)
            .mapToObj(i -> "r%d: {path: /%d, limit: 0/s}".formatted(i, i))
            .collect(joining(", ", "rules: {", "}"));
    ADMIN.served.guard().setPolicy(Policy.parse(rules, "test"));
    ADMIN.served.guard().addObserver(traffic);
    for (int i = 1; i <= 201; i++) {
      ADMIN.ask("GET", "/" + i / 2, "192.0.2.1", Identity.user("u" + i / 2));
    }

    TrafficStep step = traffic.steps().get(0);
    assertThat(step.rules()).map(TrafficStep.RuleTotals::rule).hasSize(100).doesNotContain("r0");
    assertThat(step.callers()).hasSize(32);
    assertThat(step.routes()).hasSize(32);
  }

  @Test
  void aCallersNameAndARouteAreCutTo200Characters() {
    ADMIN.served.guard().setPolicy(Policy.parse("rules: {shut: {limit: 0/s}}", "test"));
    var traffic = new TrafficRecorder(ADMIN.served.clock());
    ADMIN.served.guard().addObserver(traffic);

    ADMIN.ask("GET", "/" + "r".repeat(200), "192.0.2.1", Identity.user("u".repeat(196)));

    TrafficStep step = traffic.steps().get(0);
    assertThat(step.callers().get(0).name().key()).hasSize(200).matches("user:u+…\\w{8}…u+");
    assertThat(step.routes().get(0).name().route()).hasSize(200).matches("/r+…\\w{8}…r+");
  }

  @Test
  void adviceRestsOnEveryCallerUntilTheirPeaksFillTwoMebibytes() {
    ADMIN.served.guard().setPolicy(Policy.parse("rules: {api: {limit: 5/min fixed}}", "test"));
    int fit = 2 * 1024 * 1024 / 72; // The bytes of one caller's peak in a fixed window.
    IntStream.range(0, fit)
        .forEach(i -> ADMIN.ask("GET", "/", "192.0.2.1", Identity.user("u" + i)));
    assertThat(
            AdminClient.rows(ADMIN.get("/admin/advice").at("/rules/0/limits"), "callers sampled"))
        .containsExactly(fit + " false");

    ADMIN.ask("GET", "/", "192.0.2.1", Identity.user("one more"));
    assertThat(ADMIN.get("/admin/advice").at("/rules/0/limits/0/sampled").asBoolean()).isTrue();
  }
}
