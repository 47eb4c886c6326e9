package dev.weir.app.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Run;
import java.net.URL;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An import's caps in docs/reference/bounds.md: at each it works, and one past it is named. */
class ImportLimitsTest extends TransferCase {
  private static final String HEADER = "slug,url,note\n";
  private static final String URL = ",https://example.com/,";

  static Stream<Arguments> rows() {
    return Stream.of(
        row(255, "255", n -> "s".repeat(n) + URL),
        row((1 << 20) - 1, "too long", n -> "a" + URL + "x".repeat(n - 1 - URL.length())),
        row(200, "quote", n -> "a" + URL + "\"" + "x\n".repeat(n) + "x\""));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void rows(int cap, String reason, IntFunction<String> row) {
    assertThat(importing(HEADER + row.apply(cap + 1)).err()).contains(":2: ", reason);
    assertThat(stored(data())).isEmpty();

    assertThat(importing(HEADER + row.apply(cap)).status()).isZero();
    assertThat(stored(data())).hasSize(1);
  }

  @Test
  void ninetyNineLinesMayStandAboveTheHeader() {
    String table = "A report\n".repeat(99) + HEADER + "a" + URL;

    assertThat(importing("A report\n" + table).status()).isEqualTo(2);
    assertThat(importing(table).status()).isZero();
    assertThat(stored(data())).hasSize(1);
  }

  @Test
  void jsonNestsAtMost32Levels() {
    IntFunction<String> nested =
        n ->
            "[{\"slug\": \"a\", \"url\": \"https://example.com/\", \"note\": "
                + "[".repeat(n - 2)
                + "]".repeat(n - 2)
                + "}]";
    Run past = importing(nested.apply(33));

    assertThat(past.status()).isEqualTo(2);
    assertThat(past.err()).contains("nested too deeply");
    assertThat(importing(nested.apply(32)).status()).isZero();
    assertThat(stored(data())).hasSize(1);
  }

  private static Arguments row(int cap, String reason, IntFunction<String> row) {
    return Arguments.of(cap, reason, row);
  }
}
