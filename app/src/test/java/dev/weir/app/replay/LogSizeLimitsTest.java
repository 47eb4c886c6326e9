package dev.weir.app.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The limits on reading a log that docs/reference/bounds.md states. */
class LogSizeLimitsTest extends ReplayTestBase {
  @ParameterizedTest
  @CsvSource({"8192, 0", "8193, 1"})
  void callersThatDifferOnlyPast8192CharactersAreOne(int length, int refused) throws IOException {
    String start = "1773651600," + "u".repeat(length - 1);
    Path log = file("log", "time,user\n" + start + "a\n" + start + "b\n");

    assertThat(json(log, "--limit=1/s").get("refused").asInt()).isEqualTo(refused);
  }

  @ParameterizedTest
  @CsvSource({"32, 2", "33, 1"})
  void aLineIsReadUpToItsThirtySecondLevel(int levels, int requests) throws IOException {
    String deep = "\"x\": " + "[".repeat(levels - 1) + "]".repeat(levels - 1);
    String request = "\"time\": 1773651600, \"ip\": \"a\"";
    Path log = file("log", "{%1$s, %2$s}\n{%2$s, %1$s}\n".formatted(request, deep));

    assertThat(json(log, "--limit=1/s").get("requests").asInt()).isEqualTo(requests);
  }

  @ParameterizedTest
  @CsvSource({"9999, 0", "10000, 2"})
  void tenThousandUnreadableLinesEndTheSearchForARequest(int lines, int status) throws IOException {
    Path log = file("log", "junk\n".repeat(lines) + line(0, "a"));

    assertThat(replay(log, "--limit=1/s").status()).isEqualTo(status);
  }
}
