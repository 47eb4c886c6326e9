package dev.weir.redis;

import static dev.weir.StoreContract.passes;
import static dev.weir.redis.TestNodes.outages;
import static dev.weir.redis.TestNodes.withLongTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import dev.weir.testing.Programs;
import dev.weir.testing.RedisCluster;
import dev.weir.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Redis users with the rights that the manual lists, and with fewer. */
class RedisUserRightsTest {
  @Test
  void theDocumentedRightsSufficeForANumberedDatabase() throws IOException {
    try (var redis = RedisServer.start()) {
      addUser(redis, "");
      assertLimitsHold(asUser(redis.uri()) + "/3");
    }
  }

  @Test
  void theDocumentedRightsSufficeOnAClusterAndFewerAreAnOutageThatNamesThem() throws IOException {
    try (var cluster = RedisCluster.start()) {
      for (RedisServer node : cluster.nodes()) {
        addUser(node, "");
      }
      assertLimitsHold(asUser(cluster.uri()));

      cluster.nodes().forEach(node -> node.cli("acl", "setuser", "weir", "-info"));
      assertOutageNames(asUser(cluster.uri()), "+info");

      cluster.nodes().forEach(node -> node.cli("acl", "setuser", "weir", "+info", "-cluster"));
      assertOutageNames(asUser(cluster.uri()), "cluster|nodes");
    }
  }

  @Test
  void aClusterThatLooksLikeOneServerGetsOneSlotInEachCall() throws IOException {
    try (var redis =
        RedisServer.start("--cluster-enabled", "yes", "--cluster-port", "" + Ports.free())) {
      redis.cli("cluster", "addslotsrange", "0", "16383");
      Eventually.until(
          "the cluster has formed", () -> redis.cli("cluster", "info").contains("state:ok"));
      addUser(redis, " -info -cluster -select");
      assertLimitsHold(asUser(redis.uri()));
    }
  }

  private static void assertLimitsHold(String uri) {
    try (Weir weir = withLongTimeout(uri).connect()) {
      Limiter limiter = weir.limiter("l", "2/day");
      assertThat(passes(limiter.claim("a").and(limiter.claim("b")), 5)).isEqualTo(2);
      assertThat(weir.stats().storeUp()).isTrue();
    }
  }

  private static void assertOutageNames(String uri, String right) {
    try (Weir weir = withLongTimeout(uri).connect()) {
      List<String> events = outages(weir);
      // "a" is in the third node's slots, and the URI names the first.
      assertThat(weir.limiter("l", "2/day").claim("a").decide().storeFailed()).isTrue();
      Eventually.until("the outage is reported", () -> !events.isEmpty());
      assertThat(events.get(0)).contains(right);
    }
  }

  private static void addUser(RedisServer redis, String changes) throws IOException {
    String documented =
        Files.readAllLines(Programs.projectRoot().resolve("docs/guides/many-nodes.md")).stream()
            .filter(line -> line.startsWith("ACL SETUSER"))
            .findFirst()
            .orElseThrow();
    assertThat(redis.cli((documented + changes).split(" "))).isEqualTo("OK");
  }

  private static String asUser(String uri) {
    return uri.replace("//", "//weir:password@");
  }
}
