package dev.weir.app.persistence;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weir.app.Failure;
import dev.weir.app.PrivateFile;
import dev.weir.memory.ChangeJournal.Batch;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * An append-only file of the journal's batches. This is a stored format, in big-endian order.
 *
 * <pre>
 * file   = header frame*
 * header = "WEIRKEEP" version:4 sync:8 crc:4     the same in every version
 * frame  = sync:8 length:4 crc:4 batch
 * </pre>
 *
 * After damage, reading goes on at the next sync marker. That is random for each file, so a client
 * cannot forge a frame inside a counter key. Not thread-safe, except for {@link #force}.
 */
final class UsageFile implements Closeable {
  private static final int VERSION = 1;
  static final int HEADER_BYTES = 24;

  private static final long MAGIC = ByteBuffer.wrap("WEIRKEEP".getBytes(US_ASCII)).getLong();
  private static final int FRAME_HEADER_BYTES = 16;
  private static final int SCAN_BYTES = 64 << 10;

  /** One positional write, which a test can make fail as on a full disk. */
  interface Disk {
    int write(FileChannel channel, ByteBuffer bytes, long position) throws IOException;
  }

  /**
   * What could not be read.
   *
   * @param skipped bytes before the last good frame
   * @param torn bytes after the last good frame
   */
  record Damage(long skipped, long torn) {}

  private final Path path;
  private final FileChannel channel;
  private final Disk disk;
  private long sync = new SecureRandom().nextLong();

  /** The end of the last whole frame, where the next is written. 0 until there is a header. */
  private long end;

  private long records;

  /**
   * Opens the file, or creates an empty one. One that existed needs {@link #readHeader} and {@link
   * #replay} before any append.
   */
  UsageFile(Path path, Disk disk) throws IOException {
    if (!Files.exists(path)) {
      PrivateFile.create(path);
    }
    this.path = path;
    this.disk = disk;
    this.channel = FileChannel.open(path, READ, WRITE);
  }

  /** Returns false if the header is damaged. One that was never finished is no damage. */
  boolean readHeader() throws IOException {
    if (channel.size() < HEADER_BYTES) {
      return true;
    }
    ByteBuffer header = read(0, HEADER_BYTES);
    long magic = header.getLong();
    int version = header.getInt();
    long marker = header.getLong();
    int expected = checksum(header.slice(0, header.position()));
    if (magic != MAGIC || header.getInt() != expected) {
      return false;
    }
    if (version != VERSION) {
      throw new Failure(
          ("%s is in format %d, and this Weir reads format %d. Run the newer Weir, or delete the"
                  + " file to forget its usage, or start with --keep-usage off.")
              .formatted(path, version, VERSION));
    }
    sync = marker;
    end = HEADER_BYTES;
    return true;
  }

  /**
   * Gives each sound batch to {@code restore}, which returns its number of records. Cuts off what
   * follows the last one.
   */
  Damage replay(ToIntFunction<ByteBuffer> restore) throws IOException {
    long size = channel.size();
    long skipped = 0;
    for (long at = end; at < size; ) {
      ByteBuffer batch = batchAt(at, size);
      if (batch == null) {
        at = findSync(at + 1, size);
      } else {
        skipped += at - end;
        at += FRAME_HEADER_BYTES + batch.remaining();
        records += restore.applyAsInt(batch);
        end = at;
      }
    }
    channel.truncate(end);
    return new Damage(skipped, size - end);
  }

  /** If this fails, the next call writes over whatever part of the frame reached the file. */
  void append(Batch batch) throws IOException {
    byte[] bytes = batch.bytes();
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + FRAME_HEADER_BYTES + bytes.length);
    if (end == 0) {
      out.putLong(MAGIC).putInt(VERSION).putLong(sync);
      out.putInt(checksum(out.slice(0, out.position())));
    }
    out.putLong(sync)
        .putInt(bytes.length)
        .putInt(checksum(ByteBuffer.wrap(bytes)))
        .put(bytes)
        .flip();
    while (out.hasRemaining()) {
      disk.write(channel, out, end + out.position());
    }
    end += out.limit();
    records += batch.records();
  }

  /** How many records it holds, with those that later ones have replaced. */
  long records() {
    return records;
  }

  void force() throws IOException {
    channel.force(false);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private @Nullable ByteBuffer batchAt(long at, long size) throws IOException {
    long room = size - at - FRAME_HEADER_BYTES;
    if (room <= 0) {
      return null;
    }
    ByteBuffer header = read(at, FRAME_HEADER_BYTES);
    long marker = header.getLong();
    int length = header.getInt();
    if (marker != sync || length <= 0 || length > room) {
      return null;
    }
    ByteBuffer batch = read(at + FRAME_HEADER_BYTES, length);
    return header.getInt() == checksum(batch.slice()) ? batch : null;
  }

  /** The position of the next sync marker, or the file's size. */
  private long findSync(long from, long size) throws IOException {
    for (long at = from; size - at >= Long.BYTES; at += SCAN_BYTES) {
      ByteBuffer chunk = read(at, (int) Math.min(size - at, SCAN_BYTES + Long.BYTES));
      for (int i = 0; i <= chunk.limit() - Long.BYTES; i++) {
        if (chunk.getLong(i) == sync) {
          return at + i;
        }
      }
    }
    return size;
  }

  private ByteBuffer read(long at, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes, at + bytes.position()) < 0) {
        throw new EOFException(path + " was cut short while it was being read");
      }
    }
    return bytes.flip();
  }

  private static int checksum(ByteBuffer bytes) {
    var crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
