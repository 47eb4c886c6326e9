package dev.weir.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.Weir;
import dev.weir.app.node.Node;
import dev.weir.app.node.NodeSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Runs a node between the sample clients and the sample upstream. */
public final class Demo {
  private Demo() {}

  /**
   * Returns when {@code stop} has completed and everything is closed.
   *
   * @param configure makes the settings of {@code weir serve} from these variables and no others
   */
  public static void run(
      Function<Map<String, String>, NodeSettings> configure,
      int port,
      int adminPort,
      PrintWriter out,
      CompletableFuture<?> stop)
      throws IOException {
    Path folder = TemporaryFolder.create();
    try (var upstream = new SampleUpstream(0)) {
      Path policy = Files.writeString(folder.resolve("weir.yaml"), policyFor(upstream));
      NodeSettings settings =
          configure.apply(
              Map.of(
                  "WEIR_PORT", String.valueOf(port),
                  "WEIR_ADMIN_PORT", String.valueOf(adminPort),
                  "WEIR_POLICY", policy.toString(),
                  "WEIR_DATA", folder.resolve("data").toString(),
                  "WEIR_NODE_NAME", "demo",
                  "PROVIDER_KEY", SampleProvider.API_KEY));
      String token = settings.secrets().adminToken();
      try (Node node = Node.start(settings, Weir.builder());
          var clients = new SampleClients(node.publicUrl(), node.adminUrl(), token)) {
        String apiKey = clients.signUp("guest", "free");
        clients.start();
        out.printf(
            """
      The demo is running, with sample traffic.

        Console   %s
        Token     %s
        Policy    %s

      Sign in to the console with the token. The policy is reloaded when you edit it.
      To call the sample API yourself:

        curl -i %s/v1/forecast -H 'Authorization: Bearer %s'

      Press Ctrl-C to stop the demo and remove its data.
      """,
            node.adminUrl(), token, policy, node.publicUrl(), apiKey);
        stop.join();
      }
    }
  }

  private static String policyFor(SampleUpstream upstream) throws IOException {
    try (InputStream template = requireNonNull(Demo.class.getResourceAsStream("weir.yaml"))) {
      return new String(template.readAllBytes(), UTF_8)
          .replace("SAMPLE_UPSTREAM", upstream.url().toString());
    }
  }
}
