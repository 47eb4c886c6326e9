package dev.weir.app.cli;

import dev.weir.app.BadInput;
import dev.weir.app.gateway.Answers;
import dev.weir.app.gateway.Gateway;
import dev.weir.app.gateway.Origin;
import dev.weir.app.gateway.Settings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The API behind the public port. */
final class GatewayOptions {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);
  private static final long DEFAULT_MAX_BODY = 4L << 30;

  @Option(
      names = "--upstream",
      paramLabel = "URL",
      converter = Flags.WebUrl.class,
      description = "Pass the requests that the policy admits to this API.")
  private @Nullable URI upstream;

  @Option(
      names = "--upstream-timeout",
      paramLabel = "TIME",
      converter = Flags.Span.class,
      description = "How long the upstream may stay silent. Default: 60s.")
  private Duration timeout = DEFAULT_TIMEOUT;

  @Option(
      names = "--upstream-ca",
      paramLabel = "FILE",
      description = "PEM certificates to trust for an HTTPS upstream. Default: the JDK's.")
  private @Nullable Path authorities;

  @Option(
      names = "--preserve-host",
      description = "Send the client's Host header instead of the upstream's own name.")
  private boolean preserveHost;

  @Option(
      names = "--hide-caller",
      description = "Send no X-Forwarded or X-Weir headers, as to someone else's API.")
  private boolean hideCaller;

  @Option(
      names = "--max-body",
      paramLabel = "SIZE",
      converter = Flags.Bytes.class,
      description = "The largest request body to pass on. Default: 4GiB.")
  private long maxBody = DEFAULT_MAX_BODY;

  boolean isOn() {
    return upstream != null;
  }

  String describe() {
    return upstream == null ? "" : ", in front of " + upstream;
  }

  /** What the upstream answers, or null if there is none. */
  @Nullable Answers install(Node node) {
    if (upstream == null) {
      refuseIf(!timeout.equals(DEFAULT_TIMEOUT), "--upstream-timeout");
      refuseIf(authorities != null, "--upstream-ca");
      refuseIf(preserveHost, "--preserve-host");
      refuseIf(hideCaller, "--hide-caller");
      refuseIf(maxBody != DEFAULT_MAX_BODY, "--max-body");
      return null;
    }
    Origin origin = Origin.of(upstream);
    if (origin.isLoopbackPort(node.publicUrl().getPort())) {
      throw new BadInput(
          "--upstream is Weir's own port, so requests would go round for ever. Change --port.");
    }
    var settings = new Settings(origin, authorities, timeout, maxBody, preserveHost, hideCaller);
    var gateway = new Gateway(node.vertx(), node.guard(), settings);
    node.publicRoutes().otherwise(gateway);
    return gateway.answers();
  }

  private static void refuseIf(boolean given, String flag) {
    if (given) {
      throw new BadInput(flag + " needs --upstream, since it applies only to a gateway.");
    }
  }
}
