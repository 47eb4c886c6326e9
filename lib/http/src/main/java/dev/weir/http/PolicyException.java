package dev.weir.http;

/**
 * A policy cannot be used. The message is for its author: where, what is wrong, and the fix. It
 * leaves out what could be a secret, such as all of a URL but its scheme.
 */
public final class PolicyException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int line;

  PolicyException(String source, int line, String problem) {
    super(source + (line > 0 ? ":" + line : "") + ": " + Discretion.ofProblem(problem));
    this.line = line;
  }

  /** The line of the fault, counted from 1, or 0 if it has none. */
  public int line() {
    return line;
  }
}
