package dev.weir.app.linksweb.api;

import static dev.weir.app.linksweb.LinkService.parse;
import static dev.weir.app.linksweb.LinkService.to;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.app.linksweb.LinkService;
import dev.weir.app.server.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What {@code /llms.txt} and {@code /openapi.json} say is so. */
class ApiDescriptionTest {
  @AutoClose private static final LinkService weir = LinkService.roomy();

  @Test
  void everyRequestInTheGuideForAgentsWorksAsWritten() {
    String guide = weir.served.get("/llms.txt").send().body();
    List<MatchResult> requests =
        Pattern.compile(
                "(?m)^    ([A-Z]+) "
                    + Pattern.quote(weir.served.url())
                    + "(\\S+)(?:\n    (\\{.*))?")
            .matcher(guide)
            .results()
            .toList();
    String hint = parse(requests.get(1).group(3)).path("owner_hint").asText();
    String id = "";

    for (MatchResult request : requests) {
      JsonNode body =
          request.group(3) == null ? MissingNode.getInstance() : parse(request.group(3));
      Reply reply =
          weir.send(
              request.group(1), request.group(2).replace("{id}", id), body, "X-Owner-Hint", hint);
      assertThat(reply.status()).as("%s: %s", request.group(), reply).isBetween(200, 204);
      id = id.isEmpty() ? reply.json().at("/link/id").asText() : id;
    }
    for (Operation operation : Operation.values()) {
      operation.fields().forEach(field -> assertThat(guide).contains(field));
      assertThat(guide).contains(operation.pattern.replace("{slug}", ""));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theDocumentNamesExactlyTheFieldsThatAnOperationTakes(Operation operation) {
    var document = new OpenApi("1");
    List<String> described = new ArrayList<>();
    document
        .describe(operation)
        .at("/requestBody/content/application~1json/schema/properties")
        .fieldNames()
        .forEachRemaining(described::add);
    document.parameters(operation).stream()
        .filter(parameter -> parameter.path("in").asText().equals("query"))
        .forEach(parameter -> described.add(parameter.path("name").asText()));

    assertThat(described).containsExactlyInAnyOrderElementsOf(operation.fields());
  }

  @Test
  void theCheckOfResponsesCatchesAFieldThatIsMissingOrUndescribed() {
    JsonNode schema = parse("{'$ref': '#/components/schemas/Outcome'}");
    ObjectNode real = (ObjectNode) weir.create(to("https://example.com/")).json();
    ObjectNode more = real.deepCopy();
    more.withObject("/link").put("surprise", 1);

    assertThat(weir.contract.faults(schema, more)).hasSize(1);
    assertThat(weir.contract.faults(schema, real.without("message"))).hasSize(1);
  }
}
