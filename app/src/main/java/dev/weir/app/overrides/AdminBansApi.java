package dev.weir.app.overrides;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.admin.AdminApi;
import dev.weir.app.admin.AdminRequests;
import dev.weir.app.admin.Operator;
import dev.weir.app.admin.Role;
import dev.weir.app.json.JsonFields;
import dev.weir.app.server.Rejection;
import dev.weir.app.server.Stream;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.Rule;
import dev.weir.http.internal.RuleBans;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lists and lifts bans. The store of limits has the last word on whether each is in force. */
public final class AdminBansApi {
  private record Row(String rule, String key, String expiresAt) {}

  private record Page(List<Row> bans, @Nullable String nextCursor) {}

  private record Audited(String rule, String expiresAt) {}

  private final BanList list;
  private final Guard guard;

  public AdminBansApi(BanList list, Guard guard) {
    this.list = list;
    this.guard = guard;
  }

  public void addTo(AdminApi admin) {
    admin
        .route("GET /admin/bans", Role.VIEWER, this::list)
        .route(
            "POST /admin/bans/lift",
            Role.SUPPORT,
            (stream, operator) -> stream.body().readJson(body -> lift(stream, operator, body)))
        .describe(AdminBansApi.class, "bans.yaml")
        .assets(AdminBansApi.class, "bans.js");
  }

  /** One caller's bans come straight from the store, and so need no database. */
  private void list(Stream stream) {
    Policy policy = guard.policy();
    Search search = Search.read(stream, policy);
    String key = search.key();
    CompletableFuture<Page> page =
        key != null
            ? inForce(
                policy.rules().stream()
                    .map(Rule::name)
                    .filter(rule -> search.rule() == null || rule.equals(search.rule()))
                    .map(rule -> new RuleKey(rule, key))
                    .toList(),
                null)
            : list.search(search)
                .thenCompose(
                    found ->
                        inForce(
                            found.stream().limit(search.size()).map(BanList.Entry::which).toList(),
                            found.size() > search.size()
                                ? found.get(search.size() - 1).which().toCursor()
                                : null));
    stream.await(page, found -> stream.sendJson(200, found));
  }

  private CompletableFuture<Page> inForce(List<RuleKey> candidates, @Nullable String nextCursor) {
    List<CompletableFuture<Optional<Row>>> rows =
        candidates.stream()
            .map(
                which ->
                    endOf(which)
                        .thenApply(
                            end ->
                                end.map(at -> new Row(which.rule(), which.key(), at.toString()))))
            .toList();
    return CompletableFuture.allOf(rows.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            all ->
                new Page(rows.stream().flatMap(row -> row.join().stream()).toList(), nextCursor));
  }

  private void lift(Stream stream, Operator operator, JsonNode body) {
    JsonFields input = AdminRequests.body(body, "rule", "key");
    Policy policy = guard.policy();
    var which =
        new RuleKey(RequestFields.rule(input, policy).name(), RequestFields.key(input, policy));
    RuleBans bans = guard.bans(which.rule()).orElseThrow(AdminBansApi::notBanned);
    stream.await(
        endOf(which)
            .thenCompose(
                found -> {
                  Instant end = found.orElseThrow(AdminBansApi::notBanned);
                  return bans.lift(which.key())
                      .thenCompose(
                          done -> {
                            if (!done) {
                              throw AdminApi.storeDown();
                            }
                            list.lifted(which, end);
                            return operator
                                .actor()
                                .record(
                                    "ban.lift",
                                    which.key(),
                                    new Audited(which.rule(), end.toString()),
                                    null);
                          });
                }),
        done -> stream.send(204));
  }

  /** When the ban ends. Empty if there is none. */
  private CompletableFuture<Optional<Instant>> endOf(RuleKey which) {
    return guard
        .bans(which.rule())
        .map(
            bans ->
                bans.check(which.key())
                    .peekAsync()
                    .thenApply(
                        seen -> {
                          if (seen.storeFailed()) {
                            throw AdminApi.storeDown();
                          }
                          return bans.findIn(seen, which.key())
                              .map(ban -> ban.resetAt().truncatedTo(ChronoUnit.MILLIS));
                        }))
        .orElse(completedFuture(Optional.empty()));
  }

  private static Rejection notBanned() {
    return new Rejection(
        404,
        "not_found",
        "This caller is not banned under this rule. The ban may have ended, or been lifted.");
  }
}
