package dev.weir.app.console;

import static dev.weir.app.console.AdminClient.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.database.TestDatabase;
import dev.weir.app.server.Call;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OperatorSearchTest {
  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void theNamedLinkComesFirstThenTheNamedOwnersAndFiltersNarrowThem(TestDatabase kind) {
    Object[] flags =
        kind == TestDatabase.SQLITE ? new Object[0] : new Object[] {"--database", kind.newUri()};
    try (var admin = new AdminClient("rules: {}", flags)) {
      String exact = admin.link("acme", "The oldest", "https://example.com/1");
      JsonNode made = admin.send("POST", "/admin/keys", "tenant", "acme").json();
      String key = made.path("key").asText();
      for (String slug : List.of("owned", "acme-owned")) {
        String body = "{\"slug\": \"%s\", \"destination_url\": \"https://example.com/%1$s\"}";
        admin.served.post("/api/links").header("X-API-Key", key).json(body.formatted(slug)).send();
      }
      String newest = admin.link("acme-sale", "The newest", "https://example.com/2");
      admin.send("PATCH", "/admin/links/" + exact, "pinned", true);
      admin.send("PATCH", "/admin/links/" + newest, "disabled", true);

      for (int limit = 1; limit <= 5; limit++) {
        assertThat(slugs(admin, "q=acme&limit=" + limit))
            .containsExactly("acme", "acme-owned", "owned", "acme-sale");
      }
      assertThat(slugs(admin, "q=/" + exact)).containsExactly("acme");
      assertThat(slugs(admin, "q=/ACME")).startsWith("acme");
      for (String owner : List.of(key, "tenant:acme", "key:" + made.at("/api_key/id").asText())) {
        assertThat(slugs(admin, "q=" + owner)).containsExactly("acme-owned", "owned");
      }
      assertThat(slugs(admin, "disabled=true")).containsExactly("acme-sale");
      assertThat(slugs(admin, "q=acme&pinned=true")).containsExactly("acme");
      assertThat(slugs(admin, "q=acme&pinned=false&disabled=false"))
          .containsExactly("acme-owned", "owned");
      for (String bad : List.of("pinned=yes", "cursor=9")) {
        assertThat(admin.send("GET", "/admin/links?" + bad).problem())
            .isEqualTo("422 invalid_request");
      }

      assertThatAWorkspacesIdFindsItsLinks(admin, admin.served.post("/api/workspaces"));
      assertThatAWorkspacesIdFindsItsLinks(
          admin, admin.served.post("/api/workspaces").header("X-API-Key", key));
    }
  }

  private static void assertThatAWorkspacesIdFindsItsLinks(AdminClient admin, Call create) {
    JsonNode workspace = create.json("{\"name\": \"Agent\"}").send().json();
    String id = workspace.path("id").asText();
    String body = "{\"slug\": \"%s-own\", \"destination_url\": \"https://example.com/\"}";
    new Call("POST", workspace.path("url").asText() + "/api/links").json(body.formatted(id)).send();
    admin.link(id + "-other", "A stranger's", "https://example.com/3");

    assertThat(slugs(admin, "q=" + id)).containsExactly(id + "-own", id + "-other");
  }

  /** Of every page. */
  private static List<String> slugs(AdminClient admin, String query) {
    List<String> slugs = new ArrayList<>();
    String cursor = "";
    do {
      JsonNode page = admin.get("/admin/links?" + query + "&cursor=" + cursor);
      assertThat(page.path("links")).isNotEmpty();
      slugs.addAll(rows(page.path("links"), "slug"));
      cursor = page.path("next_cursor").textValue();
    } while (cursor != null);
    return slugs;
  }
}
