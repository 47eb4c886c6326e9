package dev.weir.app.usage;

import dev.weir.app.usage.UsageBatch.Addition;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.CRC32;

/**
 * What was recorded for a ticket, so that any node can correct it. It follows the engine's ticket
 * after a dot. The engine's own amounts will not do: they are 0 if the store was down.
 *
 * @param expires in epoch milliseconds
 */
record TicketStub(long id, long expires, List<Addition> estimates) {
  static final char SEPARATOR = '.';
  private static final byte VERSION = 1;
  private static final int HEAD_BYTES = 1 + 2 * Long.BYTES;
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  /** More than any real row has, and in UTF-8 less than one entry of a PostgreSQL index takes. */
  private static final int MAX_TEXT_LENGTH = 800;

  String encode() {
    byte[] rows = AdditionCodec.encode(estimates);
    var out = ByteBuffer.allocate(HEAD_BYTES + rows.length + Integer.BYTES);
    out.put(VERSION).putLong(id).putLong(expires).put(rows);
    out.putInt(checksum(out.array(), out.position()));
    return Base64.getUrlEncoder().withoutPadding().encodeToString(out.array());
  }

  /** Throws {@link IllegalArgumentException} if the text is damaged. */
  static TicketStub decode(String text) {
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(text);
      var in = ByteBuffer.wrap(bytes);
      int length = bytes.length - Integer.BYTES;
      if (length < HEAD_BYTES
          || in.get() != VERSION
          || in.getInt(length) != checksum(bytes, length)) {
        throw new IllegalArgumentException("damaged");
      }
      List<Addition> estimates =
          AdditionCodec.decode(Arrays.copyOfRange(bytes, HEAD_BYTES, length));
      if (!estimates.stream().allMatch(TicketStub::canBeStored)) {
        throw new IllegalArgumentException("altered");
      }
      return new TicketStub(in.getLong(), in.getLong(), estimates);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "This is not a ticket. Send it whole, as it was given.", e);
    }
  }

  /**
   * Whoever holds a ticket can alter it and mend its checksum, and one row that the database
   * refuses would hold up all later ones.
   */
  private static boolean canBeStored(Addition estimate) {
    RecordId id = estimate.id();
    String text = id.key() + id.rule() + id.model();
    return text.length() <= MAX_TEXT_LENGTH
        && text.equals(RecordId.storable(text))
        && id.day() >= 0
        && id.day() <= LAST_DAY
        && estimate.units() >= 0
        && estimate.units() == UsageRecorder.capped(estimate.units());
  }

  private static int checksum(byte[] bytes, int length) {
    var crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
