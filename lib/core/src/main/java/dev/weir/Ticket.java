package dev.weir;

import dev.weir.store.Bounds;
import dev.weir.store.Op;
import dev.weir.store.Part;
import dev.weir.store.Reply;
import dev.weir.store.Spec;
import dev.weir.store.Timeline;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;

/**
 * A permit as text. It carries its own receipts, so one that is never settled costs the store
 * nothing. Settling takes the one permit of a limit named after the ticket, which makes it once.
 */
final class Ticket {
  private static final int VERSION = 1;
  private static final int LONGEST = 1 << 20;

  /** No limiter of a user has this name, since it starts with a space. */
  private static final String SETTLED = " tickets";

  private final long id;
  private final long issued;
  private final long life;
  private final Answer answer;

  private Ticket(long id, long issued, long life, Answer answer) {
    this.id = id;
    this.issued = issued;
    this.life = life;
    this.answer = answer;
  }

  static String write(Answer answer, Timeline time) {
    Reply.Key first = answer.charges().get(0).receipt();
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      out.writeByte(VERSION);
      out.writeLong(ThreadLocalRandom.current().nextLong());
      out.writeLong(first == null ? time.now() - time.skew() : first.now() - first.skew());
      out.writeLong(answer.slot());
      out.writeShort(answer.charges().size());
      for (Answer.Charge charge : answer.charges()) {
        write(charge, out);
      }
      out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
  }

  static Ticket read(String text) {
    try {
      require(text.length() <= LONGEST);
      byte[] bytes = Base64.getUrlDecoder().decode(text.strip());
      int length = bytes.length - Integer.BYTES;
      require(length > 0 && ByteBuffer.wrap(bytes).getInt(length) == checksum(bytes, length));
      var in = new DataInputStream(new ByteArrayInputStream(bytes, 0, length));
      require(in.readByte() == VERSION);
      long id = in.readLong();
      long issued = within(in, 2 * Bounds.MAX_WAIT);
      long slot = within(in, 1L << 53);
      List<Answer.Charge> charges = new ArrayList<>();
      long life = Bounds.MILLISECOND;
      for (int i = in.readShort(); i > 0; i--) {
        Answer.Charge charge = readCharge(in);
        require(charges.stream().noneMatch(other -> isSameKey(other.part(), charge.part())));
        charges.add(charge);
        life = Math.max(life, charge.part().hold());
      }
      require(!charges.isEmpty());
      return new Ticket(
          id, issued, life, new Answer(new Decision(List.of(), false), charges, slot));
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "This is not a ticket. Send it whole, as it was given.", e);
    }
  }

  CompletableFuture<Boolean> settle(Engine engine, Map<String, Long> costs) {
    List<String> names = answer.charges().stream().map(c -> c.part().limiter()).distinct().toList();
    Map<String, Long> checked = Map.copyOf(costs);
    checked.forEach(
        (name, cost) -> {
          Claim.checkCost(cost);
          if (!names.contains(name)) {
            throw new IllegalArgumentException(
                name + " is not part of this ticket, which has " + String.join(", ", names) + ".");
          }
        });
    long period = life + Math.floorMod(-life, Bounds.MILLISECOND);
    var once = new Spec(Spec.Algorithm.SLIDING, 1, 1, period, null);
    var mark = new Part(SETTLED, Long.toHexString(id), List.of(once), 1, 0, null);
    return engine
        .store(answer.charges().stream().anyMatch(Answer.Charge::local))
        .apply(Op.of(Op.Verb.TAKE, mark))
        .thenCompose(
            reply -> {
              Reply.Key key = reply.keys().get(0);
              if (!reply.granted() || key.now() - key.skew() >= issued + life) {
                return CompletableFuture.completedFuture(false);
              }
              var permit = new Permit(engine, answer);
              List<CompletableFuture<Boolean>> changes = new ArrayList<>();
              checked.forEach(
                  (name, cost) ->
                      changes.add(permit.settle(part -> part.limiter().equals(name), cost)));
              changes.add(permit.release());
              return CompletableFuture.allOf(changes.toArray(CompletableFuture[]::new))
                  .thenApply(all -> confirmed(changes));
            });
  }

  private static boolean confirmed(List<CompletableFuture<Boolean>> changes) {
    if (!changes.stream().allMatch(CompletableFuture::join)) {
      throw new IllegalStateException("The store failed while the ticket was being settled.");
    }
    return true;
  }

  private static void write(Answer.Charge charge, DataOutputStream out) throws IOException {
    Part part = charge.part();
    out.writeUTF(part.limiter());
    out.writeUTF(part.key());
    out.writeLong(part.amount());
    out.writeLong(part.hold());
    out.writeByte(charge.limits().size());
    for (Limit limit : charge.limits()) {
      out.writeUTF(limit.toString());
    }
    out.writeBoolean(charge.local());
    Reply.Key receipt = charge.receipt();
    out.writeBoolean(receipt != null);
    if (receipt != null) {
      out.writeLong(receipt.now());
      for (Reply.Reading reading : receipt.readings()) {
        out.writeLong(reading.serial());
        out.writeLong(reading.mark());
      }
    }
  }

  private static Answer.Charge readCharge(DataInputStream in) throws IOException {
    String limiter = in.readUTF();
    String key = in.readUTF();
    long cost = within(in, Bounds.MAX_AMOUNT + 1);
    long hold = within(in, Bounds.MAX_PERIOD);
    List<Limit> limits = new ArrayList<>();
    for (int i = in.readByte(); i > 0; i--) {
      limits.add(Limit.parse(in.readUTF()));
    }
    List<Spec> specs = new Allowance(limits).specs;
    boolean local = in.readBoolean();
    Reply.Key receipt = null;
    if (in.readBoolean()) {
      long at = within(in, 2 * Bounds.MAX_WAIT);
      List<Reply.Reading> readings = new ArrayList<>();
      for (int i = 0; i < specs.size(); i++) {
        readings.add(new Reply.Reading(0, 0, 0, in.readLong(), in.readLong()));
      }
      receipt = new Reply.Key(at, 0, 0, readings);
    }
    var part = new Part(limiter, Part.storedKey(key), specs, cost, hold, null);
    return new Answer.Charge(part, limits, receipt, local);
  }

  private static boolean isSameKey(Part one, Part other) {
    return one.limiter().equals(other.limiter()) && one.key().equals(other.key());
  }

  private static long within(DataInputStream in, long max) throws IOException {
    long value = in.readLong();
    require(value >= 0 && value <= max);
    return value;
  }

  private static void require(boolean sound) throws IOException {
    if (!sound) {
      throw new IOException("damaged");
    }
  }

  private static int checksum(byte[] bytes, int length) {
    var crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
