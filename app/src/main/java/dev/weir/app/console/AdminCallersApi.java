package dev.weir.app.console;

import dev.weir.app.admin.AdminApi;
import dev.weir.app.admin.AdminRequests;
import dev.weir.app.admin.Operator;
import dev.weir.app.admin.Role;
import dev.weir.app.json.JsonFields;
import dev.weir.app.server.Stream;
import dev.weir.http.Guard;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Shows and resets a caller's usage. The caller is named in the request body and not in the URL,
 * because a counter key can contain a credential.
 */
final class AdminCallersApi {
  private final Guard guard;
  private final CallerResolver callers;

  AdminCallersApi(Guard guard, CallerResolver callers) {
    this.guard = guard;
    this.callers = callers;
  }

  void addTo(AdminApi admin) {
    admin
        .route("POST /admin/callers/lookup", Role.VIEWER, this::lookUp)
        .route("POST /admin/callers/reset", Role.SUPPORT, this::reset);
  }

  void lookUp(Stream stream) {
    stream
        .body()
        .readJson(
            body -> {
              var input = AdminRequests.body(body, "caller", "plan", "tenant");
              String typed = input.requiredNonBlank("caller").strip();
              List<String> plans = new ArrayList<>(guard.policy().plans());
              plans.add(CallerResolver.ANONYMOUS);
              String plan = AdminRequests.plan(input, plans);
              String tenant = input.nonBlankText("tenant");
              stream.await(
                  callers
                      .resolveTyped(typed)
                      .thenCompose(subject -> CallerReport.peek(guard, subject, plan, tenant)),
                  report -> stream.sendJson(200, report));
            });
  }

  void reset(Stream stream, Operator operator) {
    stream
        .body()
        .readJson(
            body -> {
              var input = AdminRequests.body(body, "key", "rule");
              String key = input.requiredNonBlank("key");
              String rule = input.requiredNonBlank("rule");
              if (guard.policy().rule(rule).isEmpty()) {
                throw JsonFields.invalid("rule", "The policy in force has no such rule.");
              }
              stream.await(
                  assumedPlan(key)
                      .thenCompose(
                          plan -> new CounterReset(guard, rule, key, plan).run(operator.actor())),
                  done -> {
                    if (!done) {
                      throw AdminApi.storeDown();
                    }
                    stream.send(204);
                  });
            });
  }

  /** The caller's plan, or else the default. It never fails, so a reset needs no database. */
  private CompletableFuture<String> assumedPlan(String key) {
    return callers
        .resolve(key)
        .thenApply(
            found -> found.plans().stream().findFirst().orElse(guard.policy().defaultPlan()));
  }
}
