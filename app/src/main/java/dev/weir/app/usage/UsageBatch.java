package dev.weir.app.usage;

import java.util.List;

/**
 * What one transaction adds to the records. It is safe to write again.
 *
 * @param writer names the process that made it
 * @param number rises with each of the writer's batches, which must be written in that order
 */
record UsageBatch(
    String writer, long number, List<Addition> additions, List<Settlement> settlements) {
  /** Amounts to add to one row. {@code units} is negative for a refund. */
  record Addition(RecordId id, long requests, long refused, long units) {}

  /**
   * The differences between a ticket's estimates and its true costs.
   *
   * @param expires when the ticket does, in epoch milliseconds
   * @param confirmed false if the store failed, so that the client may also settle it elsewhere
   */
  record Settlement(long ticket, long expires, boolean confirmed, List<Addition> corrections) {}

  /** The number of requests and settlements. */
  long events() {
    return settlements.size()
        + additions.stream().mapToLong(each -> each.requests + each.refused).sum();
  }
}
