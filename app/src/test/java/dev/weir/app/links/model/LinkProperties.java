package dev.weir.app.links.model;

import static dev.weir.app.fuzz.Invariants.fitsAHeader;
import static dev.weir.app.fuzz.Invariants.require;
import static dev.weir.app.fuzz.Invariants.same;
import static dev.weir.app.fuzz.Invariants.unlessRefused;

import java.util.List;

/** The fuzz targets for parsers that only this package can reach. */
public final class LinkProperties {
  private LinkProperties() {}

  public static void urls(String text) throws Exception {
    DestinationUrl url = unlessRefused(LinkException.class, () -> DestinationUrl.parse(text));
    if (url == null) {
      return;
    }
    String location = url.location();
    fitsAHeader(location);
    require(
        location.matches("(?i)https?://[^/?#@\\\\ ]+([/?#]\\S*)?"),
        "a browser sees a plain host",
        location);
    if (url.text().matches("[!-~]+")) {
      same(location, url.text(), "what a header can carry is sent as it was given");
    }
    if (location.length() <= DestinationUrl.MAX_BYTES) {
      same(
          DestinationUrl.parse(location).normal(),
          url.normal(),
          "a Location is the same destination");
      same(
          DestinationUrl.parse(url.normal()).normal(),
          url.normal(),
          "normalising twice changes nothing");
    }
    unlessRefused(
        LinkException.class,
        () -> new Domains(List.of("https://go.example.com/")).requireElsewhere(url));
  }

  public static void slugs(String text) throws Exception {
    String folded = Slug.fold(text);
    same(Slug.fold(folded), folded, "folding twice changes nothing");
    Slug imported = unlessRefused(LinkException.class, () -> Slug.parseImported(text));
    if (imported != null) {
      require(Slug.isPossible(imported.spelling()), "an imported slug can be followed", imported);
    }
    Slug slug = unlessRefused(LinkException.class, () -> Slug.parse(text));
    if (slug == null) {
      return;
    }
    same(Slug.parse(slug.spelling()), slug, "a slug reads back as it is written");
    same(folded, slug.folded(), "a slug is found as it was typed");
    require(Slug.isPossible(text), "a slug can be followed as it was typed", slug);
    Slug suffixed = slug.suffixed(12);
    same(Slug.parse(suffixed.spelling()), suffixed, "a suffixed slug is a slug");
  }
}
