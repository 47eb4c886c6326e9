package dev.weir.app.persistence;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;

import dev.weir.FakeClock;
import dev.weir.app.fuzz.Invariants;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The fuzz target of the file in which usage is saved. */
public final class SavedUsageProperties {
  private static final List<String> KEYS = List.of("ann", "bob", "cy");
  private static final long COST = 7;
  private static final int ROUNDS = 2;
  private static final FakeClock CLOCK = new FakeClock();
  private static final Path FILE = Invariants.scratchFile();
  private static final byte[] SOUND = soundFile();

  private SavedUsageProperties() {}

  /**
   * Since checksums stop nearly any other input, it is read as pairs of an offset and a byte to
   * change in a sound file. An odd last byte says how much of the file's end is lost.
   */
  public static void damagedFile(byte[] input) throws IOException {
    byte[] damaged = SOUND.clone();
    for (int i = 0; i + 1 < input.length; i += 2) {
      damaged[Byte.toUnsignedInt(input[i]) * damaged.length / 256] = input[i + 1];
    }
    int lost = input.length % 2 == 0 ? 0 : Byte.toUnsignedInt(input[input.length - 1]);
    Files.write(FILE, Arrays.copyOf(damaged, Math.max(0, damaged.length - lost)));

    List<Long> restored = restore();
    for (long used : restored) {
      require(used % COST == 0 && used <= ROUNDS * COST, "a count is one that was saved", restored);
      require(input.length > 0 || used == ROUNDS * COST, "a sound file loses nothing", restored);
    }
    same(restore(), restored, "the mended file reads the same");
    Files.deleteIfExists(FILE.resolveSibling(FILE.getFileName() + ".damaged"));
  }

  private static List<Long> restore() throws IOException {
    try (var store = new SavedStore(FILE, CLOCK)) {
      return KEYS.stream().map(store::used).toList();
    }
  }

  private static byte[] soundFile() {
    try (var store = new SavedStore(FILE, CLOCK)) {
      for (int i = 0; i < ROUNDS * KEYS.size(); i++) {
        store.charge(KEYS.get(i % KEYS.size()), COST);
        store.log.flush();
      }
      return Files.readAllBytes(FILE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
