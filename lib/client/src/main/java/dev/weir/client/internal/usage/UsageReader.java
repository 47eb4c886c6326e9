package dev.weir.client.internal.usage;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a call's usage from the body of its response. Give it each piece with {@link #read}, then
 * call {@link #finish}. It keeps none of the body, and no input makes it throw.
 *
 * <p>It reads JSON, a JSON array, JSON lines and server-sent events, plain or gzipped. The first
 * byte tells the framing, since servers label the same one in several ways.
 */
public final class UsageReader {
  private enum Framing {
    UNKNOWN,
    JSON,
    EVENTS,
    /** Nothing more can be read. */
    BROKEN
  }

  private final UsageTally tally = new UsageTally();
  private final EventStreamDecoder events = new EventStreamDecoder(new EventListener());
  private final @Nullable GzipDecoder gzip;
  private Framing framing = Framing.UNKNOWN;
  private @Nullable JsonScanner json;

  /** Takes the response's {@code Content-Encoding}, if it has one. */
  public UsageReader(@Nullable String contentEncoding) {
    boolean gzipped = contentEncoding != null && isGzip(contentEncoding);
    gzip = gzipped ? new GzipDecoder(this::readPlain) : null;
    if (!gzipped && !isIdentity(contentEncoding)) {
      framing = Framing.BROKEN;
    }
  }

  /** The {@code Accept-Encoding} to send for a client that sent these lines of it. */
  public static String acceptEncoding(List<String> offered) {
    for (String offer : String.join(",", offered).split(",", -1)) {
      String[] parts = offer.split(";", 2);
      if (isGzip(parts[0]) && !(parts.length == 2 && parts[1].matches("(?i)\\s*q=0\\.?0*\\s*"))) {
        return "gzip";
      }
    }
    return "identity";
  }

  /** Whether a body with this {@code Content-Encoding}, or none, is not compressed. */
  public static boolean isIdentity(@Nullable String coding) {
    return coding == null || coding.isBlank() || coding.strip().equalsIgnoreCase("identity");
  }

  public void read(byte[] bytes, int start, int end) {
    if (gzip == null) {
      readPlain(bytes, start, end);
    } else if (framing != Framing.BROKEN) {
      try {
        gzip.read(bytes, start, end);
      } catch (DataFormatException e) {
        framing = Framing.BROKEN;
      }
    }
  }

  /**
   * Frees the reader, and gives the usage. For a stream that was cut off, that is an estimate from
   * its input and the output seen.
   *
   * @param whole whether the response came to its end
   * @return empty if the response does not tell
   */
  public Optional<ReportedUsage> finish(ModelRequest call, boolean whole) {
    if (gzip != null) {
      gzip.close();
    }
    closeJson();
    boolean stream = framing == Framing.EVENTS || (call.streams() && framing != Framing.BROKEN);
    return tally.usage(call, stream, whole && framing != Framing.BROKEN);
  }

  /** Whether the body so far is JSON, and ends with a whole value. */
  public boolean isAfterJsonValue() {
    return framing == Framing.JSON && json != null && json.isBetweenValues();
  }

  boolean isInEvent() {
    return events.isInEvent();
  }

  /** Whether the server-sent event that ended since the last call held nothing but usage. */
  boolean takeUsageOnly() {
    return tally.takeUsageOnly() && framing == Framing.EVENTS;
  }

  private void readPlain(byte[] bytes, int start, int end) {
    int at = start;
    while (framing == Framing.UNKNOWN && at < end) {
      if (bytes[at] == '{' || bytes[at] == '[') {
        framing = Framing.JSON;
      } else if (bytes[at] > ' ') {
        framing = Framing.EVENTS;
      } else {
        at++; // White space, or a byte order mark.
      }
    }
    if (framing == Framing.EVENTS) {
      events.read(bytes, at, end);
    } else if (framing == Framing.JSON && !tryReadJson(bytes, at, end)) {
      framing = Framing.BROKEN;
    }
  }

  private boolean tryReadJson(byte[] bytes, int start, int end) {
    if (json == null) {
      json = new JsonScanner(tally);
    }
    try {
      json.read(bytes, start, end);
      return true;
    } catch (IOException notJson) {
      closeJson();
      return false;
    }
  }

  private void closeJson() {
    if (json != null) {
      json.close();
      json = null;
    }
  }

  private static boolean isGzip(String coding) {
    String name = coding.strip().toLowerCase(Locale.ROOT);
    return name.equals("gzip") || name.equals("x-gzip");
  }

  /** An event that is not JSON, such as {@code [DONE]}, does not spoil those after it. */
  private final class EventListener implements EventStreamDecoder.Listener {
    private boolean notJson;

    @Override
    public void onData(byte[] bytes, int start, int end) {
      notJson = notJson || !tryReadJson(bytes, start, end);
    }

    @Override
    public void onEventEnd() {
      notJson = false;
      closeJson();
    }
  }
}
