package dev.weir.app.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.server.Json;
import dev.weir.testing.Eventually;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What metrics and alerts say of routes and endpoints. */
class RouteMonitoringTest extends EndpointsCase {
  @Test
  void metricsNameEachRouteAndEndpointAndFollowAReload() throws IOException {
    start(
        "routes: {pdf: {path: /x, to: [$A, $B], fallback: spare}, spare: {on-demand: true, to: $C}}",
        "--upstream",
        c.url());
    a.close();
    b.answers(answering("b", 429));
    assertThat(letters(1)).isEqualTo("c");
    ask("GET /other");

    String pdf = "{api=\"127.0.0.1:" + a.port() + "\",route=\"pdf\"} ";
    String endpoint =
        "weir_endpoint_up{endpoint=\"127.0.0.1:%d\",host=\"127.0.0.1\",route=\"%s\"} ";
    assertThat(metrics())
        .contains(
            "weir_upstream_calls_total" + pdf + 2,
            "weir_upstream_failures_total" + pdf + 1,
            "weir_upstream_refusals_total" + pdf + 1,
            "weir_upstream_fallbacks_total" + pdf + 1,
            "weir_upstream_calls_total{api=\"127.0.0.1:" + c.port() + "\"} 1",
            endpoint.formatted(a.port(), "pdf") + 0,
            endpoint.formatted(b.port(), "pdf") + 1,
            endpoint.formatted(c.port(), "--upstream") + 1);

    server("a", a.port());
    passTimeUntil("it is back", () -> isUp(0));
    reload("routes: {pdf: {path: /x, to: $A}}");
    assertThat(metrics())
        .contains("weir_upstream_calls_total" + pdf + 2, endpoint.formatted(a.port(), "pdf") + 1)
        .doesNotContain("spare", "127.0.0.1:" + b.port());
  }

  @Test
  void anEndpointThatStaysDownIsOneAlertAndOneRecovery() throws IOException {
    start("routes: {pdf: {to: [$A, $B]}}", "--alert-webhook", c.url());
    a.close();
    letters(1);
    pass(5);
    passTimeUntil("the alert is sent", () -> !alerts("/type").isEmpty());
    assertThat(alerts("/data/summary").get(0))
        .startsWith(
            "Route pdf has 1 of 2 endpoints up. 127.0.0.1:" + a.port() + " is down: it does not");

    server("a", a.port());
    passTimeUntil("the recovery is sent", () -> alerts("/type").size() > 1);
    assertThat(alerts("/type")).containsExactly("endpoint.down", "endpoint.recovered");
    assertThat(alerts("/data/endpoint")).containsOnly("127.0.0.1:" + a.port());
  }

  @Test
  void removingARouteEndsItsAlerts() throws IOException {
    start("routes: {pdf: {to: $A}}", "--alert-webhook", c.url());
    a.close();
    letters(1);
    pass(5);
    passTimeUntil("the alert is sent", () -> !alerts("/type").isEmpty());
    reload("routes: {other: {to: $B}}");
    passTimeUntil("nothing is wrong", () -> status().path("problems").isEmpty());
  }

  @Test
  void eachRoutesRefusalsAreAnEpisodeUntilAQuietMinute() {
    start("routes: {few: {path: /few, to: $A}, many: {to: $A}}", "--alert-webhook", c.url());
    a.answers(answering("a", 429));
    for (int i = 0; i < 4; i++) {
      ask("GET /few");
    }
    letters(5);
    pass(10);
    Eventually.until("the alert is sent", () -> !alerts("/type").isEmpty());
    pass(86_400);
    Eventually.until("the recovery is sent", () -> alerts("/type").size() > 1);
    assertThat(alerts("/type")).containsExactly("upstream.limited", "upstream.recovered");
    assertThat(alerts("/data/route")).containsOnly("many");
  }

  private String metrics() {
    return weir.admin("GET", "/metrics").send().body();
  }

  /** One field of each alert that the webhook has received. */
  private List<String> alerts(String pointer) {
    return received.stream()
        .filter(request -> request.startsWith("c POST"))
        .map(request -> request.substring(request.indexOf('{')).getBytes(UTF_8))
        .map(body -> Json.read(body).at(pointer).asText())
        .toList();
  }
}
