package example.plain;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocsTest {
  private static final Path ROOT = Path.of(System.getProperty("weir.root"));
  private static final Pattern BLOCK =
      Pattern.compile("```(?:java|kotlin|yaml)\n(.*?)```", Pattern.DOTALL);

  @ParameterizedTest
  @ValueSource(
      strings = {"grpc.md", "java.md", "outbound.md", "own-limits.md", "spring.md", "webflux.md"})
  void everyPieceOfCodeInThePageIsInAnExample(String page) throws IOException {
    String examples =
        sources("plain-java")
            + sources("spring-boot")
            + sources("spring-webflux")
            + sources("spring-kotlin");
    String text = Files.readString(ROOT.resolve("docs/guides").resolve(page)).replace("\r", "");
    List<String> blocks =
        BLOCK.matcher(text).results().map(block -> flush(block.group(1))).toList();

    assertThat(blocks).isNotEmpty();
    assertThat(blocks)
        .as("code that is in no example")
        .filteredOn(block -> !examples.contains(block))
        .isEmpty();
  }

  private static String sources(String example) throws IOException {
    var all = new StringBuilder();
    try (Stream<Path> files = Files.walk(ROOT.resolve("examples/" + example + "/src"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.append(flush(Files.readString(file)));
      }
    }
    return all.toString();
  }

  private static String flush(String code) {
    return code.lines().map(String::strip).collect(joining("\n", "\n", "\n"));
  }
}
