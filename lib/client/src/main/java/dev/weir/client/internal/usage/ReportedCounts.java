package dev.weir.client.internal.usage;

import static dev.weir.client.internal.usage.ResponseMember.ADDED_CACHE_READ;
import static dev.weir.client.internal.usage.ResponseMember.ADDED_CACHE_WRITE;
import static dev.weir.client.internal.usage.ResponseMember.INCLUDED_CACHE_READ;
import static dev.weir.client.internal.usage.ResponseMember.INCLUDED_CACHE_WRITE;
import static dev.weir.client.internal.usage.ResponseMember.INPUT;
import static dev.weir.client.internal.usage.ResponseMember.OUTPUT;
import static dev.weir.client.internal.usage.ResponseMember.PROMPT;
import static dev.weir.client.internal.usage.ResponseMember.STEP_CACHE_READ;
import static dev.weir.client.internal.usage.ResponseMember.STEP_CACHE_WRITE;
import static dev.weir.client.internal.usage.ResponseMember.STEP_INPUT;
import static dev.weir.client.internal.usage.ResponseMember.STEP_OUTPUT;
import static dev.weir.client.internal.usage.ResponseMember.THOUGHTS;
import static dev.weir.client.internal.usage.ResponseMember.TOOL_PROMPT;
import static dev.weir.client.internal.usage.ResponseMember.TOTAL;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** The token counts that a response has stated. A stream's are cumulative, so the last one wins. */
final class ReportedCounts {
  private static final Set<ResponseMember> SUMMED =
      Set.of(STEP_INPUT, STEP_CACHE_READ, STEP_CACHE_WRITE, STEP_OUTPUT);

  private final Map<ResponseMember, Long> counts = new EnumMap<>(ResponseMember.class);

  void put(ResponseMember member, long count) {
    long before = SUMMED.contains(member) ? get(member) : 0;
    counts.put(member, Math.min(JsonScanner.MAX_COUNT, before + count));
  }

  /** A later list of steps replaces an earlier one. */
  void clearSteps() {
    counts.keySet().removeAll(SUMMED);
  }

  boolean isEmpty() {
    return counts.isEmpty();
  }

  boolean has(ResponseMember member) {
    return counts.containsKey(member);
  }

  boolean hasInput() {
    return has(PROMPT) || has(INPUT);
  }

  long get(ResponseMember member) {
    return counts.getOrDefault(member, 0L);
  }

  long input() {
    long stated =
        has(PROMPT) ? get(PROMPT) : get(INPUT) + get(ADDED_CACHE_READ) + get(ADDED_CACHE_WRITE);
    long steps = get(STEP_INPUT) + get(STEP_CACHE_READ) + get(STEP_CACHE_WRITE);
    return Math.max(stated + get(TOOL_PROMPT), steps);
  }

  /** Where a total is larger than its parts, the rest is output, such as unlisted reasoning. */
  long output() {
    return Math.max(Math.max(get(OUTPUT) + get(THOUGHTS), get(STEP_OUTPUT)), get(TOTAL) - input());
  }

  /** Some servers report more cached tokens than input, so the parts are cut to fit. */
  ReportedUsage toUsage(long input, long output, boolean estimated) {
    long read = Math.min(input, largest(INCLUDED_CACHE_READ, ADDED_CACHE_READ, STEP_CACHE_READ));
    long written = largest(INCLUDED_CACHE_WRITE, ADDED_CACHE_WRITE, STEP_CACHE_WRITE);
    return new ReportedUsage(input, read, Math.min(input - read, written), output, estimated);
  }

  private long largest(ResponseMember first, ResponseMember second, ResponseMember third) {
    return Math.max(get(first), Math.max(get(second), get(third)));
  }
}
