package dev.weir;

import java.util.concurrent.CompletionException;

/**
 * Finds what really went wrong.
 *
 * @hidden
 */
@Internal
@SuppressWarnings("InvalidBlockTag")
public final class Causes {
  private Causes() {}

  /** A failure without the exceptions that only carried it out of a future. */
  public static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown.getCause();
    return thrown instanceof CompletionException && cause != null ? unwrap(cause) : thrown;
  }
}
