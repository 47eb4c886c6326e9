package dev.weir.client.internal.usage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Parses JSON that arrives in pieces, in a few KiB of memory.
 *
 * <p>Jackson's non-blocking parser keeps each string whole, and a prompt or an image can take
 * megabytes. So the parser is given only the start of a long string, and the rest is counted.
 */
final class JsonScanner {
  /** A string of up to this many bytes, as it is written, is read whole. */
  static final int MAX_STRING_BYTES = 256;

  /** Counts are clamped to this, so that sums of them cannot overflow. */
  static final long MAX_COUNT = 1_000_000_000_000L;

  private static final int MAX_DEPTH = 200;
  private static final int MAX_DIGITS = 1000;
  private static final byte[] NOTHING = {};

  /** A table of the names seen would grow with the input. */
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  /** Hears each token, and asks the scanner for what else it needs. */
  interface Listener {
    void onToken(JsonToken token, JsonScanner scanner) throws IOException;
  }

  private final Listener listener;
  private final JsonParser parser;
  private final ByteArrayFeeder feeder;

  private boolean inString;
  private boolean afterBackslash;
  private int hexDigitsLeft;
  private int digits;
  private boolean afterSeparator;
  private int keptBytes;
  private boolean skipping;

  /** How many bytes of the current string the parser did not get, with escapes as UTF-8. */
  private long skippedText;

  /** How many bytes of the input the parser's own position leaves out. */
  private long uncountedBytes;

  private boolean started;

  JsonScanner(Listener listener) {
    this.listener = listener;
    try {
      this.parser = FACTORY.createNonBlockingByteArrayParser();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.feeder = (ByteArrayFeeder) parser.getNonBlockingInputFeeder();
  }

  /** Reads the next bytes. After an exception, the scanner is of no more use. */
  void read(byte[] bytes, int start, int end) throws IOException {
    if (!started && start < end) {
      started = true;
      uncountedBytes = bytes[start] == (byte) 0xEF ? 3 : 0; // A byte order mark.
    }
    int unparsed = start;
    for (int i = start; i < end; i++) {
      if (inString && !afterBackslash && hexDigitsLeft == 0) {
        i = passPlainText(bytes, i, end);
        unparsed = skipping ? i : unparsed;
        if (i == end) {
          break;
        }
      }
      byte b = bytes[i];
      if (!inString) {
        String fault = readOutsideString(b);
        if (fault != null) {
          parse(bytes, unparsed, i); // As it would have been, had the piece ended here.
          throw new IOException(fault);
        }
      } else if (skipping) {
        if (skip(b)) {
          unparsed = i + 1;
        }
      } else if (keptBytes++ >= MAX_STRING_BYTES && startsCharacter(b)) {
        parse(bytes, unparsed, i);
        skipping = true;
        unparsed = skip(b) ? i + 1 : i;
      } else {
        readInString(b);
      }
    }
    parse(bytes, unparsed, end);
    feeder.feedInput(NOTHING, 0, 0); // So that the parser does not keep the caller's array.
  }

  /** Whether all that has been read is a whole number of values. */
  boolean isBetweenValues() {
    return !inString && parser.getParsingContext().inRoot();
  }

  /** Gives the parser's buffers back for reuse. */
  void close() {
    try {
      parser.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The object or array that holds the current token. Its current name is the token's own. */
  JsonStreamContext container() {
    JsonStreamContext context = parser.getParsingContext();
    return parser.currentToken().isStructStart() ? context.getParent() : context;
  }

  /** The current string or name, or its start if it {@link #isShortened}. */
  String text() throws IOException {
    return parser.getText();
  }

  boolean isShortened() {
    return skippedText > 0;
  }

  /** About how long the whole current string or name is in UTF-8. */
  long textBytes() throws IOException {
    String text = text(); // This parser's getTextCharacters is wrong for names.
    long bytes = skippedText;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      bytes += c < 0x80 ? 1 : c < 0x800 ? 2 : 3;
    }
    return bytes;
  }

  /** The current token as a count, rounded up, or null if it is not a number or is negative. */
  @Nullable Long count() throws IOException {
    if (!parser.currentToken().isNumeric()) {
      return null;
    }
    double value = parser.getDoubleValue();
    return value < 0 ? null : (long) Math.min(Math.ceil(value), (double) MAX_COUNT);
  }

  /** The position in the input just after the current token. */
  long offset() {
    return parser.currentLocation().getByteOffset() + uncountedBytes;
  }

  /** Returns what is wrong with this byte, if the parser would not tell in time. */
  private @Nullable String readOutsideString(byte b) {
    digits = b >= '0' && b <= '9' ? digits + 1 : 0;
    if (digits > MAX_DIGITS) {
      return "A number has over " + MAX_DIGITS + " digits.";
    }
    // Whether Jackson lets this pass depends on where a piece ends.
    if (afterSeparator && (b == '}' || b == ']')) {
      return "A comma or a colon has no value after it.";
    }
    afterSeparator = b == ',' || b == ':' || (afterSeparator && b <= ' ');
    if (b == '"') {
      inString = true;
      keptBytes = 0;
    }
    return null;
  }

  /** The fast path for the bulk of a string. Returns the next byte that needs a closer look. */
  private int passPlainText(byte[] bytes, int start, int end) {
    int next = ByteSearch.plainTextEnd(bytes, start, end);
    if (skipping) {
      uncountedBytes += next - start;
      skippedText += next - start;
      return next;
    }
    int kept = Math.min(next - start, Math.max(0, MAX_STRING_BYTES - keptBytes));
    keptBytes += kept;
    return start + kept;
  }

  private void readInString(byte b) {
    if (afterBackslash) {
      afterBackslash = false;
      hexDigitsLeft = b == 'u' ? 4 : 0;
    } else if (b == '"') {
      inString = false;
      hexDigitsLeft = 0;
    } else if (hexDigitsLeft > 0) {
      hexDigitsLeft--;
    } else {
      afterBackslash = b == '\\';
    }
  }

  /** Returns false for the closing quote, and for a control character, which the parser refuses. */
  private boolean skip(byte b) {
    readInString(b);
    skipping = inString && (b < 0 || b >= ' ');
    if (skipping) {
      uncountedBytes++;
      skippedText += afterBackslash || hexDigitsLeft > 2 ? 0 : 1;
    }
    return skipping;
  }

  /** Whether a string can be cut before this byte, and still be valid. */
  private boolean startsCharacter(byte b) {
    boolean continuesUtf8 = (b & 0xC0) == 0x80 && keptBytes <= MAX_STRING_BYTES + 8;
    return !afterBackslash && hexDigitsLeft == 0 && !continuesUtf8;
  }

  private void parse(byte[] bytes, int start, int end) throws IOException {
    if (start == end) {
      return;
    }
    feeder.feedInput(bytes, start, end);
    for (JsonToken token; (token = parser.nextToken()) != JsonToken.NOT_AVAILABLE; ) {
      listener.onToken(token, this);
      skippedText = 0;
    }
  }
}
