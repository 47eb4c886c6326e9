package dev.weir.memory;

import dev.weir.store.Bounds;
import dev.weir.store.LimitSpec;
import dev.weir.store.Part.Receipt;
import java.math.BigInteger;

/**
 * A token bucket. It stores the tokens in use (the debt) instead of the tokens left, so changing
 * the burst keeps what was used.
 *
 * <p>The debt is {@code used - progress / period}. Each microsecond adds {@code amount} to the
 * progress, and each {@code period} of progress returns one unit. Nothing is rounded, so the rate
 * never drifts, however often the bucket is read. It refills at the rate of the limit that its
 * latest claim used.
 */
final class BucketMeter extends Meter {
  private long used;
  private long progress;
  private long at;

  /** The sum of all charges. It may wrap, since only differences are read. */
  private long taken;

  BucketMeter(LimitSpec spec) {
    super(spec);
  }

  @Override
  long advance(long now) {
    if (used > 0 && now > at) {
      long elapsed = now - at;
      long returned;
      if (fits(elapsed, spec.amount)) {
        long grown = elapsed * spec.amount + progress;
        returned = grown < spec.period ? 0 : grown / spec.period;
        progress = grown - returned * spec.period;
      } else {
        Quotient grown = divide(elapsed, spec.amount, progress, spec.period);
        returned = grown.whole;
        progress = grown.rest;
      }
      pay(returned);
    }
    at = now;
    return used;
  }

  @Override
  long used() {
    return used;
  }

  @Override
  long until(long target, long now) {
    // The first unit needs only the rest of its progress. The sum rounds the division up.
    long first = spec.period - progress + spec.amount - 1;
    return divide(used - target - 1, spec.period, first, spec.amount).whole;
  }

  @Override
  int charge(long cost, long now) {
    used += cost;
    taken += cost;
    at = now;
    return 0;
  }

  @Override
  long mark() {
    return taken;
  }

  /**
   * Refunds only the part of a charge that has not refilled yet. Had the charge been smaller, the
   * debt would now be lower by at most the lowest debt since then, because a full bucket stops
   * filling. That lowest debt is not stored, so two lower bounds are used: the debt without later
   * charges, and the charge minus all that has refilled since.
   */
  @Override
  void refund(long units, Receipt receipt, long mark, LimitSpec chargedUnder, long now) {
    long rate = Math.max(spec.amount, chargedUnder.amount);
    Quotient refilled = divide(Math.max(0, now - receipt.charged().now()), rate, 0, spec.period);
    // Each of these stands for whole - rest / period.
    long whole = used - (taken - mark);
    long rest = progress;
    long unrefilled = receipt.cost() - refilled.whole;
    if (unrefilled > whole || (unrefilled == whole && refilled.rest < rest)) {
      whole = unrefilled;
      rest = refilled.rest;
    }
    if (whole > units) {
      whole = units;
      rest = 0;
    }
    if (whole > 0) {
      progress -= rest;
      if (progress < 0) {
        progress += spec.period;
        whole--;
      }
      pay(whole);
    }
  }

  @Override
  void reset() {
    pay(used);
  }

  @Override
  void save(BatchWriter out) {
    out.number(used);
    out.number(progress);
    out.number(at);
    out.number(taken);
  }

  @Override
  void restore(BatchReader in, long now) {
    used = in.units();
    progress = in.number(0, spec.period - 1);
    at = Math.min(in.time(), now);
    taken = in.number();
  }

  @Override
  int bytes() {
    return 64;
  }

  private void pay(long units) {
    used -= units;
    if (used <= 0) {
      used = 0;
      progress = 0;
      serial++;
    }
  }

  private record Quotient(long whole, long rest) {}

  /** Divides {@code a * b + c}. The quotient stops at {@link Bounds#MAX_WAIT}. */
  private static Quotient divide(long a, long b, long c, long divisor) {
    if (fits(a, b)) {
      long dividend = a * b + c;
      return new Quotient(Math.min(dividend / divisor, Bounds.MAX_WAIT), dividend % divisor);
    }
    BigInteger[] result = big(a).multiply(big(b)).add(big(c)).divideAndRemainder(big(divisor));
    return new Quotient(result[0].min(big(Bounds.MAX_WAIT)).longValue(), result[1].longValue());
  }

  /** Whether the product is under 2^62. */
  private static boolean fits(long a, long b) {
    return Long.numberOfLeadingZeros(a) + Long.numberOfLeadingZeros(b) >= 66;
  }

  private static BigInteger big(long value) {
    return BigInteger.valueOf(value);
  }
}
