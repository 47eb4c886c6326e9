package dev.weir.http;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The methods that a rule covers.
 *
 * @param writes whether it covers every method that is not a read
 */
record Methods(List<String> written, Set<String> names, boolean writes) {
  private static final Set<String> READS = Set.of("GET", "HEAD", "OPTIONS");
  private static final List<String> KNOWN =
      List.of(
          "read", "write", "GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "QUERY",
          "TRACE", "CONNECT");
  static final Methods ALL = new Methods(List.of(), READS, true);

  static Methods read(Node node) {
    List<String> written = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Node item : node.someItems("read, write or [GET, POST]")) {
      for (String word : item.text("read, write or GET").split("[,\\s]+")) {
        String name = name(word, item);
        written.add(name);
        switch (name) {
          case "read" -> names.addAll(READS);
          case "GET" -> names.addAll(List.of("GET", "HEAD"));
          default -> names.add(name);
        }
      }
    }
    boolean writes = names.remove("write");
    return new Methods(List.copyOf(written), Set.copyOf(names), writes);
  }

  /** The method is in upper case. */
  boolean cover(String method) {
    return names.contains(method) || (writes && !READS.contains(method));
  }

  private static String name(String word, Node item) {
    for (String known : KNOWN) {
      if (known.equalsIgnoreCase(word)) {
        return known;
      }
    }
    // Others, such as WebDAV's, are taken on trust unless they look like a slip.
    if (word.matches("[A-Z][A-Z-]{3,}")
        && (word.equals("PURGE") || Spelling.closest(word, KNOWN) == null)) {
      return word;
    }
    throw item.error(Spelling.unknown("method", word, KNOWN));
  }
}
