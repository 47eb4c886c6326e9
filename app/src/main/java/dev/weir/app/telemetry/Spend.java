package dev.weir.app.telemetry;

import dev.weir.http.internal.metering.CallBill;
import dev.weir.http.internal.metering.TokenUsage;

/**
 * What some calls to models came to. The admin API returns it as it is.
 *
 * @param estimatedCalls those that were charged an estimate, because the upstream did not say
 * @param unpricedCalls those whose model has no price, which add nothing to {@code microdollars}
 * @param inputTokens the whole input, cached parts included
 */
public record Spend(
    long calls,
    long estimatedCalls,
    long unpricedCalls,
    long inputTokens,
    long cachedInputTokens,
    long cacheWriteTokens,
    long outputTokens,
    long microdollars) {
  public static final Spend NONE = new Spend(0, 0, 0, 0, 0, 0, 0, 0);

  static Spend of(CallBill bill) {
    TokenUsage usage = bill.usage();
    return new Spend(
        1,
        usage.estimated() ? 1 : 0,
        bill.price() == null ? 1 : 0,
        usage.input(),
        usage.cachedInput(),
        usage.cacheWrite(),
        usage.output(),
        bill.money());
  }

  public Spend plus(Spend other) {
    return new Spend(
        calls + other.calls,
        estimatedCalls + other.estimatedCalls,
        unpricedCalls + other.unpricedCalls,
        sum(inputTokens, other.inputTokens),
        sum(cachedInputTokens, other.cachedInputTokens),
        sum(cacheWriteTokens, other.cacheWriteTokens),
        sum(outputTokens, other.outputTokens),
        sum(microdollars, other.microdollars));
  }

  /** An upstream can state any usage, so a sum stops growing before it could overflow. */
  private static long sum(long a, long b) {
    return Math.min(a + b, Long.MAX_VALUE / 2);
  }
}
