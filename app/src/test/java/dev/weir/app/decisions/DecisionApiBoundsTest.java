package dev.weir.app.decisions;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.cli.Served;
import dev.weir.app.server.Json;
import dev.weir.app.server.Reply;
import dev.weir.http.Policy;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The decision API's caps in docs/reference/bounds.md: at each it works, and one past it is
 * refused.
 */
class DecisionApiBoundsTest {
  private static final String CLAIM = "{\"rule\": \"a\", \"key\": \"k\"}";

  @AutoClose
  private static final Served WEIR =
      Served.with().policy("rules: {a: {limit: 999/min}}").start("--links", "off");

  @Test
  void aDecisionHasAtMost64Claims() {
    assertThat(decide(claims(64) + "}").body()).contains("\"allowed\":true");
    assertThat(decide(claims(65) + "}").body()).contains("\"status\":422", "1 to 64");
  }

  @Test
  void aWaitIsAtMostTenMinutes() {
    assertThat(decide(claims(1) + ", \"wait\": 600}").body()).contains("\"allowed\":true");
    assertThat(decide(claims(1) + ", \"wait\": 600.001}").body())
        .contains("\"status\":422", "at most 10min");
  }

  @Test
  void aBodyIsAtMost64Kibibytes() {
    String largest = "%-65536s".formatted(claims(1) + "}");

    assertThat(decide(largest).status()).isEqualTo(200);
    assertThat(decide(largest + " ").problem()).isEqualTo("413 body_too_large");
  }

  @Test
  void aSettlementIsAtMost256Kibibytes() {
    String largest =
        "%-262144s".formatted("{\"ticket\": " + decide(claims(1) + "}").json().get("ticket") + "}");

    assertThat(WEIR.admin("POST", "/v1/decisions/settle").json(largest).send().status())
        .isEqualTo(200);
    assertThat(WEIR.admin("POST", "/v1/decisions/settle").json(largest + " ").send().problem())
        .isEqualTo("413 body_too_large");
  }

  @Test
  void aBodyPast32LevelsIsNotRead() {
    assertThat(decide("[".repeat(32) + "]".repeat(32)).problem()).isEqualTo("422 invalid_request");
    assertThat(decide("[".repeat(33) + "]".repeat(33)).problem()).isEqualTo("400 invalid_json");
  }

  @Test
  void theLargestDecisionsTicketCanBeSettled() throws IOException {
    String rule = "r".repeat(64);
    String limits =
        IntStream.rangeClosed(1, 16).mapToObj(i -> "9/" + i + "s").collect(joining(", "));
    WEIR.guard()
        .setPolicy(
            Policy.parse(
                "rules: {a: {limit: 999/min}, " + rule + ": {limit: [" + limits + "]}}", "test"));
    List<Map<String, String>> claims =
        IntStream.range(10, 74)
            .mapToObj(i -> Map.of("rule", rule, "key", i + "語".repeat(126)))
            .toList();

    JsonNode ticket =
        decide(Json.MAPPER.writeValueAsString(Map.of("claims", claims))).json().get("ticket");
    Reply settled =
        WEIR.admin("POST", "/v1/decisions/settle").json("{\"ticket\": " + ticket + "}").send();

    assertThat(settled.body())
        .as("a ticket of %s", ticket.asText().length())
        .isEqualTo("{\"settled\":true}");
  }

  private static String claims(int count) {
    return "{\"claims\": " + Collections.nCopies(count, CLAIM);
  }

  private static Reply decide(String body) {
    return WEIR.admin("POST", "/v1/decisions").json(body).send();
  }
}
