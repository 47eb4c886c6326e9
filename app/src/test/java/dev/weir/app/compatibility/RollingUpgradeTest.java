package dev.weir.app.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Served;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.server.Call;
import dev.weir.app.server.Reply;
import dev.weir.testing.Eventually;
import dev.weir.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A running node of the last release, and one of this version that migrates its database. */
@Tag("all")
@Tag("release")
class RollingUpgradeTest {
  private static final String POLICY =
      """
      plans: [free, pro]
      rules: {api: {path: /api/**, limit: {default: 1000/30d, pro: 2000/30d}}}
      """;

  /** More than the five uses after which PostgreSQL's driver prepares a statement on the server. */
  private static final int ROUNDS = 8;

  @AutoClose private static final RedisServer redis = RedisServer.start();

  @TempDir private Path folder;
  @AutoClose private ReleasedNode old;

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void theOldNodeKeepsWorkingAndBothAgree(TestDatabase database) throws IOException {
    List<String> flags = new ArrayList<>(List.of("--redis", redis.uri().toString()));
    flags.addAll(List.of("--data", folder.resolve("data").toString()));
    if (database == TestDatabase.POSTGRES) {
      flags.addAll(List.of("--database", TestDatabase.newPostgresUri()));
    }
    old = new ReleasedNode(folder, POLICY, flags);
    old.awaitReady();
    String key = oldAdmin("POST", "/admin/keys", "{\"plan\": \"pro\"}").json().get("key").asText();
    workOnOld(key, "before");

    flags.add("--public-url=https://a.test,https://b.test");
    try (Served next = Served.with().policy(POLICY).start(flags.toArray())) {
      workOnOld(key, "after");

      assertThat(next.get("/before-0").send().header("Location")).endsWith("/before");
      assertThat(next.get("/after-0").send().header("Location")).endsWith("/after");
      Reply counted = next.get("/api/links").header("X-API-Key", key).send();
      assertThat(counted.header("X-RateLimit-Remaining")).isEqualTo("" + (2000 - 6 * ROUNDS - 1));

      Reply repeated =
          next.post("/api/links").header("X-API-Key", key).json(link("before", 0)).send();
      assertThat(repeated.json().path("outcome").asText()).isEqualTo("existing");

      String terms = "{\"tenant\": \"acme\", \"scopes\": [\"a\"], \"expires\": \"90d\"}";
      String made =
          admin(next, "POST", "/admin/keys").json(terms).send().json().get("key").asText();
      admin(next, "PUT", "/admin/tenants/acme").json("{\"plan\": \"pro\"}").send();
      Reply link = next.post("/api/links").header("X-API-Key", made).json(link("new", 0)).send();
      assertThat(link.status()).as("%s", link).isEqualTo(201);
      assertThat(onOld("GET", "/api/links", made).send().body()).contains("new-0");

      String elsewhere = link("elsewhere", 0).replace("}", ", \"domain\": \"b.test\"}");
      assertThat(next.post("/api/links").header("X-API-Key", made).json(elsewhere).send().status())
          .isEqualTo(201);
      assertThat(onOld("GET", "/elsewhere-0", key).send().status()).isEqualTo(404);
      assertThat(onOld("POST", "/api/links", key).json(link("elsewhere", 0)).send().status())
          .isEqualTo(201);

      oldAdmin("DELETE", "/admin/keys/" + made.split("_")[1], "{}");
      Eventually.until(
          "the new node refuses what the old one revoked",
          () -> next.get("/new-0").header("X-API-Key", made).send().status() == 401);
      admin(next, "DELETE", "/admin/keys/" + key.split("_")[1]).send();
      Eventually.until(
          "the old node refuses what the new one revoked",
          () -> onOld("GET", "/before-0", key).send().status() == 401);
    }
  }

  private void workOnOld(String key, String name) throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      String id = oldAdmin("POST", "/admin/keys", "{}").json().at("/api_key/id").asText();
      oldAdmin("PATCH", "/admin/keys/" + id, "{\"plan\": \"pro\"}");
      oldAdmin("DELETE", "/admin/keys/" + id, "{}");
      Reply link = onOld("POST", "/api/links", key).json(link(name, round)).send();
      assertThat(link.status()).as("%s", link).isEqualTo(201);
      assertThat(onOld("GET", "/" + name + "-" + round, key).send().status()).isEqualTo(302);
      String path = "/api/links/" + link.json().at("/link/id").asText();
      Reply edited = onOld("PATCH", path, key).json("{\"title\": \"Edited\"}").send();
      assertThat(edited.status()).as("%s", edited).isEqualTo(200);
      assertThat(onOld("POST", "/api/links", key).json(link(name, round)).send().status())
          .isEqualTo(200);
    }
  }

  private Call onOld(String method, String path, String key) {
    return new Call(method, old.url() + path).header("X-API-Key", key);
  }

  private Reply oldAdmin(String method, String path, String body) throws IOException {
    String token = Files.readString(folder.resolve("data/admin-token")).strip();
    Reply reply =
        old.admin(method, path).header("Authorization", "Bearer " + token).json(body).send();
    assertThat(reply.status()).as("%s", reply).isBetween(200, 201);
    return reply;
  }

  private static Call admin(Served node, String method, String path) {
    return node.admin(method, path).header("Authorization", "Bearer " + node.adminToken());
  }

  private static String link(String name, int number) {
    return "{\"slug\": \"%s-%d\", \"destination_url\": \"https://example.com/%d/%s\"}"
        .formatted(name, number, number, name);
  }
}
