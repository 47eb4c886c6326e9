package dev.weir.app.linksweb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.app.linksweb.mcp.Toolbox;
import dev.weir.app.server.Assets;
import dev.weir.app.server.Exchange;
import dev.weir.http.Caller;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The API as MCP tools. A tool call becomes the REST call that it stands for. */
final class LinkTools implements Toolbox {
  private static final String RECLAIM = "reclaim_slug";
  private static final String SECRET = "manage_secret";

  private final LinkApi api;
  private final String instructions;
  private final Map<String, Tool> tools = new LinkedHashMap<>();

  LinkTools(LinkApi api, OpenApi description) {
    this.api = api;
    JsonNode file = Assets.yaml(LinkTools.class, "tools.yaml");
    instructions = file.path("instructions").asText();
    file.path("tools")
        .forEachEntry(
            (name, entry) ->
                tools.put(name, Tool.describe(name, entry, file.path("arguments"), description)));
  }

  @Override
  public String instructions() {
    return instructions;
  }

  @Override
  public List<ObjectNode> definitions() {
    return tools.values().stream().map(Tool::definition).toList();
  }

  @Override
  public @Nullable Invocation prepare(String name, ObjectNode arguments) {
    Tool tool = tools.get(name);
    if (tool == null) {
      return null;
    }
    Operation operation =
        name.equals(RECLAIM) && arguments.hasNonNull("id")
            ? Operation.UPDATE_LINK
            : tool.operation();
    // However the id is written, the guard must see one segment, or a rule could be slipped past.
    String subject = arguments.path(operation.subject()).asText().replaceAll("[/\\\\.;%]|^$", "-");
    return new Invocation(
        operation.method,
        operation.path(subject),
        (x, who) -> run(x, name, tool, operation, arguments, who));
  }

  private CompletableFuture<Result> run(
      Exchange x, String name, Tool tool, Operation operation, ObjectNode arguments, Caller who) {
    return CompletableFuture.completedFuture(arguments)
        .thenCompose(given -> api.run(call(name, tool, operation, given, who)))
        .handle(
            (reply, thrown) ->
                thrown == null ? result(reply, arguments) : Result.of(x.problemFor(thrown)));
  }

  private static ApiCall call(
      String name, Tool tool, Operation operation, ObjectNode arguments, Caller who) {
    ObjectNode body = arguments.deepCopy();
    JsonNode force = body.remove("force");
    if (force != null && force.asBoolean() && !name.equals(RECLAIM)) {
      throw Fields.invalid("force", "Only the tool " + RECLAIM + " takes a dormant slug.");
    }
    var given = new Fields(body.deepCopy(), tool.arguments());
    if (name.equals(RECLAIM)) {
      body.put("slug", given.required("slug")).put("force", true);
    }
    // What REST takes in the path or a header is no field there.
    for (String outside : List.of("id", "slug", "owner_hint", SECRET, "idempotency_key")) {
      if (!operation.fields().contains(outside)) {
        body.remove(outside);
      }
    }
    return new ApiCall(
        operation,
        who,
        operation.subject().isEmpty() ? "" : given.required(operation.subject()),
        new Fields(body, operation.fields()),
        given.text("owner_hint"),
        operation == Operation.CREATE_LINK ? null : given.text(SECRET),
        given.text("idempotency_key"));
  }

  private static Result result(ApiReply reply, ObjectNode asked) {
    reply.body().path("options").forEach(option -> addToolCall((ObjectNode) option, asked));
    return new Result(reply.status(), reply.body());
  }

  /** Makes an option as ready to send over MCP as it is over REST. */
  private static void addToolCall(ObjectNode option, ObjectNode asked) {
    ObjectNode arguments = ((ObjectNode) option.path("body")).deepCopy().without("force");
    boolean changes = option.path("method").asText().equals(Operation.UPDATE_LINK.method);
    if (changes) {
      String path = option.path("path").asText();
      arguments.put("id", path.substring(path.lastIndexOf('/') + 1));
      if (asked.hasNonNull(SECRET)) {
        arguments.set(SECRET, asked.get(SECRET));
      }
    }
    String plain = changes ? "update_link" : "create_link";
    option.put("tool", option.path("action").asText().equals("force") ? RECLAIM : plain);
    option.set("arguments", arguments);
  }
}
