package dev.weir.app.cli.serve;

import dev.weir.Weir;
import dev.weir.app.BadInput;
import dev.weir.app.cli.EnvironmentDefaults;
import dev.weir.app.cli.Main;
import dev.weir.app.database.DatabaseOptions;
import dev.weir.app.node.BuiltInPolicy;
import dev.weir.app.node.Node;
import dev.weir.app.node.NodeSettings;
import dev.weir.app.node.PortSettings;
import dev.weir.app.process.Logging;
import dev.weir.app.process.OutOfMemoryExit;
import dev.weir.app.process.Signals;
import dev.weir.app.secrets.Secrets;
import dev.weir.http.Policy;
import dev.weir.http.PolicyException;
import io.netty.util.ResourceLeakDetector;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code weir serve}: turns the flags into settings, and runs a node until it is told to stop. */
@Command(
    name = "serve",
    description = "Guard APIs with --upstream or a policy's routes, or else serve short links.",
    footer = "%nEach flag is also an environment variable: --admin-port is WEIR_ADMIN_PORT.",
    abbreviateSynopsis = true,
    sortOptions = false,
    usageHelpWidth = 100,
    defaultValueProvider = EnvironmentDefaults.class)
public final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "The policy file, reloaded when it changes. Default: a built-in policy.")
  private @Nullable Path policyFile;

  @Mixin private final GatewayOptions gateway = new GatewayOptions();
  @Mixin private final PortOptions ports = new PortOptions();
  @Mixin private final StoreOptions store = new StoreOptions();
  @Mixin private final DatabaseOptions database = new DatabaseOptions();
  @Mixin private final LinkServiceOptions links = new LinkServiceOptions();
  @Mixin private final TelemetryOptions telemetry = new TelemetryOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  private CommandSpec spec;

  @Override
  public Integer call() throws ReflectiveOperationException {
    CompletableFuture<Void> stop = Signals.stopRequested();
    Logger log = LoggerFactory.getLogger(ServeCommand.class);
    Runnable flushLog = Logging.forServer(telemetry.logFormat());
    if (System.getProperty("io.netty.leakDetection.level") == null) {
      ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED); // Tests look for leaks.
    }
    if (!database.isShared()) {
      Preloader.sqlite();
    }
    EnvironmentDefaults.unread(spec).forEach(log::warn);
    try (Node node = Node.start(settings(), Weir.builder())) {
      OutOfMemoryExit.install();
      log.info(
          "Weir {} is listening on {}{}. It counts in {}. Admin port: {}",
          Main.Version.number(),
          node.publicUrl(),
          gateway.describe(node.guard().policy().routes()),
          node.storeName(),
          node.adminUrl());
      stop.join();
      log.info("Stopping when the requests in flight have ended.");
      node.drain();
    } finally {
      flushLog.run();
    }
    log.info("Stopped.");
    return 0;
  }

  public NodeSettings settings() {
    Map<String, String> environment = Main.environment(spec);
    Policy policy = loadPolicy();
    boolean isGateway = gateway.hasUpstream() || policy.routes().isDeclared();
    PortSettings listening = ports.settings(isGateway);
    InetSocketAddress address = listening.publicAddress();
    return new NodeSettings(
        Main.Version.number(),
        new Secrets(environment, database.folder()),
        listening,
        store.settings(address.getPort(), database),
        database,
        policyFile,
        policy,
        gateway.settings(isGateway, address.getPort(), environment),
        links.settings(
            gateway.hasUpstream(), policy.routes(), address.getAddress().isLoopbackAddress()),
        telemetry.settings());
  }

  private Policy loadPolicy() {
    if (policyFile == null) {
      return gateway.hasUpstream() ? BuiltInPolicy.forGateway() : BuiltInPolicy.forLinks();
    }
    try {
      return Policy.load(policyFile);
    } catch (PolicyException e) {
      throw new BadInput(String.valueOf(e.getMessage()), e);
    }
  }
}
