package dev.weir.app.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.FakeClock;
import dev.weir.app.audit.Actor;
import dev.weir.app.audit.AuditTrail;
import dev.weir.app.cli.Run;
import dev.weir.app.cli.Served;
import dev.weir.app.database.Database;
import dev.weir.app.database.DatabaseLocation;
import dev.weir.app.links.LinkAdmin;
import dev.weir.app.links.Links;
import dev.weir.app.links.model.LinkSettings;
import dev.weir.app.server.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Fills a data folder through the product, and lists the requests that later releases must answer
 * alike.
 */
final class SampleFolder {
  private static final Duration AGE = Duration.ofDays(100);
  private static final Instant END = Instant.parse("2026-06-15T12:00:00Z");
  private static final String HINT = "a-hint-that-is-long-enough";
  private static final String BROWSER =
      "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

  private final Path folder;
  private final Served weir;
  private final List<RecordedRequest> reads = new ArrayList<>();
  private final List<RecordedRequest> writes = new ArrayList<>();
  private final Map<String, Link> links = new LinkedHashMap<>();

  private record Link(String id, Map<String, String> proof) {
    String path() {
      return "/api/links/" + id;
    }
  }

  private SampleFolder(Path folder, Served weir) {
    this.folder = folder;
    this.weir = weir;
  }

  static Served serve(FakeClock clock, Object... storage) {
    return Served.with()
        .clock(clock)
        .env("WEIR_PUBLIC_URL", "https://short.example")
        .env("WEIR_LINKS", "open")
        .start(storage);
  }

  /** When the folder was closed. */
  static FakeClock clock() {
    return new FakeClock(END);
  }

  /** Reads come before the requests that count a click or make a link. */
  static List<RecordedRequest> write(Path folder, Path scratch) throws IOException {
    leaveUnwrittenUsage(folder);
    try (Served weir = serve(new FakeClock(END.minus(AGE)), "--data", folder)) {
      var sample = new SampleFolder(folder, weir);
      sample.addLinksWithApiKeys(scratch);
      sample.addAnonymousLinks();
      weir.clock().advance(AGE);
      sample.addRecentActivity();
      sample.addWorkspace();
      sample.addCustomer();
      sample.reads.addAll(sample.writes);
      return sample.reads;
    }
  }

  private void addLinksWithApiKeys(Path scratch) throws IOException {
    String acme =
        command("keys", "create", "--plan", "pro", "--tenant", "acme", "--name", "Zoë's CI");
    String alone = command("keys", "create");
    String revoked = command("keys", "create", "--tenant", "acme");
    command("keys", "set-plan", alone, "pro");
    command("keys", "revoke", revoked);
    make("docs", bearer(acme), "'title': 'Manual', 'tags': ['a', 'ü'], 'forward_query': true");
    make("資料🚀", bearer(alone), "'expires_at': '2099-01-01T00:00:00Z'");
    Path table = scratch.resolve("links.csv");
    Files.writeString(
        table, "slug,url,clicks,created_at\nold,https://example.com/old,41,2020-02-03\n");
    command("links", "import", table, "--owner", acme);
    reads.add(RecordedRequest.get("/api/links", bearer(acme), 200));
    reads.add(RecordedRequest.get("/api/links?q=manual&tag=a", bearer(acme), 200));
    reads.add(RecordedRequest.get("/api/links", bearer(alone), 200));
    reads.add(RecordedRequest.get("/api/links", bearer(revoked), 401));
    writes.add(RecordedRequest.get("/old", Map.of(), 302));
    writes.add(RecordedRequest.get("/docs?a=1", Map.of(), 302));
    writes.add(RecordedRequest.get("/%E8%B3%87%E6%96%99%F0%9F%9A%80", Map.of(), 302));
  }

  private void addAnonymousLinks() {
    make("soft", Map.of(), "'owner_hint': '" + HINT + "', 'soft_ownership': true");
    make("expired", Map.of(), "'ttl_seconds': 60");
    make("exhausted", Map.of(), "'max_clicks': 1");
    make("limited", Map.of(), "'max_clicks': 3");
    make("chosen", Map.of(), "'manage_secret': 'a-secret-of-my-own-choosing'");
    List.of("moved", "deleted", "dormant", "lost", "pinned", "disabled")
        .forEach(slug -> make(slug, Map.of(), "'reuse': false"));
    change(
        "PATCH", "moved", "{'destination_url': 'https://example.org/new', 'slug': 'renamed'}", 200);
    change("DELETE", "deleted", "", 204);
    try (Database database = Database.open(DatabaseLocation.folder(folder));
        Links other = Links.start(database, LinkSettings.defaults().withClock(weir.clock()))) {
      LinkAdmin operator = other.operator(() -> URI.create("https://example.com"));
      Actor actor = AuditTrail.commandUser(database);
      Database.await(operator.change(links.get("pinned").id(), true, null, actor));
      Database.await(operator.change(links.get("disabled").id(), null, true, actor));
    }
    List.of("docs", "exhausted", "limited").forEach(slug -> visit(slug, BROWSER));
    reads.add(RecordedRequest.get("/api/links", Map.of("X-Owner-Hint", HINT), 200));
  }

