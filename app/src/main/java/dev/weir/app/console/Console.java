package dev.weir.app.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.app.BadInput;
import dev.weir.app.admin.AdminApi;
import dev.weir.app.admin.AdminRequests;
import dev.weir.app.admin.Role;
import dev.weir.app.identity.ApiKeys;
import dev.weir.app.identity.Tenants;
import dev.weir.app.json.JsonFields;
import dev.weir.app.links.LinkAdmin;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.nodes.NodeDetails;
import dev.weir.app.nodes.NodeRegistry;
import dev.weir.app.server.Assets;
import dev.weir.app.server.Json;
import dev.weir.app.server.Router;
import dev.weir.app.server.Stream;
import dev.weir.app.telemetry.SpendRecorder;
import dev.weir.http.Guard;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The console's page, and the API under {@code /admin/} that it runs on.
 *
 * <p>The page is the same for everyone and holds no data, since a browser cannot send a bearer
 * token when it opens one. Its script sends the token with each call. No cookie is ever set, so a
 * browser has nothing to send on behalf of another origin.
 */
public final class Console {
  private static final String[] FILES = {
    "console.css",
    "console.js",
    "ui.js",
    "session.js",
    "overview.js",
    "chart.js",
    "routes.js",
    "nodes.js",
    "allowances.js",
    "spend.js",
    "advice.js",
    "caller.js",
    "keys.js",
    "links.js",
    "policy.js"
  };

  private final Guard guard;
  private final HealthReporter health;
  private final NodeRegistry nodes;
  private final Figures figures;
  private final Executor background;
  private final AdminCallersApi callers;
  private final AdminKeysApi keys;
  private final AdminLinksApi links;
  private @Nullable JsonNode description;

  /** Registers observers on the guard. {@code links} is null if the node serves no links. */
  public Console(
      Guard guard,
      HealthReporter health,
      NodeRegistry nodes,
      SpendRecorder spend,
      ApiKeys keys,
      Tenants tenants,
      @Nullable LinkAdmin links,
      Executor background) {
    this.guard = guard;
    this.health = health;
    this.nodes = nodes;
    this.figures = new Figures(guard, nodes, health.hasSharedStore(), spend, background);
    this.background = background;
    this.callers = new AdminCallersApi(guard, new CallerResolver(guard, keys, tenants, figures));
    this.keys = new AdminKeysApi(keys, guard);
    this.links = new AdminLinksApi(links, keys);
  }

  /** Starts to report to the other nodes. Call it once the ports are open. */
  public void announce() {
    nodes.start(this::details, figures);
  }

  /** Call this a few times a second, off the event loops. */
  public void tick() {
    figures.tick();
    health.tick();
  }

  public void addTo(Router router, AdminApi admin, String version) {
    router
        .get("/", stream -> Assets.page(stream, 200, page(admin.views())))
        .translate(LinkException.class, AdminLinksApi::problem)
        .translate(
            BadInput.class,
            bad -> JsonFields.invalid(null, String.valueOf(bad.getMessage())).problem());
    admin
        .assets(Console.class, FILES)
        .describe(Console.class, "openapi.yaml")
        .route(
            "GET /admin/status",
            Role.VIEWER,
            stream -> report(stream, () -> health.status(links.isOn())))
        .route("GET /admin/traffic", Role.VIEWER, this::traffic)
        .route("GET /admin/spend", Role.VIEWER, this::spend)
        .route(
            "GET /admin/advice",
            Role.VIEWER,
            stream -> send(stream, figures.advice(allNodes(stream))))
        .route(
            "GET /admin/nodes",
            Role.VIEWER,
            stream ->
                send(
                    stream,
                    CompletableFuture.supplyAsync(this::details, background)
                        .thenCompose(nodes::list)))
        .route(
            "GET /admin/policy",
            Role.VIEWER,
            stream -> report(stream, () -> PolicyReport.of(guard)))
        .route(
            "GET /admin/openapi.json",
            Role.VIEWER,
            stream -> report(stream, () -> description(admin, version)));
    callers.addTo(admin);
    keys.addTo(admin);
    links.addTo(admin);
  }

  /** The page, with the tabs and sections that features have added. */
  private static String page(List<AdminApi.View> views) {
    var tabs = new StringBuilder();
    var sections = new StringBuilder();
    for (AdminApi.View view : views) {
      tabs.append(
          "<a href=\"#%s\" data-needs=\"%s\">%s</a>"
              .formatted(view.name(), view.least(), view.title()));
      sections.append(view.html());
    }
    return Assets.text(Console.class, "index.html")
        .replace("<!-- added tabs -->", tabs)
        .replace("<!-- added views -->", sections);
  }

  private void traffic(Stream stream) {
    JsonFields query = AdminRequests.query(stream, "minutes", "nodes");
    int max = TrafficRecorder.MAX_MINUTES;
    send(stream, figures.traffic(AdminRequests.size(query, "minutes", max, max), allNodes(stream)));
  }

  private void spend(Stream stream) {
    AdminRequests.query(
        stream, "nodes"); // A misspelt name would give one node's spend as the total.
    send(stream, figures.spend(allNodes(stream)));
  }

  private static boolean allNodes(Stream stream) {
    String nodes = "self";
    for (var parameter : stream.request().query()) {
      nodes = parameter.getKey().equals("nodes") ? parameter.getValue() : nodes;
    }
    if (!nodes.equals("all") && !nodes.equals("self")) {
      throw JsonFields.invalid("nodes", "nodes must be all or self.");
    }
    return nodes.equals("all");
  }

  private NodeDetails details() {
    return health.details(nodes.fingerprint(guard.policy().definition()));
  }

  /** Builds a report off the event loop, since sorting and merging take time. */
  private void report(Stream stream, Supplier<Object> report) {
    send(stream, CompletableFuture.supplyAsync(report, background));
  }

  private void send(Stream stream, CompletableFuture<?> report) {
    stream.await(
        report.thenApplyAsync(Json::write, background), body -> stream.send(200, Json.TYPE, body));
  }

  /** The OpenAPI document, loaded on first use because most nodes are never asked for it. */
  private synchronized JsonNode description(AdminApi admin, String version) {
    if (description == null) {
      ObjectNode document = admin.description();
      document.withObject("/info").put("version", version);
      document.withObject("/components/schemas").setAll(Assets.yaml(Console.class, "schemas.yaml"));
      description = document;
    }
    return description;
  }
}
