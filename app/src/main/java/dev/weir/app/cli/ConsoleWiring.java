package dev.weir.app.cli;

import dev.weir.app.console.Alerts;
import dev.weir.app.console.admin.Console;
import dev.weir.app.console.admin.Health;
import dev.weir.app.gateway.Answers;
import dev.weir.app.identity.ApiKeys;
import dev.weir.app.links.Operator;
import org.jspecify.annotations.Nullable;

/** Puts the console on the admin port. */
final class ConsoleWiring {
  private ConsoleWiring() {}

  /** A node has an {@code upstream} or {@code links}, or neither. */
  static void install(
      Node node,
      Health.Setup setup,
      Alerts alerts,
      @Nullable Answers upstream,
      @Nullable Operator links) {
    Health.Upstream counts =
        upstream == null
            ? null
            : new Health.Upstream(
                upstream.api(), upstream::calls, upstream::refusals, upstream::failures);
    new Console(
            node.vertx(),
            node.guard(),
            new Health(setup, node.weir(), node.database(), alerts, counts),
            new ApiKeys(node.database(), node.clock()),
            links)
        .addTo(node.adminRoutes(), node.adminAccess(), setup.version());
  }
}
