package dev.weir.app.cli.serve;

import static java.util.Objects.requireNonNullElse;

import dev.weir.app.BadInput;
import dev.weir.app.cli.Main;
import dev.weir.app.demo.Demo;
import dev.weir.app.demo.SampleUpstream;
import dev.weir.app.process.Logging;
import dev.weir.app.process.Signals;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code weir demo}. No variable stands for its flags, so a real server's settings are ignored. */
@Command(
    name = "demo",
    description = "Try Weir on a sample API and model provider, with sample traffic.",
    footer = "%nIt listens only on loopback, and keeps nothing when it stops.",
    sortOptions = false)
public final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      converter = Flags.PortNumber.class,
      description = "The public port. Default: 8080, or 3000 with --upstream-only.")
  private @Nullable Integer port;

  @Option(
      names = "--admin-port",
      paramLabel = "PORT",
      converter = Flags.PortNumber.class,
      description = "The console's port. Default: 8081.")
  private @Nullable Integer adminPort;

  @Option(
      names = "--upstream-only",
      description = "Run only the sample API and model provider, for your own 'weir serve'.")
  private boolean upstreamOnly;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  private CommandSpec spec;

  @Override
  public Integer call() throws IOException, ReflectiveOperationException {
    if (upstreamOnly && adminPort != null) {
      throw new BadInput("--upstream-only starts no console, so it takes no --admin-port.");
    }
    CompletableFuture<Void> stop = Signals.stopRequested();
    Logging.defaultToWarnings(); // A line for each refusal would scroll the token away.
    PrintWriter out = spec.commandLine().getOut();
    if (upstreamOnly) {
      try (var upstream = new SampleUpstream(requireNonNullElse(port, 3000))) {
        out.println("The sample API and model provider are listening on " + upstream.url());
        stop.join();
      }
    } else {
      Demo.run(
          Main::serveSettings,
          requireNonNullElse(port, 8080),
          requireNonNullElse(adminPort, 8081),
          out,
          stop);
    }
    return 0;
  }
}
