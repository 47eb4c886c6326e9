package dev.weir;

import dev.weir.store.LimitSpec;
import java.util.List;

/** How a claim stands in the queue of one of its counter keys: under which limits, at what rank. */
record QueueEntry(QueueKey key, List<Limit> limits, Rank rank) {
  static QueueEntry of(Claim.Item item) {
    List<Limit> limits = item.planLimits().limits;
    if (item.cost() == 0) { // It takes nothing from a rate.
      limits = limits.stream().filter(limit -> limit.kind() == Limit.Kind.CONCURRENT).toList();
    }
    return new QueueEntry(QueueKey.of(item), limits, item.rank() == null ? Rank.NONE : item.rank());
  }

  /**
   * Whether it could only take room that a waiter under one of these limits is waiting for. A plan
   * without such a limit, or with a higher one, has room that is of no use to that waiter.
   */
  boolean competesFor(List<Limit> awaited) {
    for (Limit theirs : awaited) {
      for (Limit own : limits) {
        if (isWithin(own, theirs)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isWithin(Limit own, Limit theirs) {
    LimitSpec inner = own.spec();
    LimitSpec outer = theirs.spec();
    return inner != null
        && outer != null
        && inner.sharesStateWith(outer)
        && inner.capacity <= outer.capacity;
  }
}
