package dev.weir.http;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A policy's caps in docs/reference/bounds.md: at each it loads, and one past it is refused. */
class PolicyBoundsTest {
  static Stream<Arguments> caps() {
    return Stream.of(
        cap(
            128,
            "More than 128 rules",
            n ->
                IntStream.range(0, n)
                    .mapToObj(i -> "r" + i + ": {limit: 1/s}")
                    .collect(joining(", ", "rules: {", "}"))),
        cap(64, "up to 64", n -> "rules: {" + "r".repeat(n) + ": {limit: 1/s}}"),
        cap(64, "up to 64", n -> "plans: [" + "p".repeat(n) + "]\nrules: {}"),
        cap(64, "64 segments", n -> rule("path: " + "/a".repeat(n))),
        cap(
            200_000,
            "200,000 segments",
            n ->
                "rules: {}\nexempt: {paths: [&p "
                    + "/a".repeat(50)
                    + ", *p".repeat(3999)
                    + ", /b".repeat(n - 200_000)
                    + "]}"),
        cap(366, "at most 366d", n -> rule("wait: " + n + "d")),
        cap(366, "at most 366d", n -> rule("max-pause: " + n + "d")),
        cap(366, "at most 366d", n -> rule("max-hold: " + n + "d")),
        cap(0, "whole number", n -> rule("cost: " + (1_000_000_000_000L + n))),
        cap(
            29,
            "32 levels",
            n -> "rules: {}\nresponses: {body: {a: " + "[".repeat(n) + "1" + "]".repeat(n) + "}}"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource
  void caps(int cap, String reason, IntFunction<String> policy) {
    assertThatNoException().isThrownBy(() -> Site.policy(policy.apply(cap)));
    assertThatThrownBy(() -> Site.policy(policy.apply(cap + 1)))
        .isInstanceOf(PolicyException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aFileIsAtMostTwoMebibytes(@TempDir Path folder) throws IOException {
    String largest = ("rules: {}\n" + ("#".repeat(79) + "\n").repeat(30_000)).substring(0, 2 << 20);
    Path file = folder.resolve("weir.yaml");

    assertThat(Policy.load(Files.writeString(file, largest)).rules()).isEmpty();
    Files.writeString(file, largest + "#");
    assertThatThrownBy(() -> Policy.load(file)).hasMessageContaining("at most 2 MiB");
  }

  /** The unknown setting is reached only by a file whose values were all read. */
  @Test
  void halfAMillionValuesAreReadWithAliasesWrittenOut() {
    String thousand = "&a [" + "1,".repeat(999) + "]";
    IntFunction<String> policy =
        n -> "ruls: [" + thousand + ",*a ".repeat(498) + ",1".repeat(n - 499_002) + "]";

    assertThatThrownBy(() -> Site.policy(policy.apply(500_000)))
        .hasMessageContaining("ruls")
        .hasMessageNotContaining("500,000");
    assertThatThrownBy(() -> Site.policy(policy.apply(500_001)))
        .hasMessageContaining("500,000 values");
  }

  private static Arguments cap(int cap, String reason, IntFunction<String> policy) {
    return Arguments.of(cap, reason, policy);
  }

  private static String rule(String setting) {
    return "rules: {a: {limit: 1/s, " + setting + "}}";
  }
}
