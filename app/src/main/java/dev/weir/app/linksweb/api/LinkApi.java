package dev.weir.app.linksweb.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.identity.ApiKey;
import dev.weir.app.json.JsonFields;
import dev.weir.app.links.Links;
import dev.weir.app.links.model.LinkCaller;
import dev.weir.app.links.model.LinkException;
import dev.weir.app.links.model.LinkOutcome;
import dev.weir.app.links.model.Workspace;
import dev.weir.app.links.write.IdempotentRequest;
import dev.weir.app.links.write.WriteResult;
import dev.weir.app.linksweb.site.PublicUrl;
import dev.weir.app.server.Rejection;
import dev.weir.app.server.Stream;
import dev.weir.http.Guard;
import dev.weir.http.Problem;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a call of the API on the link operations. REST and MCP both come through here. */
public final class LinkApi {
  private final Links links;
  private final Guard guard;
  private final PublicUrl publicUrl;
  private final ResponseBodies bodies;
  private final GuessLimiter guessLimiter;
  private final BooleanSupplier keyRequired;

  public LinkApi(
      Links links,
      Guard guard,
      PublicUrl publicUrl,
      GuessLimiter guessLimiter,
      BooleanSupplier keyRequired) {
    this.links = links;
    this.guard = guard;
    this.publicUrl = publicUrl;
    this.bodies = new ResponseBodies(publicUrl);
    this.guessLimiter = guessLimiter;
    this.keyRequired = keyRequired;
  }

  /** Reads a request's fields. The error for an unknown one suggests what was meant. */
  public static JsonFields fields(JsonNode body, List<String> known) {
    return JsonFields.ofOptionalBody(body, known, UnknownField::rejection);
  }

  public CompletableFuture<ApiResponse> run(Stream stream, ApiCall call) {
    if (keyRequired.getAsBoolean()
        && (call.operation() == Operation.CREATE_LINK || call.operation() == Operation.CREATE_LINKS)
        && !call.who().verified()) {
      throw new Rejection(
          Problem.of(
                  401,
                  "key_required",
                  "Making a link here needs an API key, sent as 'Authorization: Bearer weir_...'."
                      + " The operator makes one with 'weir keys create'.")
              .header("WWW-Authenticate", "Bearer"));
    }
    boolean couldBeGuess =
        call.workspace() == null && (call.secret() != null || call.ownerHint() != null);
    if (!couldBeGuess || !call.operation().pathParameter().equals("id")) {
      return dispatch(stream, call);
    }
    return call.operation().writes()
        ? guessLimiter
            .limit(call.who(), () -> checkOwnership(call))
            .thenCompose(proven -> dispatch(stream, call))
        : guessLimiter.limit(call.who(), () -> dispatch(stream, call));
  }

  /**
   * Checks ownership with a read before a write runs. The guess limiter may hide the result of an
   * attempt, which is safe only if the attempt changed nothing.
   */
  private CompletableFuture<?> checkOwnership(ApiCall call) {
    return call.operation() == Operation.CREATE_TOKEN
        ? links.token(caller(call), call.pathValue(), null)
        : links.get(caller(call), call.pathValue());
  }

  private LinkCaller caller(ApiCall call) {
    Workspace workspace = call.workspace() == null ? null : call.workspace().workspace();
    return new LinkCaller(
        workspace == null ? ApiKey.accountOf(call.who()) : workspace.account(),
        call.ownerHint(),
        call.secret(),
        call.who().address(),
        publicUrl.base(),
        workspace == null ? null : workspace.id());
  }

  private CompletableFuture<ApiResponse> dispatch(Stream stream, ApiCall call) {
    LinkCaller caller = caller(call);
    String pathValue = call.pathValue();
    JsonFields fields = call.fields();
    IdempotentRequest idempotency = RequestMapper.idempotency(call);
    return switch (call.operation()) {
      case CREATE_LINK -> create(call, idempotency);
      case CREATE_LINKS -> new LinkBatch(this, guard, stream, call).run();
      case UPDATE_LINK ->
          links
              .update(caller, pathValue, RequestMapper.edit(fields), idempotency)
              .thenApply(a -> reply(a, call));
      case DELETE_LINK ->
          links
              .delete(caller, pathValue, idempotency)
              .thenApply(
                  a -> new ApiResponse(204, ResponseBodies.deleted(a.value()), a.replayed()));
      case CREATE_TOKEN ->
          links
              .token(caller, pathValue, idempotency)
              .thenApply(a -> new ApiResponse(201, ResponseBodies.token(a.value()), a.replayed()));
      case LIST_LINKS ->
          links
              .list(caller, RequestMapper.query(fields))
              .thenApply(p -> ApiResponse.ok(bodies.page(p)));
      case GET_LINK -> links.get(caller, pathValue).thenApply(l -> ApiResponse.ok(bodies.link(l)));
      case GET_STATS ->
          links
              .stats(caller, pathValue, fields.text("from"), fields.text("to"), fields.text("tz"))
              .thenApply(stats -> ApiResponse.ok(ResponseBodies.stats(stats)));
      case TOTAL_STATS ->
          links
              .totalStats(
                  caller,
                  fields.text("tag"),
                  fields.text("from"),
                  fields.text("to"),
                  fields.text("tz"))
              .thenApply(
                  sum -> ApiResponse.ok(ResponseBodies.stats(sum).put("links", sum.links())));
      case CHECK_SLUG ->
          links
              .slug(caller, pathValue, fields.text("domain"))
              .thenApply(s -> ApiResponse.ok(ResponseBodies.slug(s)));
    };
  }

  CompletableFuture<ApiResponse> create(ApiCall call, @Nullable IdempotentRequest idempotency) {
    return links
        .create(caller(call), RequestMapper.newLink(call.fields()), idempotency)
        .thenApply(a -> reply(a, call));
  }

  private ApiResponse reply(WriteResult<LinkOutcome> answer, ApiCall call) {
    LinkOutcome outcome = answer.value();
    boolean made =
        switch (outcome.kind()) {
          case CREATED, SUFFIXED, RECLAIMED -> call.operation() == Operation.CREATE_LINK;
          case EXISTING, SLUG_TAKEN, UPDATED -> false;
        };
    return new ApiResponse(made ? 201 : 200, bodies.outcome(outcome, call), answer.replayed());
  }

  public static Problem problem(LinkException refusal) {
    String code = refusal.reason().code();
    String detail = String.valueOf(refusal.getMessage());
    return switch (refusal.reason()) {
      case INVALID_REQUEST -> JsonFields.invalid(refusal.field(), detail).problem();
      case IDEMPOTENCY_KEY_REUSED -> Problem.of(422, code, detail);
      case NOT_OWNER -> Problem.of(403, code, detail).with("ways", refusal.ways());
      case NOT_FOUND -> Problem.of(404, code, detail);
      case PASSWORDS_BUSY -> Problem.of(503, code, detail).retryAfter(Duration.ofSeconds(2));
      case GONE -> Problem.of(410, code, detail);
    };
  }
}
