package dev.weir.app.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Served;
import dev.weir.app.gateway.FakeApi;
import dev.weir.app.server.Json;
import dev.weir.http.Identity;
import dev.weir.testing.Ports;
import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks a node's metrics against the Prometheus alert rules, the dashboard and the manual. */
class MonitoringTest {
  private static final Path FOLDER = Programs.projectRoot().resolve("monitoring");
  private static final Pattern METRIC = Pattern.compile("\\b(?:weir|jvm)_[a-z_]+");

  private static String ofGateway;
  private static String ofLinks;

  @BeforeAll
  static void scrape(@TempDir Path folder) throws IOException {
    try (var api = new FakeApi();
        Served weir =
            Served.with()
                .policy(
                    """
                    rules:
                      reads: {methods: read, limit: 2/min}
                      tokens: {path: /ai/**, limit: 9000/min, cost: tokens}
                    """)
                .start("--upstream", api.url(), "--alert-webhook", api.url())) {
      api.answers((head, wire) -> wire.send(FakeApi.response(429, "")));
      for (int i = 0; i < 5; i++) {
        weir.get("/").send();
      }
      ModelCalls.spend(weir.guard(), Identity.NONE, "llama", ModelCalls.used(9, 4));
      ofGateway = weir.admin("GET", "/metrics").send().body();
    }
    // Port 0 keeps no usage.
    try (Served weir =
        Served.start("--port", Ports.free(), "--access-log", folder.resolve("log"))) {
      weir.post("/api/links").json("{\"destination_url\": \"https://example.com/\"}").send();
      ofLinks = weir.admin("GET", "/metrics").send().body();
    }
  }

  @Test
  void metricsCountWhatHappened() {
    String decisions =
        "weir_decisions_total{kind=\"ip\",outcome=\"%s\",plan=\"anonymous\",rule=\"reads\"} ";
    assertThat(ofGateway)
        .contains(decisions.formatted("granted") + 2, decisions.formatted("limited") + 3)
        .containsPattern("weir_upstream_refusals_total\\{api=\"127.0.0.1:\\d+\"} 2");
    assertThat(ofLinks).contains("weir_link_outcomes_total{outcome=\"created\"} 1");
  }

  @Test
  void aWebPageCannotReadThem() {
    try (Served weir = Served.start()) {
      assertThat(
              weir.admin("GET", "/metrics").header("Origin", "https://a.example").send().status())
          .isEqualTo(403);
    }
  }

  @Test
  void promtoolAcceptsTheirNames() throws Exception {
    for (String scrape : List.of(ofGateway, ofLinks)) {
      promtool(scrape.replaceAll("(?m)^(?!(# \\w+ )?weir_).*\n", ""), "check", "metrics");
    }
  }

  @Test
  void eachAlertRuleFiresWhenItShouldAndNotOtherwise() throws Exception {
    promtool("", "test", "rules", "alerts-test.yaml");
    assertThat(found(Pattern.compile("Weir[A-Z]\\w+"), read("alerts-test.yaml")))
        .isEqualTo(found(Pattern.compile("Weir[A-Z]\\w+"), read("alerts.yaml")));
  }

  @Test
  void theDashboardsQueriesAreValid(@TempDir Path scratch) throws Exception {
    List<Map<String, String>> rules =
        Json.MAPPER.readTree(read("dashboard.json")).findValuesAsText("expr").stream()
            .map(query -> Map.of("record", "panel", "expr", query.replaceAll("\\$__\\w+", "5m")))
            .toList();
    Path file = scratch.resolve("rules.json");
    Files.write(file, Json.write(Map.of("groups", List.of(Map.of("name", "a", "rules", rules)))));
    assertThat(rules).isNotEmpty();
    promtool("", "check", "rules", "--lint=none", file.toString());
  }

  @Test
  void eachPanelHasAnIdOfItsOwn() throws IOException {
    assertThat(Json.MAPPER.readTree(read("dashboard.json")).get("panels"))
        .map(panel -> panel.get("id").asInt())
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  @Test
  void rulesAndDashboardUseOnlyMetricsThatExist() throws IOException {
    assertThat(found(METRIC, read("alerts.yaml") + read("dashboard.json")))
        .isNotEmpty()
        .isSubsetOf(found(METRIC, ofGateway + ofLinks));
  }

  @Test
  void everyLossRaisesAnAlertAndShowsOnTheDashboard() throws IOException {
    Pattern loss = Pattern.compile("weir_\\w+_(?:lost|abandoned|evictions)_total");
    assertThat(found(loss, ofGateway + ofLinks))
        .isNotEmpty()
        .isSubsetOf(found(METRIC, read("alerts.yaml")))
        .isSubsetOf(found(METRIC, read("dashboard.json")));
  }

  @Test
  void everyMetricIsDocumented() throws IOException {
    Pattern declared = Pattern.compile("(?<=# TYPE )weir_\\w+(?<!_max)(?= )");
    assertThat(found(declared, ofGateway + ofLinks))
        .isNotEmpty()
        .isSubsetOf(found(METRIC, read("../docs/guides/monitoring.md")));
  }

  private static String read(String name) throws IOException {
    return Files.readString(FOLDER.resolve(name));
  }

  private static Set<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
  }

  private static void promtool(String input, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(Programs.find("promtool").toString()));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(FOLDER.toFile()).redirectErrorStream(true).start();
    try (var in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
