package dev.weir.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.Claim;
import dev.weir.Limit;
import dev.weir.client.CallOptions.TokenCounter;
import dev.weir.client.internal.usage.BadCallException;
import dev.weir.client.internal.usage.ModelPath;
import dev.weir.client.internal.usage.ModelRequest;
import dev.weir.client.internal.usage.RequestReader;
import dev.weir.internal.TokenEstimate;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** A call to a model whose tokens are counted: what it reserves, and the body to send. */
final class MeteredRequest {
  /** An adapter sends {@code identity} in it, since a chunk cannot be cut from compressed bytes. */
  static final String ACCEPT_ENCODING = "Accept-Encoding";

  final ModelRequest asked;
  final byte[] body;

  /** Whether the body now asks for a usage chunk that the caller does not expect. */
  final boolean edited;

  MeteredRequest(Upstream upstream, String path, byte[] given) {
    this.asked = read(ModelPath.of(path), given);
    ModelRequest.Edit edit = upstream.options.askUsage ? asked.askForUsage() : null;
    this.edited = edit != null;
    this.body = edit == null ? given : apply(edit, given);
  }

  /** Whether this request's tokens are counted, so that its body has to be read. */
  static boolean isNeeded(Upstream upstream, String method, String path) {
    return !upstream.options.tokenCounters.isEmpty() && ModelPath.isCertainModelCall(method, path);
  }

  /** The claim, together with what this request reserves on each of these counters. */
  Claim reserving(Claim claim, List<TokenCounter> counters) {
    return reserving(claim, counters, asked);
  }

  /** As {@link #reserving(Claim, List)}, for a short prompt with no cap on its output. */
  static Claim reservingForSmallCall(Claim claim, List<TokenCounter> counters) {
    return reserving(claim, counters, ModelRequest.unread(0));
  }

  private static Claim reserving(Claim claim, List<TokenCounter> counters, ModelRequest asked) {
    long estimate =
        TokenEstimate.input(asked.inputTokens())
            + TokenEstimate.output(asked.outputCap().orElse(-1));
    Claim whole = claim;
    for (TokenCounter counter : counters) {
      whole = whole.and(reservation(counter, estimate));
    }
    return whole;
  }

  /** A rough estimate must not make a call that may well fit into one that never can. */
  private static Claim reservation(TokenCounter counter, long estimate) {
    long capacity =
        counter.limiter().limits().stream()
            .filter(Limit::isRate)
            .mapToLong(Limit::capacity)
            .min()
            .orElse(estimate);
    return counter.limiter().claim(counter.key()).cost(Math.min(estimate, Math.max(1, capacity)));
  }

  private static ModelRequest read(ModelPath path, byte[] body) {
    try {
      var reader = new RequestReader(path);
      reader.read(body, 0, body.length);
      return reader.finish();
    } catch (BadCallException e) {
      // The body is the application's own, so the API is left to judge it.
      return ModelRequest.unread(body.length);
    }
  }

  private static byte[] apply(ModelRequest.Edit edit, byte[] body) {
    int rest = edit.offset() + edit.removed().length();
    var edited = new ByteArrayOutputStream(body.length + edit.inserted().length());
    edited.write(body, 0, edit.offset());
    edited.writeBytes(edit.inserted().getBytes(US_ASCII));
    edited.write(body, rest, body.length - rest);
    return edited.toByteArray();
  }
}
