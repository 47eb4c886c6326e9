package dev.weir.app.database;

import dev.weir.internal.BackgroundTasks;
import dev.weir.internal.DaemonThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** A bounded queue of jobs, and the threads that serve it. */
final class WorkerQueue {
  static final int CAPACITY = 4096;
  private static final int MAX_ATTEMPTS = 8;

  private final SqlPool pool;
  private final PresenceCheck presenceCheck;
  private final TransactionMode mode;
  private final DatabaseHealth health;
  private final BlockingQueue<Job<?>> queue = new ArrayBlockingQueue<>(CAPACITY);
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

  WorkerQueue(
      String name,
      int threadCount,
      SqlPool pool,
      PresenceCheck presenceCheck,
      TransactionMode mode,
      DatabaseHealth health) {
    this.pool = pool;
    this.presenceCheck = presenceCheck;
    this.mode = mode;
    this.health = health;
    for (int i = 0; i < threadCount; i++) {
      threads.add(DaemonThreads.named("weir-" + name + "-" + i).newThread(new Worker()));
    }
    threads.forEach(Thread::start);
  }

  void submit(Job<?> job) {
    if (!queue.offer(job)) {
      job.fail(DatabaseUnavailableException.busy());
    } else if (closed && queue.remove(job)) {
      job.fail(DatabaseUnavailableException.closed());
    }
  }

  /** Finishes the jobs that were accepted. */
  void close() {
    closed = true;
    threads.forEach(Thread::interrupt);
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    pool.closeIdle();
  }

  private final class Worker implements Runnable {
    @Override
    public void run() {
      List<Job<?>> batch = new ArrayList<>();
      while (!closed || !queue.isEmpty()) {
        try {
          Job<?> first = closed ? queue.poll() : queue.take();
          if (first != null) {
            batch.add(first);
            queue.drainTo(batch, mode.jobsPerCommit - 1);
            serve(batch);
          }
        } catch (InterruptedException closing) {
          // The loop's condition decides.
        } catch (Throwable failure) {
          recover(batch, failure);
        } finally {
          batch.clear();
        }
      }
    }

    /** Keeps the thread alive after a failure that no job caught, so that its queue is served. */
    private void recover(List<Job<?>> batch, Throwable failure) {
      BackgroundTasks.logFailure("A database worker", failure);
      Callbacks.runEach(batch, job -> job.fail(failure), "Failing a database job");
    }

    private void serve(List<Job<?>> batch) {
      dropOverdue(batch);
      try {
        if (!batch.isEmpty()) {
          commit(batch);
          if (mode != TransactionMode.NONE) {
            presenceCheck.run(); // After the commit, so that no lost write is acknowledged.
          }
          batch.forEach(Job::succeed);
        }
      } catch (RuntimeException | Error e) {
        if (e instanceof SqlFault fault) {
          health.failed(fault);
        }
        batch.forEach(job -> job.fail(e));
      }
    }

    private void dropOverdue(List<Job<?>> batch) {
      batch.stream()
          .filter(Job::waitedTooLong)
          .forEach(job -> job.fail(DatabaseUnavailableException.busy()));
      batch.removeIf(job -> job.future.isDone());
    }

    private void commit(List<Job<?>> batch) {
      for (int tries = 1; ; tries++) {
        Sql connection = pool.borrow();
        boolean reusable = false;
        try {
          try {
            if (tries == 1) {
              dropOverdue(batch); // The wait for a connection counts too.
            }
            if (batch.isEmpty()) {
              reusable = true;
              return;
            }
            mode.run(connection, batch);
          } catch (RuntimeException | Error e) {
            SqlFault.Kind kind =
                e instanceof SqlFault fault ? fault.kind() : SqlFault.Kind.BAD_STATEMENT;
            reusable = kind != SqlFault.Kind.DOWN && mode.rollBack(connection);
            if (shouldRetry(kind, tries, batch)) {
              continue;
            }
            throw e;
          }
          // Never tried again: the commit may have been made, and only its reply lost.
          mode.commit(connection);
          reusable = true;
          return;
        } finally {
          if (reusable) {
            pool.release(connection);
          } else {
            pool.discard(connection);
          }
        }
      }
    }

    private boolean shouldRetry(SqlFault.Kind kind, int tries, List<Job<?>> batch) {
      return switch (kind) {
        // An idle connection may have died with a server that has since come back.
        case DOWN -> tries == 1 && batch.stream().noneMatch(Job::waitedTooLong);
        case LOST_RACE -> tries < MAX_ATTEMPTS;
        default -> false;
      };
    }
  }
}
