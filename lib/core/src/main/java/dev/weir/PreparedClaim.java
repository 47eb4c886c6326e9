package dev.weir;

import dev.weir.store.Bounds;
import dev.weir.store.Op;
import dev.weir.store.Op.Verb;
import dev.weir.store.Part;
import dev.weir.store.Store;
import dev.weir.store.StoreReply;
import dev.weir.store.StoreReply.Reading;
import dev.weir.store.TimeSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A claim resolved against the current limits. It builds the store operation, and turns the store's
 * reply into a {@link ClaimResult}.
 */
final class PreparedClaim {
  private final List<Claim.Item> items;
  private final List<PlanLimits> itemLimits;
  private final boolean checksRoom;
  private final Op op;
  private final @Nullable StandingRefusals refusals;

  /** {@code refusals} is null if there is no shared store. */
  PreparedClaim(Verb verb, Claim claim, boolean holdSlots, @Nullable StandingRefusals refusals) {
    this.items = claim.items;
    this.itemLimits = new ArrayList<>(items.size());
    this.checksRoom = verb != Verb.FORCE;
    this.refusals = checksRoom ? refusals : null;
    List<Part> parts = new ArrayList<>(items.size());
    boolean reachable = true;
    boolean slots = false;
    for (Claim.Item item : items) {
      Limiter limiter = item.limiter();
      PlanLimits planLimits = item.planLimits();
      // Cap the cost just above the largest possible limit: it still can never fit, and it cannot
      // overflow.
      long cost = Math.min(item.cost(), Bounds.MAX_AMOUNT + 1);
      String key = Part.storedKey(item.key());
      var part =
          new Part(limiter.name(), key, planLimits.specs, cost, limiter.maxHoldMicros(), null);
      itemLimits.add(planLimits);
      parts.add(part);
      reachable &= planLimits.canEverAdmit(cost);
      slots |= holdSlots && part.hasSlots();
    }
    long slot = slots && reachable ? ThreadLocalRandom.current().nextLong(1, 1L << 53) : 0;
    this.op = new Op(checksRoom && !reachable ? Verb.PEEK : verb, parts, slot);
  }

  Op op() {
    return op;
  }

  ClaimResult fromReply(StoreReply reply) {
    List<Usage> usages = new ArrayList<>(items.size());
    List<ClaimResult.KeyCharge> charges = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      StoreReply.Key key =
          reply.granted()
              ? reply.keys().get(i)
              : Reservations.shortenWait(items, i, itemLimits.get(i).limits, reply);
      addKnown(i, key, false, usages, charges);
      // A cost that can never fit has no retry time, and says nothing about other costs.
      if (refusals != null && itemLimits.get(i).canEverAdmit(op.parts().get(i).amount())) {
        refusals.update(op.parts().get(i), itemLimits.get(i).limits, key);
      }
    }
    return answer(usages, charges, false);
  }

  /**
   * The result when the store failed: a refusal that still stands, or else each limiter's {@link
   * OnStoreFailure}.
   *
   * @param fallback counts, synchronously, for the limiters that chose {@link
   *     OnStoreFailure#LOCAL}; null if the memory store itself failed
   */
  ClaimResult fromStoreFailure(
      @Nullable Store fallback, TimeSource time, UnaryOperator<OnStoreFailure> onFailure) {
    Map<Integer, StoreReply.Key> standing = standingRefusals();
    List<OnStoreFailure> choices = new ArrayList<>(items.size());
    List<Part> localParts = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      Part part = op.parts().get(i);
      OnStoreFailure choice = onFailure.apply(items.get(i).limiter().onStoreFailure());
      if (choice == OnStoreFailure.DENY && (part.specs().isEmpty() || !checksRoom)) {
        choice = OnStoreFailure.ALLOW;
      }
      choices.add(choice);
      if (choice == OnStoreFailure.LOCAL) {
        localParts.add(part);
      }
    }
    boolean denied = !standing.isEmpty() || choices.contains(OnStoreFailure.DENY);
    StoreReply local = null;
    if (!denied && fallback != null && !localParts.isEmpty()) {
      CompletableFuture<StoreReply> reply =
          fallback.apply(new Op(op.verb(), localParts, op.slot()));
      local = reply.isCompletedExceptionally() ? null : reply.join();
    }
    List<Usage> usages = new ArrayList<>();
    List<ClaimResult.KeyCharge> charges = new ArrayList<>();
    int nextLocal = 0;
    for (int i = 0; i < items.size(); i++) {
      StoreReply.Key refusal = standing.get(i);
      if (refusal != null) {
        addKnown(i, refusal, false, usages, charges);
        continue;
      }
      OnStoreFailure choice = choices.get(i);
      if (choice == OnStoreFailure.LOCAL && local != null) {
        addKnown(i, local.keys().get(nextLocal++), true, usages, charges);
        continue;
      }
      boolean denies =
          choice == OnStoreFailure.DENY
              || (choice == OnStoreFailure.LOCAL && checksRoom && !denied);
      for (Limit limit : itemLimits.get(i).limits) {
        usages.add(
            Usage.unknown(items.get(i), limit, time.now() - time.skew(), denies, checksRoom));
      }
      charges.add(
          new ClaimResult.KeyCharge(op.parts().get(i), itemLimits.get(i).limits, null, false));
    }
    return answer(usages, charges, true);
  }

  /**
   * What the shared store charged for a TAKE that failed.
   *
   * @param reply its late reply, or null if that was lost
   */
  List<ClaimResult.KeyCharge> lateCharges(@Nullable StoreReply reply) {
    List<ClaimResult.KeyCharge> charges = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      Part part = op.parts().get(i);
      charges.add(
          new ClaimResult.KeyCharge(
              reply == null || reply.granted() ? part : part.withAmount(0),
              itemLimits.get(i).limits,
              reply != null && reply.granted() ? reply.keys().get(i) : null,
              false));
    }
    return charges;
  }

  /** By the index of the item that each refuses. */
  private Map<Integer, StoreReply.Key> standingRefusals() {
    Map<Integer, StoreReply.Key> standing = new HashMap<>();
    for (int i = 0; refusals != null && i < items.size(); i++) {
      StoreReply.Key refusal = refusals.find(op.parts().get(i), itemLimits.get(i).limits);
      if (refusal != null) {
        standing.put(i, refusal);
      }
    }
    return standing;
  }

  private void addKnown(
      int index,
      StoreReply.Key key,
      boolean local,
      List<Usage> usages,
      List<ClaimResult.KeyCharge> charges) {
    List<Limit> limits = itemLimits.get(index).limits;
    for (int i = 0; i < limits.size(); i++) {
      Reading reading = key.readings().isEmpty() ? Reading.UNUSED : key.readings().get(i);
      usages.add(Usage.read(items.get(index), limits.get(i), key, reading, checksRoom));
    }
    charges.add(new ClaimResult.KeyCharge(op.parts().get(index), limits, key, local));
  }

  private ClaimResult answer(
      List<Usage> usages, List<ClaimResult.KeyCharge> charges, boolean storeFailed) {
    var decision = new Decision(usages, storeFailed);
    return decision.allowed() && op.verb() == Verb.TAKE
        ? new ClaimResult(decision, charges, op.slot())
        : new ClaimResult(decision, List.of(), 0);
  }
}
