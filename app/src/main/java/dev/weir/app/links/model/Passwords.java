package dev.weir.app.links.model;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weir.internal.DaemonThreads;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Hashes and checks links' passwords, each on one thread with a bounded queue. So passwords cannot
 * take every core, and callers who set them cannot hold up visitors who enter them.
 *
 * <p>The salt is the same for all links of one owner. A repeated request then has the same hash,
 * which an index can find under any race, and a batch with one password costs one hash.
 */
public final class Passwords implements AutoCloseable {
  private static final int MAX_WAITING = 32;
  private static final int MAX_REMEMBERED = 10_000;

  private final byte[] saltKey;
  private final byte[] cacheKey = Hashes.random(32);
  private final ExecutorService setting = worker("weir-password-set");
  private final ExecutorService checking = worker("weir-password-check");

  /** Recent hashes, so that a link's many visitors do not each wait for the same one. */
  private final Cache<String, CompletableFuture<String>> recent =
      Caffeine.newBuilder()
          .maximumSize(MAX_REMEMBERED)
          .expireAfterWrite(Duration.ofMinutes(10))
          .executor(Runnable::run)
          .build();

  /** {@code saltKey} is the same on every node. */
  public Passwords(byte[] saltKey) {
    this.saltKey = saltKey;
  }

  /**
   * Validates and hashes a new password. For a link with no owner, the caller's address salts it.
   */
  public CompletableFuture<String> hash(String password, Owner owner, String address) {
    LinkValidation.password(password);
    return derive(password, owner.exists() ? owner.passwordSalt() : saltOf(address), setting);
  }

  /** Signed, or the address could be worked out from the salt. */
  private String saltOf(String address) {
    return Hashes.text(Arrays.copyOf(Hashes.signed(saltKey, "password salt", address), 16));
  }

  /** Hashes a new password with the salt of another hash, so that the two can be compared. */
  public CompletableFuture<String> hashLike(String password, String otherHash) {
    return derive(password, PasswordHash.saltOf(otherHash), setting);
  }

  public CompletableFuture<Boolean> matches(String guess, String hash) {
    return derive(guess, PasswordHash.saltOf(hash), checking)
        .thenApply(derived -> Hashes.same(derived, hash));
  }

  private CompletableFuture<String> derive(String password, String salt, ExecutorService worker) {
    // Each worker has its own entries, or the speed of a create would tell of a visitor's password.
    String job = worker == setting ? "set" : "check";
    try {
      return recent
          .get(
              Hashes.text(Hashes.signed(cacheKey, job, salt, password)),
              key -> CompletableFuture.supplyAsync(() -> PasswordHash.of(password, salt), worker))
          .copy();
    } catch (RejectedExecutionException full) {
      return CompletableFuture.failedFuture(
          new LinkException(
              LinkException.Reason.PASSWORDS_BUSY,
              "Too many passwords are waiting to be hashed. Try again shortly."));
    }
  }

  private static ExecutorService worker(String name) {
    return new ThreadPoolExecutor(
        0,
        1,
        1,
        TimeUnit.MINUTES,
        new ArrayBlockingQueue<>(MAX_WAITING),
        DaemonThreads.named(name));
  }

  /** Drops what is waiting, since no request is left to answer. */
  @Override
  public void close() {
    setting.shutdownNow();
    checking.shutdownNow();
  }
}
