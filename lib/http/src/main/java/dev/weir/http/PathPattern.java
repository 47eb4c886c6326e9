package dev.weir.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A pattern such as {@code /users/{id}/files/**}.
 *
 * @param segments literals in lower case, and {@link #ANY} for {@code *} and {@code {name}}
 * @param open whether it ends in {@code **}, which stands for any more segments, or none
 * @param variables the position of each {@code {name}}
 */
record PathPattern(
    String text, List<String> segments, boolean open, Map<String, Integer> variables) {
  /** No segment of a request is empty, so this stands for nothing else. */
  static final String ANY = "";

  static final PathPattern EVERYTHING = parse("/**");
  private static final int MOST_SEGMENTS = 64;

  static PathPattern parse(String text) {
    if (!text.startsWith("/")) {
      String fix =
          text.contains("://")
              ? "Put the host under host, and only the path here"
              : "Write " + Spelling.quote("/" + text);
      throw wrong(text, "It starts with a slash. " + fix + ".");
    }
    if (text.matches("(?s).*[?#;].*")) {
      throw wrong(text, "A query, fragment or ;parameter plays no part in a match. Remove it.");
    }
    if (text.matches("(?s).*[,\\s]\\s*/.*")) {
      throw wrong(text, "Write several paths as a list, such as [/login, /signup].");
    }
    List<String> segments = new ArrayList<>();
    Map<String, Integer> variables = new HashMap<>();
    boolean open = false;
    for (String part : text.split("/")) {
      if (part.isEmpty()) {
        continue;
      }
      if (open || segments.size() == MOST_SEGMENTS) {
        throw wrong(
            text, open ? "** comes last. Use * for one segment." : "It has more than 64 segments.");
      }
      if (part.equals("**")) {
        open = true;
      } else if (part.equals("*")) {
        segments.add(ANY);
      } else if (part.matches("\\{[\\w-]+}")) {
        if (variables.put(part.substring(1, part.length() - 1), segments.size()) != null) {
          throw wrong(text, part + " is there twice. Rename one.");
        }
        segments.add(ANY);
      } else {
        segments.add(literal(text, part));
      }
    }
    return new PathPattern(text, List.copyOf(segments), open, Map.copyOf(variables));
  }

  boolean matches(List<String> path) {
    if (open ? path.size() < segments.size() : path.size() != segments.size()) {
      return false;
    }
    for (int i = 0; i < segments.size(); i++) {
      if (!segments.get(i).equals(ANY) && !segments.get(i).equals(path.get(i))) {
        return false;
      }
    }
    return true;
  }

  private static String literal(String text, String part) {
    if (part.matches(":\\w+")) {
      throw wrong(text, "Write {" + part.substring(1) + "} for " + part + ".");
    }
    // As in Flask and Django, where a converter may come first: <int:id>.
    if (part.matches("<(\\w+:)?[\\w-]+>")) {
      String name = part.substring(Math.max(1, part.indexOf(':') + 1), part.length() - 1);
      throw wrong(
          text,
          "Write %s for %s.".formatted(part.startsWith("<path:") ? "**" : "{" + name + "}", part));
    }
    if (part.matches("(?s).*[*{}<>].*|\\.\\.?")) {
      throw wrong(text, "A segment is plain text, *, {name} or a final **, as in /v1/*/files/**.");
    }
    return Target.decode(new String(part.getBytes(UTF_8), ISO_8859_1)).toLowerCase(Locale.ROOT);
  }

  private static IllegalArgumentException wrong(String text, String fix) {
    return new IllegalArgumentException(Spelling.quote(text) + " is not a path pattern. " + fix);
  }
}
