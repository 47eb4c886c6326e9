package dev.weir.app.docs;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.docs.Page.Step;
import dev.weir.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.YearMonth;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Follows each page in {@code docs/tutorials} as a reader would. */
class TutorialsTest {
  static String[] tutorials() {
    return Programs.projectRoot()
        .resolve("docs/tutorials")
        .toFile()
        .list((in, name) -> name.endsWith(".md"));
  }

  @ParameterizedTest
  @MethodSource("tutorials")
  void itsCommandsPrintWhatItShowsAndLeaveNothingBehind(String page, @TempDir Path folder)
      throws Exception {
    List<Step> steps = Page.steps(Page.read("docs/tutorials/" + page));
    assertThat(steps).isNotEmpty();
    YearMonth month = YearMonth.now(UTC);
    try {
      followAndLeaveNothingBehind(steps, folder);
    } catch (AssertionError failure) {
      // The commands run on the real clock, and a new month resets their quotas and their invoice.
      if (month.equals(YearMonth.now(UTC))) {
        throw failure;
      }
      followAndLeaveNothingBehind(steps, Files.createDirectory(folder.resolve("next-month")));
    }
  }

  private static void followAndLeaveNothingBehind(List<Step> steps, Path folder) throws Exception {
    var terminal = new Terminal(folder);

    terminal.follow(steps);

    assertThat(terminal.checkout.toFile().list()).containsExactly("weir");
    assertThat(terminal.temporary).isEmptyDirectory();
  }

  @Test
  void aServerThatWasLeftRunningIsNotMistakenForTheNewOne(@TempDir Path folder) throws Exception {
    List<Step> steps = Page.steps(Page.read("docs/tutorials/links-for-an-agent.md"));
    Step setUp = steps.get(0);
    Step serve = steps.get(1);

    new Terminal(folder)
        .follow(
            List.of(
                setUp,
                serve,
                new Step("FIRST=$WEIR\nmkdir again && cd again\n", ""),
                new Step(serve.commands(), "…\nweir: Cannot listen on 127.0.0.1 port …"),
                new Step("kill $FIRST && wait $FIRST\n", "")));
  }
}
