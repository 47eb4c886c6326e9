package dev.weir.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The links between the pages of the manual, read as GitHub renders them. */
class DocLinksTest {
  private static final Pattern FENCED_CODE = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern INLINE_CODE = Pattern.compile("`[^`\n]*`");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  @Test
  void everyRelativeLinkAndAnchorLeadsSomewhere() throws IOException {
    Path root = Programs.projectRoot();
    List<Path> pages;
    try (Stream<Path> top = Files.list(root);
        Stream<Path> docs = Files.walk(root.resolve("docs"))) {
      pages = Stream.concat(top, docs).filter(file -> file.toString().endsWith(".md")).toList();
    }
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      brokenLinks(page).forEach(link -> broken.add(root.relativize(page) + ": " + link));
    }

    assertThat(pages).contains(root.resolve("README.md"));
    assertThat(broken).isEmpty();
  }

  @Test
  void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
    String text =
        """
        # Flags of `serve`, and more
        # Twice
        # Twice
        [a](#flags-of-serve-and-more) [b](page.md#twice-1) [c](https://example.com/) `[d](code.md)`
        [e](gone.md) [f](#comment)
        ```sh
        # comment
        ```
        """;

    assertThat(brokenLinks(Files.writeString(folder.resolve("page.md"), text)))
        .containsExactly("gone.md", "#comment");
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    String text = INLINE_CODE.matcher(prose(page)).replaceAll("");
    for (MatchResult link : RELATIVE_LINK.matcher(text).results().toList()) {
      String[] parts = link.group(1).split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
        broken.add(link.group(1));
      }
    }
    return broken;
  }

  private static Set<String> anchors(Path page) throws IOException {
    Set<String> anchors = new HashSet<>();
    for (MatchResult heading : HEADING.matcher(prose(page)).results().toList()) {
      String title = heading.group(1).strip().toLowerCase(Locale.ROOT);
      String name = title.replaceAll("[^\\p{L}\\p{N}_ -]", "").replace(' ', '-');
      String anchor = name;
      for (int repeat = 1; !anchors.add(anchor); repeat++) {
        anchor = name + "-" + repeat;
      }
    }
    return anchors;
  }

  private static String prose(Path page) throws IOException {
    return FENCED_CODE.matcher(Files.readString(page)).replaceAll("");
  }
}
