package dev.weir.app.decisions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Served;
import dev.weir.app.server.Reply;
import java.util.Collections;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The decision API's caps in docs/bounds.md: at each it works, and one past it is refused. */
class BoundsTest {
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
  void aBodyPast32LevelsIsNotRead() {
    assertThat(decide("[".repeat(32) + "]".repeat(32)).problem()).isEqualTo("422 invalid_request");
    assertThat(decide("[".repeat(33) + "]".repeat(33)).problem()).isEqualTo("400 invalid_json");
  }

  private static String claims(int count) {
    return "{\"claims\": " + Collections.nCopies(count, CLAIM);
  }

  private static Reply decide(String body) {
    return WEIR.admin("POST", "/v1/decisions").json(body).send();
  }
}
