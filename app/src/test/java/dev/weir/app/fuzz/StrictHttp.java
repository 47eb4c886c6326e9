package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One HTTP/1.1 message that the gateway wrote. It is read with no leniency and without Netty, so
 * that whatever two parsers could read in two ways is a finding. A message that is cut off throws
 * {@link EOFException}.
 *
 * @param fields the headers and then the trailers, as {@code name: value} with the name in lower
 *     case
 */
record StrictHttp(String startLine, List<String> fields) {
  private static final String TOKEN = "[-!#$%&'*+.^_`|~0-9A-Za-z]+";
  private static final Pattern REQUEST_LINE =
      Pattern.compile(TOKEN + " (?:\\*|/[^\\x00- #\\x7f]*) HTTP/1\\.1");
  private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.1 [1-9]\\d\\d [ -~]*");
  private static final Pattern FIELD = Pattern.compile("(" + TOKEN + "): ([^\\x00\\r\\n]*)");

  static StrictHttp readRequestHead(InputStream in) throws IOException {
    return readHead(in, REQUEST_LINE);
  }

  static StrictHttp readResponseHead(InputStream in) throws IOException {
    return readHead(in, STATUS_LINE);
  }

  int status() {
    return Integer.parseInt(startLine.split(" ")[1]);
  }

  List<String> values(String name) {
    return fields.stream()
        .filter(field -> field.startsWith(name + ": "))
        .map(field -> field.substring(name.length() + 2))
        .toList();
  }

  /** Reads past the body, and adds its trailers to the fields. */
  void skipBody(InputStream in) throws IOException {
    List<String> lengths = values("content-length");
    List<String> codings = values("transfer-encoding");
    require(lengths.size() + codings.size() <= 1, "a body is framed in one way", this);
    if (!lengths.isEmpty()) {
      require(lengths.get(0).matches("\\d{1,19}"), "a length is a number", this);
      skip(in, Long.parseLong(lengths.get(0)));
    } else if (!codings.isEmpty()) {
      require(codings.get(0).equals("chunked"), "the only coding is chunked", this);
      for (long size = chunkSize(in); size > 0; size = chunkSize(in)) {
        skip(in, size);
        require(line(in).isEmpty(), "a chunk is as long as it says", this);
      }
      readFields(in);
    }
  }

  private static StrictHttp readHead(InputStream in, Pattern startLine) throws IOException {
    var message = new StrictHttp(line(in), new ArrayList<>());
    require(startLine.matcher(message.startLine).matches(), "a start line is well formed", message);
    message.readFields(in);
    return message;
  }

  private void readFields(InputStream in) throws IOException {
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      Matcher field = FIELD.matcher(line);
      require(field.matches(), "a field is a name and a value on one line", line);
      fields.add(field.group(1).toLowerCase(Locale.ROOT) + ": " + field.group(2));
    }
  }

  private static long chunkSize(InputStream in) throws IOException {
    String size = line(in);
    require(size.matches("[0-9a-f]{1,8}"), "a chunk starts with its size alone", size);
    return Long.parseLong(size, 16);
  }

  private static void skip(InputStream in, long bytes) throws IOException {
    for (long left = bytes; left > 0; left--) {
      next(in);
    }
  }

  private static String line(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int c = next(in); c != '\r'; c = next(in)) {
      line.append((char) c);
    }
    require(next(in) == '\n', "a line ends in CRLF", line);
    return line.toString();
  }

  private static int next(InputStream in) throws IOException {
    int next = in.read();
    if (next < 0) {
      throw new EOFException();
    }
    return next;
  }
}
