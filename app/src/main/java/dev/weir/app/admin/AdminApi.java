package dev.weir.app.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.app.server.Assets;
import dev.weir.app.server.Handler;
import dev.weir.app.server.Json;
import dev.weir.app.server.Rejection;
import dev.weir.app.server.Router;
import dev.weir.app.server.Stream;
import dev.weir.http.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The API under {@code /admin/}. A feature adds its routes with {@link #route}, their OpenAPI
 * entries with {@link #describe}, and its part of the console with {@link #view}, all before the
 * port opens.
 */
public final class AdminApi {
  /** A handler that needs to know who asks, as every one that makes a change does. */
  public interface OperatorHandler {
    void handle(Stream stream, Operator operator);
  }

  /** Passes on the operator whose token a request carries, or refuses the request. */
  public interface Authenticator {
    void authenticate(Stream stream, Consumer<Operator> then);
  }

  /** A tab of the console. {@code html} is its section of the page. */
  public record View(String name, String title, Role least, String html) {}

  private final Router router;
  private final Authenticator authenticator;
  private final Assets assets;
  private final Map<String, Role> roles = new LinkedHashMap<>();
  private final List<View> views = new ArrayList<>();
  private final List<Supplier<ObjectNode>> descriptions = new ArrayList<>();

  public AdminApi(Router router, Authenticator authenticator) {
    this.router = router;
    this.authenticator = authenticator;
    this.assets = new Assets(router);
  }

  /** Adds a route, such as {@code GET /admin/keys/{id}}, for {@code least} and higher roles. */
  public AdminApi route(String route, Role least, OperatorHandler handler) {
    String[] methodAndPath = route.split(" ", 2);
    roles.put(route, least);
    router.on(
        methodAndPath[0],
        methodAndPath[1],
        stream -> {
          stream.header("Cache-Control", "no-store").header("X-Content-Type-Options", "nosniff");
          authenticator.authenticate(
              stream,
              operator -> {
                operator.require(least, "This");
                handler.handle(stream, operator);
              });
        });
    return this;
  }

  /** Adds a route that changes nothing, and so need not know who asks. */
  public AdminApi route(String route, Role least, Handler handler) {
    return route(route, least, (stream, operator) -> handler.handle(stream));
  }

  /**
   * Merges the {@code paths} and {@code components} of a YAML resource beside {@code owner} into
   * the OpenAPI document.
   */
  public AdminApi describe(Class<?> owner, String resource) {
    descriptions.add(() -> Assets.yaml(owner, resource));
    return this;
  }

  /**
   * Adds a tab to the console, from two resources beside {@code owner}: {@code name.html}, a hidden
   * section with the id {@code name-view}, and {@code name.js}, which exports {@code show}.
   */
  public AdminApi view(Class<?> owner, String name, String title, Role least) {
    views.add(new View(name, title, least, Assets.text(owner, name + ".html")));
    return assets(owner, name + ".js");
  }

  /** Serves resources beside {@code owner} under {@code /assets/}. */
  public AdminApi assets(Class<?> owner, String... names) {
    assets.add(owner, names);
    return this;
  }

  public List<View> views() {
    return List.copyOf(views);
  }

  /**
   * Builds the OpenAPI document, in which each operation names its least role in {@code x-role}.
   */
  public ObjectNode description() {
    ObjectNode document = Json.MAPPER.createObjectNode();
    descriptions.forEach(part -> merge(document, part.get()));
    roles.forEach(
        (route, least) -> {
          String[] methodAndPath = route.split(" ", 2);
          String method = methodAndPath[0].toLowerCase(Locale.ROOT);
          if (document.path("paths").path(methodAndPath[1]).get(method)
              instanceof ObjectNode operation) {
            operation.put("x-role", least.toString());
          }
        });
    return document;
  }

  /** Refuses a request that needs an answer from the store of limits, and got none. */
  public static Rejection storeDown() {
    return new Rejection(
        Problem.of(
                503,
                "limiter_unavailable",
                "The store of limits gave no answer. Try again when it is back.")
            .retryAfter(Duration.ofSeconds(1)));
  }

  private static void merge(ObjectNode into, ObjectNode part) {
    for (var field : part.properties()) {
      if (into.get(field.getKey()) instanceof ObjectNode known
          && field.getValue() instanceof ObjectNode added) {
        merge(known, added);
      } else {
        into.set(field.getKey(), field.getValue());
      }
    }
  }
}
