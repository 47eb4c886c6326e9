package dev.weir.app.persistence;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.weir.memory.ChangeJournal;
import dev.weir.memory.ChangeJournal.Batch;
import dev.weir.memory.UsageRestorer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link UsageFile} in step with the memory store. {@link #flush} appends what has changed,
 * and {@link #maintain} compacts the file when over half of its records are out of date.
 *
 * <p>Compaction writes a snapshot to a draft, which then takes the file's name. Meanwhile changes
 * go to both. So the file is complete at every moment, and a crash only leaves a draft to delete.
 *
 * <p>One thread may flush while another maintains. Nothing waits for the disk to sync while it
 * holds the lock, so a slow sync does not hold up a flush.
 */
final class UsageLog implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(UsageLog.class);

  // A small file is read quickly, so it may grow to several times its keys before it is compacted.
  private static final int SPARE_RECORDS_PER_KEY = 5;
  private static final int MIN_SPARE_RECORDS = 10_000;
  private static final int MAX_SPARE_RECORDS = 500_000;

  private interface Step<T> {
    T run() throws IOException;
  }

  private final ChangeJournal journal;
  private final Path path;
  private final Path draftPath;
  private final UsageFile.Disk disk;

  /** Guards the journal and both files. It is fair, so that a flush gets in between two steps. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private volatile UsageFile file;
  private @Nullable UsageFile draft;
  private @Nullable IOException draftFailure;
  private volatile boolean unsynced;

  /** Whether the file lacks something that appending will not bring. */
  private volatile boolean needsRewrite;

  /** Takes over the file, which {@link #restore} must read before anything else is called. */
  UsageLog(ChangeJournal journal, Path path, UsageFile file, UsageFile.Disk disk) {
    this.journal = journal;
    this.path = path;
    this.draftPath = path.resolveSibling(path.getFileName() + ".new");
    this.file = file;
    this.disk = disk;
  }

  void restore() throws IOException {
    Files.deleteIfExists(draftPath);
    if (!file.readHeader()) {
      setAside();
    }
    UsageRestorer restorer = journal.restorer();
    UsageFile.Damage damage = file.replay(restorer::restore);
    if (damage.skipped() > 0) {
      LOG.warn(
          "{} is damaged: {} bytes cannot be read. The counter keys that were last saved there go"
              + " back to an earlier count, or to none.",
          path,
          damage.skipped());
      needsRewrite = true;
    }
    if (damage.torn() > 0) {
      LOG.warn("Dropped {} bytes of an unfinished write from the end of {}.", damage.torn(), path);
    }
    Duration behind = restorer.clockBehind();
    if (behind.toSeconds() > 0) {
      LOG.warn(
          "The clock is {} s behind the time at which {} was last written. Usage from after now"
              + " counts as from now.",
          behind.toSeconds(),
          path);
      needsRewrite = true;
    }
    if (file.records() > 0) {
      LOG.info("Restored usage from {} (counter keys: {}).", path, journal.keys());
    }
  }

  /** Appends the changes. After a failure they are appended by the next call. */
  void flush() throws IOException {
    lock.lock();
    try {
      journal.drain(this::append);
    } finally {
      lock.unlock();
    }
  }

  /** Compacts the file if that is due, and syncs it. */
  void maintain() throws IOException {
    if (isIncomplete() || isMostlyOutdated()) {
      compact();
    }
    sync();
  }

  /** Saves all that is left, once nothing else flushes or maintains. */
  @Override
  public void close() throws IOException {
    try {
      if (isIncomplete()) {
        compact();
      }
    } finally {
      try (UsageFile last = file) {
        flush();
        last.force();
      }
    }
  }

  private void setAside() throws IOException {
    Path aside = path.resolveSibling(path.getFileName() + ".damaged");
    file.close();
    Files.move(path, aside, ATOMIC_MOVE);
    file = new UsageFile(path, disk);
    LOG.warn(
        "{} does not begin as a usage file, so no usage is restored. It is now {}.", path, aside);
  }

  private boolean isIncomplete() {
    return needsRewrite || journal.hasOverflowed() || !Files.exists(path);
  }

  private boolean isMostlyOutdated() throws IOException {
    long records = locked(() -> file.records());
    if (records <= MIN_SPARE_RECORDS) {
      return false;
    }
    long keys = journal.keys();
    long spare =
        Math.max(MIN_SPARE_RECORDS, Math.min(SPARE_RECORDS_PER_KEY * keys, MAX_SPARE_RECORDS));
    return records > 2 * keys + spare;
  }

  private void append(Batch batch) throws IOException {
    file.append(batch);
    unsynced = true;
    if (draft != null && draftFailure == null) {
      try {
        draft.append(batch);
      } catch (IOException e) {
        draftFailure = e;
      }
    }
  }

  private void sync() throws IOException {
    if (!unsynced) {
      return;
    }
    unsynced = false;
    try {
      file.force();
    } catch (IOException e) {
      needsRewrite = true; // After a failed sync, the kernel may have dropped those pages.
      throw e;
    }
  }

  private void compact() throws IOException {
    Files.deleteIfExists(draftPath);
    var next = new UsageFile(draftPath, disk);
    UsageFile unused = next;
    try {
      ChangeJournal.Snapshot snapshot = locked(() -> startDraft(next));
      boolean more = true;
      while (more) {
        more = locked(() -> snapshot.step(next::append));
      }
      next.force();
      unused = locked(() -> switchTo(next));
    } finally {
      stopWritingToDraft();
      unused.close();
      Files.deleteIfExists(draftPath);
    }
  }

  private ChangeJournal.Snapshot startDraft(UsageFile next) {
    draft = next;
    draftFailure = null;
    ChangeJournal.Snapshot snapshot = journal.snapshot();
    if (snapshot.followsOverflow()) {
      needsRewrite = true; // Until this draft replaces the file.
    }
    return snapshot;
  }

  /** Returns the file that was replaced. */
  private UsageFile switchTo(UsageFile next) throws IOException {
    try {
      // The snapshot may hold a settlement whose marker is still queued.
      journal.drain(this::append);
    } catch (IOException e) {
      LOG.debug("The next flush writes these changes to the new file.", e);
    }
    if (draftFailure != null) {
      throw draftFailure;
    }
    Files.move(draftPath, path, ATOMIC_MOVE);
    UsageFile replaced = file;
    file = next;
    draft = null;
    needsRewrite = false;
    return replaced;
  }

  private void stopWritingToDraft() {
    lock.lock();
    try {
      draft = null;
    } finally {
      lock.unlock();
    }
  }

  private <T> T locked(Step<T> step) throws IOException {
    lock.lock();
    try {
      return step.run();
    } finally {
      lock.unlock();
    }
  }
}