  private void addRecentActivity() {
    List.of(BROWSER, "curl/8.5.0", "Googlebot/2.1").forEach(agent -> visit("docs", agent));
    visit("limited", BROWSER);
    create("https://example.org/taker", "lost", "'force': true", Map.of(), 201).ask(weir);
    JsonNode token = change("POST", "chosen", "", 201).path("token");
    reads.add(RecordedRequest.get(links.get("chosen").path(), secret(token), 200));
    for (Link link : links.values()) {
      reads.add(RecordedRequest.get(link.path(), link.proof(), 200));
      reads.add(RecordedRequest.get(link.path() + "/stats?from=2026-06-14", link.proof(), 200));
    }
    Link docs = links.get("docs");
    reads.add(
        RecordedRequest.get(
            docs.path() + "/stats?from=2026-03-07&to=2026-03-07", docs.proof(), 200));
    // First, since an owner's read ends a slug's dormancy.
    List.of("dormant", "lost", "pinned", "moved", "old")
        .forEach(slug -> reads.add(0, RecordedRequest.get("/api/slugs/" + slug, Map.of(), 200)));

    var once = Map.of("Idempotency-Key", "an-idempotency-key-long-enough");
    RecordedRequest repeated =
        create("https://example.com/once", "once", "'reuse': false", once, 201);
    repeated.ask(weir);
    writes.add(repeated);
    writes.add(
        create("https://example.com/soft", "soft", "'owner_hint': '" + HINT + "'", Map.of(), 200));
    List.of("renamed", "lost", links.get("lost").id(), "limited")
        .forEach(
            name ->
                writes.add(RecordedRequest.get("/" + name, Map.of("User-Agent", BROWSER), 302)));
    List.of("limited", "expired", "exhausted", "deleted", "disabled")
        .forEach(
            name ->
                writes.add(RecordedRequest.get("/" + name, Map.of("User-Agent", BROWSER), 410)));
  }

  private void addWorkspace() {
    var create =
        new RecordedRequest("POST", "/api/workspaces", Map.of(), json("{'name': 'shop'}"), 201);
    String api = URI.create(create.ask(weir).json().path("url").asText()).getPath() + "/api/links";
    for (String fields :
        List.of(
            "'slug': 'locked', 'password': 'open-sesame'",
            "'slug': 'later', 'starts_at': '2099-01-01T00:00:00Z'")) {
      String body =
          json("{'destination_url': 'https://example.com/w', 'reuse': false, " + fields + "}");
      new RecordedRequest("POST", api, Map.of(), body, 201).ask(weir);
    }
    reads.add(RecordedRequest.get(api, Map.of(), 200));
    writes.add(
        RecordedRequest.get(
            "/locked", Map.of("X-Link-Password", "open-sesame", "User-Agent", BROWSER), 302));
  }

  private void addCustomer() {
    command("tenants", "set-plan", "shop", "pro");
    String apiKey = command("keys", "create", "--tenant", "shop", "--scope", "pdf.write");
    Map<String, String> support = bearer(command("operators", "add", "desk", "--role", "support"));
    String override =
        "{'rule': 'reads', 'key': 'tenant:shop', 'limit': '9/min', 'for': '7d', 'reason': 'A launch'}";
    new RecordedRequest("POST", "/admin/overrides", support, json(override), 201).ask(weir);
    reads.add(RecordedRequest.get("/api/links", bearer(apiKey), 200));
    Stream.of(
            "session",
            "tenants/shop",
            "overrides",
            "audit?operator=desk",
            "usage?from=2026-03-01&to=2026-03-31")
        .forEach(path -> reads.add(RecordedRequest.get("/admin/" + path, support, 200)));
  }

  /** As a node does that stops while its database is down. The next start records it. */
  private static void leaveUnwrittenUsage(Path folder) throws IOException {
    String batches =
        """
        [{"writer": "w", "number": 1, "settlements": [], "additions": [{"requests": 2, "refused": 1, "units": 7,
          "id": {"day": 20518, "key": "tenant:shop", "rule": "ai", "model": "small", "unit": "TOKENS"}}]}]
        """;
    Files.writeString(Files.createDirectories(folder).resolve("unwritten-usage-w.json"), batches);
  }

  private void make(String slug, Map<String, String> headers, String fields) {
    JsonNode made =
        create("https://example.com/" + slug, slug, fields, headers, 201).ask(weir).json();
    links.put(slug, new Link(made.at("/link/id").asText(), secret(made.path("manage_secret"))));
  }

  private JsonNode change(String method, String slug, String body, int status) {
    Link link = links.get(slug);
    String path = link.path() + (method.equals("POST") ? "/tokens" : "");
    var reply = new RecordedRequest(method, path, link.proof(), json(body), status).ask(weir);
    return Json.read(reply.bytes());
  }

  private void visit(String slug, String agent) {
    var headers = Map.of("User-Agent", agent, "Referer", "https://news.example/item");
    RecordedRequest.get("/" + slug, headers, 302).ask(weir);
  }

  private String command(Object... words) {
    Run run = Run.weirWith(Map.of("WEIR_DATA", folder.toString()), new byte[0], words);
    assertThat(run.status()).as(run.err()).isZero();
    return run.out().strip();
  }

  private static RecordedRequest create(
      String destination, String slug, String fields, Map<String, String> headers, int status) {
    String body =
        "{'destination_url': '%s', 'slug': '%s', %s}".formatted(destination, slug, fields);
    return new RecordedRequest("POST", "/api/links", headers, json(body), status);
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  private static Map<String, String> bearer(String credential) {
    return Map.of("Authorization", "Bearer " + credential);
  }

  private static Map<String, String> secret(JsonNode secret) {
    return Map.of("X-Manage-Secret", secret.asText());
  }
}
