package dev.weir.client.internal.usage;

import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Optional;

/**
 * Works out a call's usage from the JSON of its response, whatever the framing. An event here is
 * one object at the top, or in an array at the top. A response that is not a stream has one.
 */
final class UsageTally implements JsonScanner.Listener {
  private final ReportedCounts counts = new ReportedCounts();

  /** The output that no reported count covers yet. */
  private long unreportedBytes;

  private long unreportedPieces;
  private boolean outputReported;

  /** Whether the last report came with output, as it does in a stream that reports all along. */
  private boolean reportedWithText;

  private boolean failed;
  private boolean eventHasText;
  private boolean eventReportsOutput;

  /** Whether the event has an error or a choice, which a client wants whatever else it holds. */
  private boolean eventHasNews;

  private int events;
  private int usageOnlyEvents;

  @Override
  public void onToken(JsonToken token, JsonScanner json) throws IOException {
    if (token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_NULL) {
      return;
    }
    JsonStreamContext container = json.container();
    if (token == JsonToken.END_OBJECT && isTop(container)) {
      endEvent();
    } else if (token == JsonToken.START_OBJECT && container.inArray()) {
      eventHasNews |= ResponseMember.at(container.getParent()) == ResponseMember.CHOICES;
    } else if (!token.isStructEnd()) {
      ResponseMember member = ResponseMember.at(container);
      if (member != null) {
        onMember(member, token, json);
      }
    }
  }

  /** Whether, since the last call, there were events and each held nothing but usage. */
  boolean takeUsageOnly() {
    boolean only = events > 0 && events == usageOnlyEvents;
    events = 0;
    usageOnlyEvents = 0;
    return only;
  }

  /**
   * @param stream whether the response is a stream, all of whose output was seen
   * @param whole whether it came to its end
   */
  Optional<ReportedUsage> usage(ModelRequest call, boolean stream, boolean whole) {
    boolean finished = whole && !failed;
    boolean lastWord =
        outputReported
            ? whole || !reportedWithText
            : finished && counts.hasInput() && !counts.has(ResponseMember.PLACEHOLDER_OUTPUT);
    if (lastWord && unreportedPieces == 0) {
      return Optional.of(counts.toUsage(counts.input(), counts.output(), false));
    }
    if (failed && counts.isEmpty() && unreportedPieces == 0) {
      return Optional.of(ReportedUsage.NONE);
    }
    if (!stream || (finished && counts.isEmpty())) {
      return Optional.empty();
    }
    long seen =
        counts.output() + Math.max(unreportedPieces, ReportedUsage.estimateTokens(unreportedBytes));
    if (call.outputCap().isPresent()) { // An estimate must not overrun a strict budget.
      seen =
          Math.min(seen, Math.max(counts.output(), call.outputCap().getAsLong() * call.choices()));
    }
    return Optional.of(
        counts.toUsage(
            counts.hasInput() ? counts.input() : call.inputTokens(),
            Math.max(seen, counts.get(ResponseMember.PLACEHOLDER_OUTPUT)),
            true));
  }

  private void onMember(ResponseMember member, JsonToken token, JsonScanner json)
      throws IOException {
    switch (member) {
      case TEXT -> onText(token == JsonToken.VALUE_STRING ? json.textBytes() : 0);
      case ERROR -> onError(token == JsonToken.START_OBJECT || token == JsonToken.VALUE_STRING);
      case TYPE -> onError(json.text().equals("error"));
      case STEPS -> counts.clearSteps();
      case CHOICES -> {}
      default -> {
        Long count = json.count();
        if (count != null) {
          counts.put(member, count);
          eventReportsOutput |= member == ResponseMember.OUTPUT || member == ResponseMember.TOTAL;
        }
      }
    }
  }

  private void onText(long bytes) {
    if (bytes > 0) {
      eventHasText = true;
      unreportedBytes += bytes;
      unreportedPieces++;
    }
  }

  private void onError(boolean error) {
    failed |= error;
    eventHasNews |= error;
  }

  private void endEvent() {
    // Beside text, a count of no output is only a stand-in for one that is yet to come.
    if (eventReportsOutput && (!eventHasText || counts.output() > 0)) {
      outputReported = true;
      reportedWithText = eventHasText;
      unreportedBytes = 0;
      unreportedPieces = 0;
    }
    events++;
    usageOnlyEvents += eventReportsOutput && !eventHasNews ? 1 : 0;
    eventHasText = false;
    eventReportsOutput = false;
    eventHasNews = false;
  }

  private static boolean isTop(JsonStreamContext container) {
    return container.inRoot() || (container.inArray() && container.getParent().inRoot());
  }
}
