package dev.weir.app.linksweb;

import dev.weir.app.links.LinkException;
import dev.weir.app.links.Links;
import dev.weir.app.linksweb.mcp.McpEndpoint;
import dev.weir.app.server.Assets;
import dev.weir.app.server.Routes;
import dev.weir.http.Guard;
import java.net.URI;
import java.util.function.Supplier;

/** The link service's routes. */
public final class LinksWeb {
  private final Links links;
  private final Guard guard;
  private final Site site;
  private final boolean keyed;

  /** With {@code keyed}, only a caller that the guard has verified may make links. */
  public LinksWeb(Links links, Guard guard, Supplier<URI> publicUrl, boolean keyed) {
    this.links = links;
    this.guard = guard;
    this.site = new Site(publicUrl);
    this.keyed = keyed;
  }

  public void addTo(Routes routes, String version) {
    var api = new LinkApi(links, site, new WrongProofs(guard), keyed);
    var pages = new Pages(site, keyed);
    var description = new OpenApi(version);
    var mcp = new McpEndpoint(new LinkTools(api, description), version, RestApi.LARGEST_BODY);
    String guide = guide();

    new RestApi(api, links, site).addTo(routes);
    pages.addTo(routes);
    routes
        .get("/openapi.json", x -> x.sendJson(200, description.servedAt(site.base())))
        .get(
            "/llms.txt",
            x -> x.send(200, "text/plain; charset=utf-8", guide.replace("{base}", site.base())))
        .selfGuarded(
            "/mcp",
            x -> {
              site.refuseOtherOrigins(x);
              mcp.handle(x);
            })
        .otherwise(new Redirects(links, guard, site, pages))
        .translate(LinkException.class, LinkApi::problem);
  }

  private String guide() {
    return Assets.text(LinksWeb.class, "llms.txt")
        .replace(
            "{access}",
            keyed ? "Making a link here needs an API key." : "An API key is optional here.");
  }
}
