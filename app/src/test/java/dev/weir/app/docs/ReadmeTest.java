package dev.weir.app.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.docs.Page.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README's examples as a reader would, who gives each server a terminal. */
class ReadmeTest {
  @Test
  void eachExamplePrintsWhatItShows(@TempDir Path folder) throws Exception {
    String readme = Page.read("README.md");
    List<Step> steps = new ArrayList<>();
    steps.add(start("UPSTREAM", "./weir demo --upstream-only --port 3000", "3000"));
    for (String title :
        List.of("Guard an API", "Share a model account", "Shorten links for agents")) {
      int start = readme.indexOf("\n## " + title + "\n");
      List<Step> example = Page.steps(readme.substring(start, readme.indexOf("\n## ", start + 1)));
      assertThat(example).as(title).anyMatch(step -> !step.output().isEmpty());
      for (Step step : example) {
        boolean serves = step.commands().contains("./weir serve");
        steps.add(serves ? start("WEIR", step.commands().strip(), "8081") : step);
      }
      steps.add(stop("WEIR"));
    }
    steps.add(stop("UPSTREAM"));

    new Terminal(folder).follow(steps);
  }

  private static Step start(String name, String command, String port) {
    return new Step(
        """
        %s >server.log 2>&1 &
        %s=$!
        curl -s -o /dev/null --retry 60 --retry-connrefused --retry-delay 1 127.0.0.1:%s || cat server.log
        """
            .formatted(command, name, port),
        "");
  }

  private static Step stop(String name) {
    return new Step("kill $%1$s && wait $%1$s\n".formatted(name), "");
  }
}
