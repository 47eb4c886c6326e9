package dev.weir.app.fuzz;

import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static dev.weir.app.fuzz.Invariants.unlessRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.client.internal.usage.BadCallException;
import dev.weir.client.internal.usage.ModelPath;
import dev.weir.client.internal.usage.ModelRequest;
import dev.weir.client.internal.usage.ReportedUsage;
import dev.weir.client.internal.usage.RequestReader;
import dev.weir.client.internal.usage.UsageChunkRemover;
import dev.weir.client.internal.usage.UsageReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.zip.GZIPOutputStream;

/** The readers of a model call's request and response, whole and in pieces. */
final class MeteringProperties {
  private static final ModelPath CHAT = ModelPath.of("/v1/chat/completions");
  private static final ModelRequest STREAM =
      new ModelRequest("m", true, false, 7, 28, OptionalLong.empty(), 1, null);
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private MeteringProperties() {}

  static void prompts(byte[] body) throws Exception {
    ModelRequest call = readRequest(List.of(body));
    same(readRequest(split(body)), call, "any split reads the same");
    if (call == null) {
      return;
    }
    same(call.bodyBytes(), (long) body.length, "a strict estimate counts every byte");
    JsonNode tree;
    try {
      tree = JSON.readTree(body);
    } catch (IOException e) {
      // The reader checks only the start of a long string, and leaves the rest to the provider.
      require(body.length > 256, "a short body that is accepted is JSON", e);
      return;
    }
    if (tree.hasNonNull("model")) {
      same(call.model(), tree.get("model").textValue(), "the model is the one a server reads");
    }
    if (call.askForUsage() != null) {
      asksForUsage(body, call.askForUsage(), (ObjectNode) tree);
    } else if (tree.path("stream").booleanValue()) {
      require(tree.at("/stream_options/include_usage").booleanValue(), "usage is asked for", tree);
    }
  }

  static void usage(byte[] body) throws IOException {
    Optional<ReportedUsage> usage = readResponse(null, List.of(body));
    same(readResponse(null, split(body)), usage, "any split reads the same");
    same(readResponse("gzip", split(gzip(body))), usage, "gzip reads the same");
    usage.ifPresent(MeteringProperties::addsUp);
    readResponse("gzip", split(body)).ifPresent(MeteringProperties::addsUp);

    var reader = new UsageReader(null);
    var remover = new UsageChunkRemover(reader);
    var passed = new ByteArrayOutputStream();
    split(body).forEach(piece -> passed.writeBytes(remover.read(piece, false)));
    passed.writeBytes(remover.read(new byte[0], true));
    same(reader.finish(STREAM, true), usage, "removing the usage chunk changes no count");
    String text = new String(body, ISO_8859_1);
    if (!text.matches("(?s).*(usage|eval_count|timings|\\\\u).*")) {
      same(passed.toString(ISO_8859_1), text, "a response without usage passes as it is");
    }
  }

  private static void asksForUsage(byte[] body, ModelRequest.Edit edit, ObjectNode tree)
      throws IOException {
    var text = new StringBuilder(new String(body, ISO_8859_1));
    int end = edit.offset() + edit.removed().length();
    same(text.substring(edit.offset(), end), edit.removed(), "an edit can be undone");
    text.replace(edit.offset(), end, edit.inserted());
    tree.withObjectProperty("stream_options").put("include_usage", true);
    same(JSON.readTree(text.toString().getBytes(ISO_8859_1)), tree, "nothing else changes");
  }

  private static void addsUp(ReportedUsage usage) {
    require(
        usage.output() >= 0
            && usage.cachedInput() >= 0
            && usage.cacheWrite() >= 0
            && usage.cachedInput() + usage.cacheWrite() <= usage.input(),
        "the parts fit in the totals",
        usage);
  }

  private static ModelRequest readRequest(List<byte[]> pieces) throws Exception {
    return unlessRefused(
        BadCallException.class,
        () -> {
          var reader = new RequestReader(CHAT);
          pieces.forEach(piece -> reader.read(piece, 0, piece.length));
          return reader.finish();
        });
  }

  private static Optional<ReportedUsage> readResponse(String encoding, List<byte[]> pieces) {
    var reader = new UsageReader(encoding);
    pieces.forEach(piece -> reader.read(piece, 0, piece.length));
    return reader.finish(STREAM, true);
  }

  private static List<byte[]> split(byte[] body) {
    var random = new Random(Arrays.hashCode(body));
    int maxLength = 1 << random.nextInt(7);
    List<byte[]> pieces = new ArrayList<>();
    for (int start = 0, end; start < body.length; start = end) {
      end = Math.min(body.length, start + 1 + random.nextInt(maxLength));
      pieces.add(Arrays.copyOfRange(body, start, end));
    }
    return pieces;
  }

  private static byte[] gzip(byte[] body) throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(zipped)) {
      gzip.write(body);
    }
    return zipped.toByteArray();
  }
}
