package dev.weir.app.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Served;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.server.Call;
import dev.weir.app.server.Reply;
import dev.weir.testing.Eventually;
import dev.weir.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three nodes of the last release, on PostgreSQL and Redis, are replaced one at a time.
 *
 * <p>Clients make links throughout. Calls under the limit are handed out in equal shares, so that
 * every mix of versions spends part of it however slowly the nodes start, and the last share runs
 * into it.
 */
@Tag("all")
@Tag("release")
class UpgradeUnderLoadTest {
  private static final int NODES = 3;
  private static final int CLIENTS = 4;
  private static final int SHARE = 60;

  /** A share before the upgrade, one for each stop and each start, and part of a last one. */
  private static final int LIMIT = (1 + 2 * NODES) * SHARE + SHARE / 3;

  private static final String POLICY =
      "rules: {shared: {path: /api/slugs/*, per: all, limit: %d/30d}}".formatted(LIMIT);

  @AutoClose private final RedisServer redis = RedisServer.start();
  @TempDir private Path folder;
  private final List<ReleasedNode> old = new ArrayList<>();
  private final List<Served> upgraded = new ArrayList<>();
  private final ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);

  /** The URLs that a load balancer would send requests to. */
  private volatile List<String> inService = List.of();

  private volatile boolean finished;
  private final AtomicInteger linkNumbers = new AtomicInteger();
  private final Semaphore limitedCalls = new Semaphore(0);
  private final AtomicInteger admitted = new AtomicInteger();
  private final AtomicInteger refused = new AtomicInteger();

  /** Limited calls that were on their way to a node as it stopped, and may have been charged. */
  private final AtomicInteger cutOff = new AtomicInteger();

  /** By slug. */
  private final Map<String, String> acknowledgedDestinations = new ConcurrentHashMap<>();

  private final Queue<String> failures = new ConcurrentLinkedQueue<>();

  @AfterEach
  void stop() {
    finished = true;
    clients.shutdown();
    old.forEach(ReleasedNode::close);
    upgraded.forEach(Served::close);
  }

  @Test
  void aRollingUpgradeKeepsOneLimitAndLosesNoLink() throws IOException {
    String database = TestDatabase.newPostgresUri();
    for (int node = 0; node < NODES; node++) {
      old.add(new ReleasedNode(folder, POLICY, flags(node, database)));
    }
    for (ReleasedNode node : old) {
      node.awaitReady();
    }
    inService = old.stream().map(ReleasedNode::url).toList();
    List<CompletableFuture<Void>> load =
        Stream.generate(() -> CompletableFuture.runAsync(this::sendRequests, clients))
            .limit(CLIENTS)
            .toList();

    spendShareWhile(() -> {});
    for (int node = 0; node < NODES; node++) {
      ReleasedNode leaving = old.get(node);
      spendShareWhile(
          () -> {
            inService = inService.stream().filter(url -> !url.equals(leaving.url())).toList();
            leaving.stop();
          });
      Served next = Served.with().realClock().policy(POLICY).start(flags(node, database).toArray());
      upgraded.add(next);
      spendShareWhile(
          () -> inService = Stream.concat(inService.stream(), Stream.of(next.url())).toList());
    }
    assertThat(refused).as("calls refused below the limit").hasValue(0);
    spendShareWhile(() -> {});
    finished = true;
    load.forEach(CompletableFuture::join);

    assertThat(failures).isEmpty();
    assertThat(cutOff.get()).isLessThanOrEqualTo(NODES * CLIENTS);
    assertThat(admitted.get()).isBetween(LIMIT - cutOff.get(), LIMIT);
    assertThat(acknowledgedDestinations).hasSizeGreaterThan(LIMIT);
    acknowledgedDestinations.forEach(
        (slug, destination) ->
            assertThat(new Call("GET", anyNode() + "/" + slug).send().header("Location"))
                .isEqualTo(destination));
  }

  /** On a busy machine, the default timeout would let calls through uncounted. */
  private List<String> flags(int node, String database) {
    return List.of(
        "--data=" + folder.resolve("data-" + node),
        "--database=" + database,
        "--redis=" + redis.uri(),
        "--redis-timeout=10s");
  }

  private void spendShareWhile(Runnable step) {
    int target = endedCalls() + SHARE;
    limitedCalls.release(SHARE);
    step.run();
    Eventually.until("the share is spent", () -> endedCalls() == target || !failures.isEmpty());
    assertThat(failures).isEmpty();
  }

  private int endedCalls() {
    return admitted.get() + refused.get() + cutOff.get();
  }

  private void sendRequests() {
    while (!finished) {
      String node = anyNode();
      String slug = "link-" + linkNumbers.incrementAndGet();
      String destination = "https://example.com/" + slug;
      String body = "{\"slug\": \"%s\", \"destination_url\": \"%s\"}".formatted(slug, destination);
      if (send(node, new Call("POST", node + "/api/links").json(body), 201) == 201) {
        acknowledgedDestinations.put(slug, destination);
      }
      if (limitedCalls.tryAcquire()) {
        node = anyNode();
        int status = send(node, new Call("GET", node + "/api/slugs/" + slug), 200, 429);
        (status == 200 ? admitted : status == 429 ? refused : cutOff).incrementAndGet();
      }
    }
  }

  private String anyNode() {
    List<String> nodes = inService;
    return nodes.get(ThreadLocalRandom.current().nextInt(nodes.size()));
  }

  /** Returns the status, or 0 for no answer. Only a node that is stopping may fail a call. */
  private int send(String node, Call call, Integer... expected) {
    int status = 0;
    Object outcome;
    try {
      Reply reply = call.send();
      status = reply.status();
      outcome = reply;
    } catch (CompletionException noAnswer) {
      outcome = noAnswer.getCause();
    }
    if (!List.of(expected).contains(status) && inService.contains(node)) {
      failures.add(node + ": " + outcome);
    }
    return status;
  }
}
