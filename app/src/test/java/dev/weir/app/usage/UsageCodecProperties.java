package dev.weir.app.usage;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static dev.weir.app.fuzz.Invariants.unlessRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.app.usage.UsageBatch.Addition;
import dev.weir.store.Bounds;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;

/** The fuzz target of the usage journal's entries, which a ticket carries too. */
public final class UsageCodecProperties {
  private UsageCodecProperties() {}

  public static void additions(byte[] input) throws Exception {
    unlessRefused(
        IllegalArgumentException.class, () -> TicketStub.decode(new String(input, ISO_8859_1)));
    List<Addition> read =
        unlessRefused(IllegalArgumentException.class, () -> AdditionCodec.decode(input));
    if (read == null) {
      return;
    }
    List<Addition> again = AdditionCodec.decode(AdditionCodec.encode(read));
    same(again.size(), read.size(), "no addition is lost");
    same(Set.copyOf(again), Set.copyOf(read), "additions read back as they are written");

    String ticket = new TicketStub(1, 2, read).encode();
    TicketStub stub =
        unlessRefused(IllegalArgumentException.class, () -> TicketStub.decode(ticket));
    if (stub != null) {
      stub.estimates().forEach(UsageCodecProperties::canBeStored);
    }
  }

  /** One row that the database refuses would hold up every later one. */
  private static void canBeStored(Addition estimate) {
    RecordId id = estimate.id();
    String text = id.key() + id.rule() + id.model();
    require(
        text.indexOf('\0') < 0
            && text.length() < 900
            && LocalDate.ofEpochDay(id.day()).toString().length() == "2030-01-31".length()
            && estimate.units() >= 0
            && estimate.units() <= Bounds.MAX_AMOUNT,
        "a ticket's rows can be stored",
        estimate);
  }
}
