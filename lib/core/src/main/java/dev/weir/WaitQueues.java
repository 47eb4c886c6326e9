package dev.weir;

import dev.weir.store.Op.Verb;
import dev.weir.store.Part;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Acquires claims, and queues those that must wait for room. Any thread may call it. The {@link
 * WaitingRoom} holds the queues and the {@link QueueScheduler} serves them, both only in tasks on
 * {@link #serial}.
 *
 * <p>A waiter reserves nothing, so it can leave without being charged. It waits in the queue of the
 * one key that blocks it, so a user who is over their own limit does not block others on a shared
 * key.
 */
final class WaitQueues {
  private final Engine engine;
  private final SerialExecutor serial = new SerialExecutor();
  private final WaitingRoom room;
  private final QueueScheduler scheduler;
  private final AtomicLong arrivals = new AtomicLong();

  WaitQueues(Engine engine, int max, boolean shared) {
    var shares = new FairShares(engine.time);
    this.engine = engine;
    this.room = new WaitingRoom(shares);
    this.scheduler = new QueueScheduler(engine, serial, room, shares, max, shared);
  }

  int count() {
    return room.size();
  }

  CompletableFuture<Permit> acquire(Claim claim, long maxWait, Executor executor) {
    // A claim with a rank respects the queue even if it will not wait.
    if (maxWait == 0 && !claim.isRanked()) {
      return acquireNow(claim, executor);
    }
    var waiter = new Waiter(claim, executor);
    waiter.arrival = arrivals.incrementAndGet();
    waiter.deadline = engine.time.now() + maxWait;
    if (room.hasQueueFor(claim) && canEverPass(claim)) {
      serial.execute(() -> arrive(waiter));
    } else {
      askFirst(waiter, true);
    }
    return waiter.permit;
  }

  /** Retries the heads of this counter key's queue, because room may have appeared. */
  void wake(Part part) {
    if (room.hasQueue(part.limiter(), part.key())) {
      var key = new QueueKey(part.limiter(), part.key());
      serial.execute(() -> scheduler.wake(room.queue(key)));
    }
  }

  /** Retries the heads of each of this limiter's queues. */
  void wakeAll(String limiter) {
    serial.execute(
        () ->
            room.queues().stream()
                .filter(queue -> queue.key.limiter().equals(limiter))
                .forEach(scheduler::wake));
  }

  /** Retries the heads of every queue. */
  void wakeAll() {
    serial.execute(() -> room.queues().forEach(scheduler::wake));
  }

  /** Tells the queue's order the true cost of an item that was granted. */
  void settled(Claim.Item item, long cost) {
    if (item.isSharedFairly() && cost != item.cost()) {
      serial.execute(() -> scheduler.correct(item, cost));
    }
  }

  /** Refuses every waiter, and stops further claims from waiting. */
  void close() {
    serial.execute(scheduler::close);
  }

  /** Acquires without queueing. A waiter is needed only if the store's reply is asynchronous. */
  private CompletableFuture<Permit> acquireNow(Claim claim, Executor executor) {
    CompletableFuture<ClaimResult> asked = engine.ask(Verb.TAKE, claim, true);
    if (asked.isDone()) {
      ClaimResult answer = asked.join();
      engine.events.count(answer.decision());
      return CompletableFuture.completedFuture(new Permit(engine, answer));
    }
    var waiter = new Waiter(claim, executor);
    asked.thenAccept(answer -> waiter.finish(engine, answer, false));
    return waiter.permit;
  }

  /** Takes in a claim that has a queue on one of its keys. */
  private void arrive(Waiter waiter) {
    WaitQueue queue = room.queueToJoin(waiter);
    if (queue == null) {
      askFirst(waiter, false);
    } else {
      scheduler.enter(waiter, queue.key);
    }
  }

  /** Asks the store for a claim that has nobody to wait behind, and queues it if it is refused. */
  private void askFirst(Waiter waiter, boolean onCallersThread) {
    long asked = engine.time.now();
    CompletableFuture<ClaimResult> first = engine.ask(Verb.TAKE, waiter.claim, true);
    boolean inline = onCallersThread && first.isDone();
    first.thenAccept(
        answer -> {
          Decision decision = answer.decision();
          if (waiter.isWorthWaiting(decision, scheduler.decidedAt(asked))) {
            serial.execute(() -> scheduler.enter(waiter, Blocker.of(decision, null).key()));
            return;
          }
          if (decision.allowed() && waiter.claim.isRanked()) {
            serial.execute(() -> scheduler.charge(waiter.claim));
          }
          waiter.finish(engine, answer, inline);
        });
  }

  private static boolean canEverPass(Claim claim) {
    for (Claim.Item item : claim.items) {
      if (!item.planLimits().canEverAdmit(item.cost())) {
        return false;
      }
    }
    return true;
  }
}
