package dev.weir.app.fuzz;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/**
 * Assertions that several fuzz targets share. They avoid AssertJ, which would take most of the
 * fuzzer's time.
 */
public final class Invariants {
  private static final Pattern HEADER_TEXT = Pattern.compile("[ -~]*");

  private Invariants() {}

  public static void require(boolean holds, String invariant, Object seen) {
    if (!holds) {
      throw new AssertionError("Broken: " + invariant + ". Seen: " + seen);
    }
  }

  public static void same(Object one, Object other, String invariant) {
    if (!Objects.equals(one, other)) {
      throw new AssertionError("Broken: " + invariant + ". Seen: " + one + " and " + other);
    }
  }

  public static Path scratchFile() {
    try {
      Path file = Files.createTempFile("weir-fuzz", "");
      file.toFile().deleteOnExit();
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void fitsAHeader(String text) {
    require(HEADER_TEXT.matcher(text).matches(), "a header holds only printable ASCII", text);
  }

  /**
   * The result, or null if the input was rejected with exactly that exception. A subclass such as
   * {@code NumberFormatException} is an unhandled error, and is rethrown.
   */
  public static <T> T unlessRefused(Class<? extends Exception> refusal, Callable<T> parse)
      throws Exception {
    try {
      return parse.call();
    } catch (Exception e) {
      if (e.getClass() != refusal || e.getMessage() == null || e.getMessage().isBlank()) {
        throw e;
      }
      return null;
    }
  }
}
