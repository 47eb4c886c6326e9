package dev.weir.client.internal.usage;

import java.io.ByteArrayOutputStream;

/**
 * Takes the usage chunk out of an uncompressed chat stream, for a client that did not ask for it.
 * Such clients often read {@code choices[0]} of every chunk, and this one has no choices.
 *
 * <p>An event is held back only until its end, before which no client can use it.
 */
public final class UsageChunkRemover {
  /** A longer event is no usage chunk, and passes as it arrives. */
  public static final int MAX_HELD_BYTES = 4 * 1024;

  /** What becomes of an event, as far as it has been read. */
  private enum Action {
    HOLD,
    PASS,
    REMOVE
  }

  private final UsageReader reader;

  /** The start of an event that began in an earlier piece. */
  private final ByteArrayOutputStream held = new ByteArrayOutputStream();

  private boolean tooLong;

  /** Set if a removed event ended in a carriage return, to which a line feed would belong. */
  private boolean removeLineFeed;

  public UsageChunkRemover(UsageReader reader) {
    this.reader = reader;
  }

  /**
   * Gives a piece of the body to the reader, and returns what the client gets now. That is the same
   * array if nothing is held back or removed, as in most pieces.
   *
   * @param last whether the body ends with this piece
   */
  public byte[] read(byte[] bytes, boolean last) {
    var out = new ByteArrayOutputStream(0);
    // The bytes from passStart to eventStart pass, and have not been copied to out.
    int passStart = 0;
    int eventStart = 0;
    for (int start = 0; start < bytes.length; ) {
      int end = Math.min(bytes.length, ByteSearch.lineEnd(bytes, start, bytes.length) + 1);
      Action action = readLine(bytes, start, end, held.size() + end - eventStart);
      if (action == Action.PASS) {
        release(out);
        eventStart = end;
      } else if (action == Action.REMOVE) {
        held.reset();
        out.write(bytes, passStart, eventStart - passStart);
        passStart = end;
        eventStart = end;
      }
      start = end;
    }
    if (last && !(reader.takeUsageOnly() && !tooLong)) {
      release(out);
      eventStart = bytes.length;
    }
    held.write(bytes, eventStart, bytes.length - eventStart);
    if (out.size() == 0 && eventStart - passStart == bytes.length) {
      return bytes;
    }
    out.write(bytes, passStart, eventStart - passStart);
    return out.toByteArray();
  }

  /**
   * Reads up to and including the next line end, if there is one.
   *
   * @param eventBytes how much of the event has not been passed on, with this line
   */
  private Action readLine(byte[] bytes, int start, int end, int eventBytes) {
    reader.read(bytes, start, end);
    boolean removed = removeLineFeed && bytes[start] == '\n';
    removeLineFeed = false;
    if (removed) {
      return Action.REMOVE;
    }
    tooLong |= eventBytes > MAX_HELD_BYTES;
    if (reader.isInEvent()) {
      return tooLong ? Action.PASS : Action.HOLD;
    }
    boolean isUsageChunk = reader.takeUsageOnly() && !tooLong;
    tooLong = false;
    removeLineFeed = isUsageChunk && bytes[end - 1] == '\r';
    return isUsageChunk ? Action.REMOVE : Action.PASS;
  }

  private void release(ByteArrayOutputStream out) {
    if (held.size() > 0) {
      out.writeBytes(held.toByteArray());
      held.reset();
    }
  }
}
