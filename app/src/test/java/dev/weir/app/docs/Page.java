package dev.weir.app.docs;

import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads the commands in a page of the manual. */
final class Page {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\n(.*?)^```$");
  private static final Pattern YAML_FILE = Pattern.compile("`(\\w+\\.yaml)`");

  /** Commands, and what the page says that they print. */
  record Step(String commands, String output) {}

  private Page() {}

  static String read(String path) throws IOException {
    return Files.readString(Programs.projectRoot().resolve(path)).replace("\r", "");
  }

  /**
   * Each {@code sh} block is a step. It prints what the {@code text} block after it shows, or else
   * nothing. A {@code yaml} block is saved under the name that the paragraph before it gives.
   */
  static List<Step> steps(String markdown) {
    List<Step> steps = new ArrayList<>();
    int proseStart = 0;
    for (MatchResult block : BLOCK.matcher(markdown).results().toList()) {
      String prose = markdown.substring(proseStart, block.start());
      String body = block.group(2);
      switch (block.group(1)) {
        case "sh" -> steps.add(new Step(body, ""));
        case "text" -> steps.add(new Step(steps.remove(steps.size() - 1).commands(), body));
        case "yaml" -> {
          String file = YAML_FILE.matcher(prose).results().findFirst().orElseThrow().group(1);
          steps.add(new Step("cat >" + file + " <<'EOF'\n" + body + "EOF\n", ""));
        }
        default -> throw new AssertionError("Nothing checks this block:\n" + block.group());
      }
      proseStart = block.end();
    }
    return steps;
  }
}
