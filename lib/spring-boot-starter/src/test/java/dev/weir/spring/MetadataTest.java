package dev.weir.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.http.Policy;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.core.io.ClassPathResource;

/** An IDE offers the keys that exist. */
class MetadataTest {
  @Test
  void everyTypeThatTheMetadataNamesExists() throws IOException {
    String json =
        new ClassPathResource("META-INF/spring-configuration-metadata.json")
            .getContentAsString(UTF_8);

    assertThat(JsonParserFactory.getJsonParser().parseMap(json).get("properties").toString())
        .contains(MetadataTypes.Rule.class.getName(), MetadataTypes.Upstream.class.getName());
  }

  @Test
  void theKeysOfAnUpstreamAndOfARuleAreThoseThatAreRead() {
    assertThat(keys(MetadataTypes.Upstream.class))
        .containsExactlyInAnyOrderElementsOf(RateLimits.UPSTREAM_KEYS);

    var strange = Map.of("rules", Map.of("a", Map.of("zzzzzzzzzz", "1")));
    String message = catchThrowable(() -> Policy.of(strange, "weir")).getMessage();
    List<String> gatewayOnly =
        List.of("model", "record", "warn-at", "follow-upstream", "max-pause");
    assertThat(message.replaceAll(".*one of: |\\.$", "").split(", "))
        .filteredOn(key -> !gatewayOnly.contains(key))
        .containsExactlyInAnyOrderElementsOf(keys(MetadataTypes.Rule.class));
  }

  private static List<String> keys(Class<?> hints) {
    return Stream.of(hints.getMethods())
        .map(
            setter ->
                setter
                    .getName()
                    .substring(3)
                    .replaceAll("\\B([A-Z])", "-$1")
                    .toLowerCase(Locale.ROOT))
        .toList();
  }
}
