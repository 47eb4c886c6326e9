package dev.weir.client.internal.usage;

import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;

/** Estimates a request's input tokens from its JSON, whatever the provider's format. */
final class InputEstimate {
  /** Providers charge an image by its pixels, at about this, and never by its base64. */
  private static final int TOKENS_PER_FILE = 1000;

  private static final Set<String> FILE_MEMBERS =
      Set.of("data", "bytes", "images", "file_data", "url", "image_url", "file_url");

  /** Earlier reasoning that is handed back encrypted. */
  private static final Set<String> OPAQUE_MEMBERS =
      Set.of("signature", "thoughtSignature", "thought_signature", "encrypted_content");

  /** A client chooses the names inside these, and the model reads all of it as text. */
  private static final Set<String> SCHEMAS =
      Set.of("tools", "functions", "response_format", "text");

  private static final Pattern ENCODED = Pattern.compile("data:[^,]*;base64,.*|[\\w+/=-]+");

  private long textBytes;
  private long otherTokens;
  private boolean inSchema;

  void add(JsonToken token, JsonScanner scanner) throws IOException {
    if (token.isNumeric()) {
      otherTokens++; // An input may be a list of token ids.
    } else if (token == JsonToken.FIELD_NAME) {
      textBytes += scanner.textBytes();
      if (scanner.container().getNestingDepth() == 1) {
        inSchema = SCHEMAS.contains(scanner.text());
      }
    } else if (token == JsonToken.VALUE_STRING) {
      String name = scanner.isShortened() && !inSchema ? memberName(scanner.container()) : "";
      if (FILE_MEMBERS.contains(name) && ENCODED.matcher(scanner.text()).matches()) {
        otherTokens += TOKENS_PER_FILE;
      } else if (!OPAQUE_MEMBERS.contains(name)) {
        textBytes += scanner.textBytes();
      }
    }
  }

  long tokens() {
    return ReportedUsage.estimateTokens(textBytes) + otherTokens;
  }

  /** The name of the member that has this value, or has the array that holds it. */
  private static String memberName(JsonStreamContext container) {
    String name = (container.inArray() ? container.getParent() : container).getCurrentName();
    return name == null ? "" : name;
  }
}
