package dev.weir.app.linksweb.api;

import dev.weir.app.linksweb.site.PublicUrl;
import java.util.List;

/** The calls of the API. REST serves each at its path, and each MCP tool stands for one. */
public enum Operation {
  CREATE_LINK(
      "POST",
      "/api/links",
      "destination_url slug owner_hint on_conflict force ttl_seconds expires_at max_clicks title"
          + " tags forward_query soft_ownership manage_secret reuse domain password starts_at"
          + " replace_query"),
  CREATE_LINKS("POST", "/api/links/batch", "links owner_hint soft_ownership"),
  LIST_LINKS("GET", "/api/links", "q tag destination_url cursor limit"),
  GET_LINK("GET", "/api/links/{id}", ""),
  UPDATE_LINK(
      "PATCH",
      "/api/links/{id}",
      "destination_url slug owner_hint on_conflict force ttl_seconds expires_at title tags"
          + " forward_query domain password starts_at replace_query remove"),
  DELETE_LINK("DELETE", "/api/links/{id}", ""),
  GET_STATS("GET", "/api/links/{id}/stats", "from to tz"),
  TOTAL_STATS("GET", "/api/stats", "tag from to tz"),
  CREATE_TOKEN("POST", "/api/links/{id}/tokens", "owner_hint"),
  CHECK_SLUG("GET", "/api/slugs/{slug}", "domain");

  /** The fields that an update can take off a link. */
  public static final List<String> REMOVABLE =
      List.of("slug", "title", "tags", "expires_at", "password", "starts_at");

  public final String method;
  final String pattern;
  private final String fields;

  Operation(String method, String pattern, String fields) {
    this.method = method;
    this.pattern = pattern;
    this.fields = fields;
  }

  /** The fields that the body may hold or, for a GET, the query parameters. */
  public List<String> fields() {
    return fields.isEmpty() ? List.of() : List.of(fields.split(" "));
  }

  boolean writes() {
    return !method.equals("GET");
  }

  /** The name of the path's parameter; empty if it has none. */
  public String pathParameter() {
    int open = pattern.indexOf('{');
    return open < 0 ? "" : pattern.substring(open + 1, pattern.indexOf('}'));
  }

  public String path(String value) {
    return pattern.replace("{" + pathParameter() + "}", PublicUrl.encode(value));
  }
}
