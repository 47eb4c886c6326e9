package dev.weir.app.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import dev.weir.app.Logged;
import dev.weir.app.identity.LookupProperties;
import dev.weir.app.links.model.LinkProperties;
import dev.weir.app.persistence.SavedUsageProperties;
import dev.weir.app.usage.UsageCodecProperties;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;

/** The fuzz targets. Each takes any bytes, and throws if a parser breaks an invariant on them. */
enum FuzzTarget {
  NOTATION(text(LimitProperties::notation)),
  TICKETS(LimitProperties::tickets),
  UPSTREAM(text(LimitProperties::upstreamHeaders)),
  STORES(text(LimitProperties::storeUris)),
  PROMPTS(MeteringProperties::prompts),
  USAGE(MeteringProperties::usage),
  POLICY(text(GuardProperties::policy)),
  ADDRESSES(text(GuardProperties::addresses)),
  PATHS(text(GuardProperties::paths)),
  URLS(text(LinkProperties::urls)),
  SLUGS(text(LinkProperties::slugs)),
  LOGS(FileProperties::logs),
  IMPORTS(FileProperties::imports),
  API(ServerProperties::api),
  MCP(ServerProperties::mcp),
  JWT(TokenProperties::jwt),
  DECISIONS(DecisionProperties::decisions),
  HOOKS(DecisionProperties::hooks),
  FORMATS(text(FileProperties::logFormats)),
  LOOKUPS(LookupProperties::answers),
  ADMIN(AdminProperties::admin),
  WORKSPACES(AdminProperties::workspaces),
  HTTP1(RequestProperties::http1),
  HTTP2(RequestProperties::http2),
  REPLIES1(ResponseProperties::http1),
  REPLIES2(ResponseProperties::http2),
  SAVED(SavedUsageProperties::damagedFile),
  ROWS(RowProperties::rows),
  JOURNAL(UsageCodecProperties::additions);

  interface Property<T> {
    void check(T input) throws Exception;
  }

  @SuppressWarnings("ImmutableEnumChecker") // A reference to a static method.
  private final Property<byte[]> property;

  FuzzTarget(Property<byte[]> property) {
    this.property = property;
  }

  void check(byte[] input) throws Exception {
    try (var log = new Logged("dev.weir")) {
      property.check(input);
      for (ILoggingEvent event : log.events) {
        // A server's own threads do not throw to the fuzzer.
        if (event.getLevel().equals(Level.ERROR) && event.getThrowableProxy() != null) {
          throw new AssertionError(
              event.getFormattedMessage()
                  + " "
                  + ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
      }
    }
  }

  /**
   * The seed inputs, one on each line of {@code NAME.txt}, with Java's escapes for line breaks and
   * odd bytes.
   */
  List<byte[]> seeds() throws IOException {
    try (InputStream file = FuzzTarget.class.getResourceAsStream(this + ".txt")) {
      return new String(file.readAllBytes(), ISO_8859_1)
          .lines()
          .map(line -> line.translateEscapes().getBytes(ISO_8859_1))
          .toList();
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static Property<byte[]> text(Property<String> property) {
    return bytes -> property.check(new String(bytes, UTF_8));
  }
}
