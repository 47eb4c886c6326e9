package dev.weir.app.operators;

import dev.weir.app.Sha256;
import dev.weir.app.database.Database;
import dev.weir.app.database.Sql;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds an operator by its token, from memory, so that operators can sign in while the database is
 * down.
 *
 * <p>An operator that changes is dropped at once and then read again, so a read that fails leaves
 * it shut out and never with its old rights. An unknown token may be new, so it waits for a read.
 * Reads run one at a time, and are shared by all who wait.
 */
final class OperatorCache implements Database.Watcher {
  private final Database database;

  /** By the token's hash. It is replaced, never changed. */
  private volatile Map<String, OperatorAccount> accounts = Map.of();

  /** Counts announced changes, so that a read which began before one is not kept. */
  private long changes;

  private boolean stale;
  private CompletableFuture<?> lastRead = CompletableFuture.completedFuture(null);
  private @Nullable CompletableFuture<Map<String, OperatorAccount>> queuedRead;

  private OperatorCache(Database database) {
    this.database = database;
  }

  static OperatorCache open(Database database) {
    var cache = new OperatorCache(database);
    database.watch(Operators.TOPIC, cache);
    Database.await(cache.reload());
    return cache;
  }

  CompletableFuture<Optional<OperatorAccount>> find(String token) {
    String hash = HexFormat.of().formatHex(Sha256.of(token));
    OperatorAccount known = accounts.get(hash);
    return known != null
        ? CompletableFuture.completedFuture(Optional.of(known))
        : reload()
            .exceptionallyCompose(this::knownIfCurrent)
            .thenApply(all -> Optional.ofNullable(all.get(hash)));
  }

  /** After a failed read, memory answers unless it is known to lack a change. */
  private synchronized CompletableFuture<Map<String, OperatorAccount>> knownIfCurrent(
      Throwable failure) {
    return stale
        ? CompletableFuture.failedFuture(failure)
        : CompletableFuture.completedFuture(accounts);
  }

  @Override
  public void changed(String name) {
    drop(account -> account.name().equals(name));
  }

  @Override
  public void lostTrack() {
    drop(account -> true);
  }

  /** Reads again if the read after a change failed. */
  synchronized void reloadIfStale() {
    if (stale) {
      reload();
    }
  }

  private synchronized void drop(Predicate<OperatorAccount> outdated) {
    Map<String, OperatorAccount> rest = new HashMap<>(accounts);
    rest.values().removeIf(outdated);
    accounts = rest;
    changes++;
    stale = true;
    reload();
  }

  /** Completes with a read that began after this call. */
  private synchronized CompletableFuture<Map<String, OperatorAccount>> reload() {
    if (queuedRead != null) {
      return queuedRead;
    }
    var read = new CompletableFuture<Map<String, OperatorAccount>>();
    CompletableFuture<?> previous = lastRead;
    queuedRead = read;
    lastRead = read;
    previous.whenComplete((done, failure) -> begin(read));
    return read;
  }

  private synchronized void begin(CompletableFuture<Map<String, OperatorAccount>> read) {
    queuedRead = null;
    long changesBefore = changes;
    database
        .read(OperatorCache::load)
        .whenComplete(
            (all, failure) -> {
              if (failure == null) {
                keep(all, changesBefore);
                read.complete(all);
              } else {
                read.completeExceptionally(failure);
              }
            });
  }

  private synchronized void keep(Map<String, OperatorAccount> all, long changesBefore) {
    if (changes == changesBefore) {
      accounts = all;
      stale = false;
    }
  }

  private static Map<String, OperatorAccount> load(Sql sql) {
    return sql
        .list(
            "SELECT name, role, created_at, token_hash FROM operators",
            row ->
                Map.entry(
                    HexFormat.of().formatHex(row.bytes("token_hash")), OperatorAccount.read(row)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
