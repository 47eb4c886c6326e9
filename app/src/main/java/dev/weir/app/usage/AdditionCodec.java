package dev.weir.app.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import dev.weir.app.usage.RecordId.Group;
import dev.weir.app.usage.UsageBatch.Addition;
import dev.weir.internal.Unit;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes in which the journal and tickets store additions. Later versions must go on reading
 * them.
 *
 * <p>Under load nearly every request is encoded and decoded once, so the form is short. Additions
 * that differ only in their counter key share a header: day, rule, model, unit and their number.
 * Each then has its counter key, requests, refusals and units. Numbers are zigzag varints, and text
 * is UTF-8 after its length.
 */
final class AdditionCodec {
  private static final int TYPICAL_BYTES = 40;

  private AdditionCodec() {}

  static byte[] encode(List<Addition> additions) {
    ByteBuf out = Unpooled.buffer(TYPICAL_BYTES * additions.size());
    additions.stream()
        .collect(groupingBy(addition -> addition.id().group()))
        .forEach((header, group) -> writeGroup(out, header, group));
    return ByteBufUtil.getBytes(out);
  }

  /** Throws {@link IllegalArgumentException} if the bytes are damaged. */
  static List<Addition> decode(byte[] bytes) {
    ByteBuf in = Unpooled.wrappedBuffer(bytes);
    List<Addition> additions = new ArrayList<>();
    try {
      while (in.isReadable()) {
        var header =
            new Group(readNumber(in), readText(in), readText(in), Unit.valueOf(readText(in)));
        for (long left = readNumber(in); left > 0; left--) {
          var id = header.idOf(readText(in));
          additions.add(new Addition(id, readNumber(in), readNumber(in), readNumber(in)));
        }
      }
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("These usage records are cut short.", e);
    }
    return additions;
  }

  private static void writeGroup(ByteBuf out, Group header, List<Addition> group) {
    writeNumber(out, header.day());
    writeText(out, header.rule());
    writeText(out, header.model());
    writeText(out, header.unit().name());
    writeNumber(out, group.size());
    for (Addition each : group) {
      writeText(out, each.id().key());
      writeNumber(out, each.requests());
      writeNumber(out, each.refused());
      writeNumber(out, each.units());
    }
  }

  private static void writeText(ByteBuf out, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    writeNumber(out, bytes.length);
    out.writeBytes(bytes);
  }

  private static String readText(ByteBuf in) {
    return in.readCharSequence((int) readNumber(in), UTF_8).toString();
  }

  private static void writeNumber(ByteBuf out, long number) {
    long rest = (number << 1) ^ (number >> 63);
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out.writeByte((int) rest | 0x80);
    }
    out.writeByte((int) rest);
  }

  private static long readNumber(ByteBuf in) {
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.readByte();
      zigzag |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }
}
