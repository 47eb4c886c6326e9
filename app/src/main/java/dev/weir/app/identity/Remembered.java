package dev.weir.app.identity;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;

/** What is known of credentials, by fingerprint. Past the cap, the least used are forgotten. */
final class Remembered {
  private static final int MOST = 100_000;

  private Remembered() {}

  static <V> Cache<String, V> newCache() {
    // The caller evicts: in the common pool, that would queue behind the flood's own signatures.
    return Caffeine.newBuilder().maximumSize(MOST).executor(Runnable::run).build();
  }
}
