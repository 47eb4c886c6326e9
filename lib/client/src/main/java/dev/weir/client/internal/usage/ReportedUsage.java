package dev.weir.client.internal.usage;

/**
 * The tokens that one call used.
 *
 * @param input the whole input, including {@code cachedInput} and {@code cacheWrite}
 * @param cachedInput the part of the input that was read from the provider's cache
 * @param cacheWrite the part of the input that was written to the provider's cache
 * @param output the whole output, including reasoning
 * @param estimated whether any of it is an estimate, because the response ended early
 */
public record ReportedUsage(
    long input, long cachedInput, long cacheWrite, long output, boolean estimated) {
  /** The usage of a call that failed before any work. */
  public static final ReportedUsage NONE = new ReportedUsage(0, 0, 0, 0, false);

  private static final int BYTES_PER_TOKEN = 4;

  /** The usual rule of thumb, which needs no tokenizer. */
  static long estimateTokens(long textBytes) {
    return (textBytes + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN;
  }
}
