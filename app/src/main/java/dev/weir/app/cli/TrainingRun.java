package dev.weir.app.cli;

import dev.weir.Weir;
import dev.weir.app.cli.serve.Preloader;
import dev.weir.app.node.Node;
import dev.weir.app.process.LogLayout;
import dev.weir.app.process.Logging;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Does once what most runs of the command do, so that {@code deploy/archive-classes} learns which
 * classes they load. It reads none of the user's variables, and uses only free ports on loopback.
 */
final class TrainingRun {
  private TrainingRun() {}

  /** The argument is an empty folder, which the caller deletes. */
  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Path policy = Files.writeString(folder.resolve("policy.yaml"), "rules: {api: {limit: 9/min}}");
    var nowhere = new PrintWriter(Writer.nullWriter());
    Main.commandLine(Map.of(), InputStream.nullInputStream(), nowhere, nowhere)
        .execute("policy", "check", policy.toString());
    Preloader.json();
    Runnable flushLog = Logging.forServer(LogLayout.Format.TEXT);
    try (Node links = start(folder.resolve("links"), "");
        Node gateway = start(folder.resolve("gateway"), links.publicUrl().toString());
        InputStream answer =
            gateway
                .publicUrl()
                .resolve("/openapi.json")
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
      answer.readAllBytes();
    } finally {
      flushLog.run();
    }
  }

  /** With an empty {@code upstream}, the node serves links. */
  private static Node start(Path data, String upstream) {
    Map<String, String> environment =
        Map.of(
            "WEIR_DATA",
            data.toString(),
            "WEIR_PORT",
            "0",
            "WEIR_ADMIN_PORT",
            "0",
            "WEIR_UPSTREAM",
            upstream);
    return Node.start(Main.serveSettings(environment), Weir.builder());
  }
}
