package dev.weir.app.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Launcher;
import dev.weir.app.docs.Page.Step;
import dev.weir.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;

/**
 * A reader's shell, in a clone whose {@code weir} runs the classes under test. Commands run as they
 * are written, except that free ports stand for 3000, 8080 and 8081.
 */
final class Terminal {
  private static final String END_OF_STEP = "<end of step>";
  private static final Pattern PORT =
      Pattern.compile("(?<=127\\.0\\.0\\.1:|--port )(3000|8080|8081)\\b");

  final Path checkout;
  final Path temporary;
  private final Path folder;
  private final Map<String, String> ports =
      Map.of("3000", "" + Ports.free(), "8080", "" + Ports.free(), "8081", "" + Ports.free());

  Terminal(Path folder) throws IOException {
    this.folder = folder;
    checkout = Files.createDirectory(folder.resolve("checkout"));
    temporary = Files.createDirectory(folder.resolve("tmp"));
    String java = Launcher.command(temporary).stream().collect(joining("' '", "'", "'"));
    Path weir =
        Files.writeString(checkout.resolve("weir"), "#!/bin/sh\nexec " + java + " \"$@\"\n");
    Files.setPosixFilePermissions(weir, PosixFilePermissions.fromString("rwx------"));
  }

  /** Runs the steps in one shell, and checks what each of them prints. */
  void follow(List<Step> steps) throws IOException, InterruptedException {
    String endStep = "echo '" + END_OF_STEP + "'\n";
    String script = steps.stream().map(step -> step.commands() + endStep).collect(joining());
    String transcript = run(withFreePorts(script)).replace("\r", "");
    String[] printed = transcript.split(END_OF_STEP + "\n", -1);

    assertThat(printed).as(transcript).hasSize(steps.size() + 1);
    var softly = new SoftAssertions();
    for (int i = 0; i < steps.size(); i++) {
      softly
          .assertThat(printed[i].strip())
          .as("%sshould print%n%s", steps.get(i).commands(), steps.get(i).output())
          .matches(pattern(withFreePorts(steps.get(i).output().strip())));
    }
    softly.assertAll();
    assertThat(ports.values())
        .as("every server is stopped")
        .noneMatch(port -> Ports.accepts(Integer.parseInt(port)));
  }

  private String run(String script) throws IOException, InterruptedException {
    Path output = folder.resolve("output");
    var builder =
        new ProcessBuilder("sh", Files.writeString(folder.resolve("script"), script).toString())
            .directory(checkout.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("TMPDIR", temporary.toString());
    builder.environment().put("WEIR_PORT", ports.get("8080"));
    builder.environment().put("WEIR_ADMIN_PORT", ports.get("8081"));
    Process shell = builder.start();
    try {
      shell.waitFor();
    } finally {
      List<ProcessHandle> children = shell.descendants().toList();
      shell.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
    return Files.readString(output);
  }

  private String withFreePorts(String text) {
    return PORT.matcher(text).replaceAll(port -> ports.get(port.group()));
  }

  /** An ellipsis stands for any part of one line, or for any lines if it is alone on its own. */
  private static String pattern(String shown) {
    return shown.lines().map(Terminal::linePattern).collect(joining("\n"));
  }

  private static String linePattern(String line) {
    return line.equals("…")
        ? "(?s:.+)"
        : Arrays.stream(line.split("…", -1)).map(Pattern::quote).collect(joining(".*"));
  }
}
