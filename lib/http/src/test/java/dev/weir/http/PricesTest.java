package dev.weir.http;

import static dev.weir.http.Calls.used;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a policy's prices and costs are written, found and reloaded. */
class PricesTest {
  private static final String FROM_FILE =
      "prices: prices.yaml\nrules: {a: {limit: $5/day, cost: price}}";

  @TempDir Path folder;

  /** Of one token of input, in millionths. */
  private static long price(Policy policy, String model) {
    return requireNonNull(policy.prices.find(model)).of(used(1, 0));
  }

  @ParameterizedTest
  @CsvSource({
    "gpt-4o, 4",
    "gpt-4o-2026, 3",
    "gpt-4o-mini-2026, 5",
    "gpt-5, 2",
    "o4-mini, 6",
    "other, 1",
    ", 1"
  })
  void theLongestLiteralPrefixWins(String model, long expected) {
    Policy policy =
        Site.policy(
            """
            rules: {a: {limit: $5/day, cost: price}}
            prices:
              "*": {input: 1}
              "gpt-*": {input: 2}
              "GPT-4o*": {input: 3}
              gpt-4o: {input: 4}
              "gpt-4o-mini*": {input: 5}
              "*-mini": {input: 6}
            """);
    assertThat(price(policy, model)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "m: {input: 20, output: 1}",
        "\uFEFF# list\r\nprices:\r\n  m:\r\n    input: $20.00\r\n",
        "{\n\t\"m\": {\n\t\t\"input\": 2e1\n\t}\n}"
      })
  void aFileOfPricesIsFoundBesideThePolicy(String table) throws IOException {
    Path policy = Files.writeString(folder.resolve("weir.yaml"), FROM_FILE);
    Files.writeString(folder.resolve("prices.yaml"), table);
    assertThat(price(Policy.load(policy), "m")).isEqualTo(20);
    Files.writeString(folder.resolve("prices.yaml"), table, UTF_16LE);
    assertThat(price(Policy.load(policy), "m")).isEqualTo(20);
  }

  @Test
  void nodesWithOtherPricesDifferAlsoOnceTheyHaveABuiltInRule() throws IOException {
    Path policy = Files.writeString(folder.resolve("weir.yaml"), FROM_FILE);
    List<String> definitions = new ArrayList<>();
    for (String table : List.of("m: {input: 1}", "m: {input: 2}")) {
      Files.writeString(folder.resolve("prices.yaml"), table);
      definitions.add(Policy.load(policy).withDefault("guesses", "5/min").definition());
    }

    assertThat(definitions).doesNotHaveDuplicates();
  }

  @Test
  void aChangeToTheFileOfPricesIsLoadedOnceAndABadOneIsRejected() throws IOException {
    Path policy = Files.writeString(folder.resolve("weir.yaml"), FROM_FILE);
    Path prices = Files.writeString(folder.resolve("prices.yaml"), "m: {input: 1}");
    List<String> heard = new ArrayList<>();
    try (var watch =
        new PolicyWatcher(
            new PolicySnapshot(policy, Policy.load(policy)),
            loaded -> heard.add("price " + price(loaded, "m")),
            fault -> heard.add(String.valueOf(fault.getMessage()).replace(folder + "/", "")))) {
      Runnable settle = () -> IntStream.range(0, 4).forEach(i -> watch.poll());
      settle.run();
      for (String table : List.of("m: {input: 2}", "\nm: {inptu: 3}", "m: {input: 4}")) {
        Files.writeString(prices, table);
        settle.run();
      }
      Files.writeString(policy, FROM_FILE.replace("prices.yaml", "later.yaml"));
      settle.run();
      Files.writeString(folder.resolve("later.yaml"), "m: {input: 5}");
      settle.run();
      Files.delete(prices);
      settle.run();
    }
    assertThat(heard)
        .containsExactly(
            "price 2",
            "prices.yaml:2: m: Unknown key \"inptu\". Did you mean \"input\"?",
            "price 4",
            "weir.yaml:1: prices: later.yaml: There is no such file. Check the path.",
            "price 5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      limit: $5/day                                      | needs cost: price
      limit: $5/day, cost: tokens                        | needs cost: price
      limit: 5/day, cost: price                          | a limit is money
      limit: [$5/day, 9/min], cost: price                | a limit is money
      limit: 5 tokens/day                                | needs cost: tokens
      limit: $5/day, cost: price                         | needs the price of each model
      limit: [$1,000/day], cost: price                   | a comma splits one
      limit: $0.0000001/day, cost: price                 | at most 6 decimal places
      limit: 5/day, cost: token                          | Did you mean "tokens"?
      limit: 5/day, cost: {header: X-Pages}              | "header:X-Pages"
      limit: 5/day, cost: {estimate: 5}                  | "from" is missing
      limit: 5/day, cost: {from: 'header:A', estimate: max} | Only tokens and prices have a max
      limit: $5/day, cost: {from: price, estimate: 5}    | like $0.05
      limit: $5/day, cost: {from: price, estimate: $0}   | cannot be zero
      limit: 5/day, cost: 'header:A', on-demand: true    | Each claim states its cost
      limit: 5/day, model: gpt-4o, on-demand: true       | matches no request
      limit: 5/day, model: 'a, b'                        | is not a model
      limit: {default: 5/day, 'model:gpt-*': 9/day}      | names one model exactly
      """)
  void aRuleThatCannotWorkIsRejectedWithItsLine(String rule, String fault) {
    assertThatThrownBy(() -> Site.policy("rules:\n  a: {" + rule + "}"))
        .hasMessageStartingWith("weir.yaml:2: rules.a")
        .hasMessageContaining(fault);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {}                               | There are no prices
      {m: {input: 2,50}}               | Write 2.50, not 2,50
      {m: {input: "2,50"}}             | such as 2.50
      {m: {input: -1}}                 | such as 2.50
      {m: {output: 1}}                 | "input" is missing
      {m: 2.50}                        | needs keys and values
      {m: {input: 1}, M: {input: 2}}   | also on line 2
      """)
  void aBadPriceIsRejectedWithItsLine(String table, String fault) {
    assertThatThrownBy(() -> Site.policy("rules: {}\nprices: " + table))
        .hasMessageStartingWith("weir.yaml:2: prices")
        .hasMessageContaining(fault);
  }

  @Test
  void aMissingOutputPriceDrawsAWarningUnlessTheModelIsFreeOrEmbeds() {
    Policy policy =
        Site.policy(
            """
            rules: {a: {limit: $5/day, cost: price}}
            prices:
              chat: {input: 1}
              whole: {input: 1, output: 4}
              local: {input: 0}
              "text-embedding-*": {input: 0.02}
            """);
    assertThat(policy.warnings())
        .singleElement()
        .asString()
        .startsWith("weir.yaml:3: prices.chat: There is no output price");
  }

  @Test
  void aPriceWrittenForOneTokenDrawsAWarning() {
    Policy policy =
        Site.policy(
            """
            rules: {a: {limit: $5/day, cost: price}}
            prices:
              copied: {input: 2.5e-6, output: 0.00001}
              cheap: {input: 0.0005, output: 0.001}
              local: {input: 0, output: 0}
            """);
    assertThat(policy.warnings())
        .singleElement()
        .asString()
        .startsWith("weir.yaml:3: prices.copied: This looks like the price of one token.");
  }

  @Test
  void pricesThatNoRuleUsesDrawAWarning() {
    assertThat(Site.policy("rules: {}\nprices: {m: {input: 1}}").warnings())
        .singleElement()
        .asString()
        .startsWith("weir.yaml:2: prices: These have no effect");
  }
}
