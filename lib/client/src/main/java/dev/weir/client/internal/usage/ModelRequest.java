package dev.weir.client.internal.usage;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks of a model.
 *
 * @param model from the path, or else the body
 * @param streams whether it asks for a stream
 * @param background whether it asks to run after its response, which then has no usage
 * @param inputTokens an estimate
 * @param bodyBytes the size of the whole body, which is more than its text can have tokens
 * @param outputCap the most output tokens of each choice, if the request sets that
 * @param choices how many answers it asks for
 * @param askForUsage the change to the body that its stream needs to report usage, if any
 */
public record ModelRequest(
    @Nullable String model,
    boolean streams,
    boolean background,
    long inputTokens,
    long bodyBytes,
    OptionalLong outputCap,
    int choices,
    @Nullable Edit askForUsage) {

  /** For a body that could not be read, of which only the size is known. */
  public static ModelRequest unread(long bodyBytes) {
    return new ModelRequest(
        null,
        false,
        false,
        ReportedUsage.estimateTokens(bodyBytes),
        bodyBytes,
        OptionalLong.empty(),
        1,
        null);
  }

  /** Replaces one piece of ASCII text, at a byte offset in the body, with another. */
  public record Edit(int offset, String removed, String inserted) {
    public Edit undo() {
      return new Edit(offset, inserted, removed);
    }
  }
}
