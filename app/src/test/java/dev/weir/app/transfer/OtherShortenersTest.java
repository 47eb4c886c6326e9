package dev.weir.app.transfer;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.files.DateReader;
import dev.weir.app.files.InputFile;
import dev.weir.app.files.TableReader;
import dev.weir.app.links.model.PortableLink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OtherShortenersTest extends TransferCase {
  @ParameterizedTest
  @CsvSource({
    "shlink.csv, Shlink, title tags date clicks forwards",
    "shlink-old.csv, Shlink, title tags date clicks forwards",
    "dub.csv, Dub, tags date clicks forwards",
    "dub-old.csv, Dub, date clicks forwards",
    "yourls.csv, YOURLS, title date clicks",
    "yourls-plugin.csv, YOURLS, clicks",
    "yourls.json, YOURLS, title date clicks",
    "kutt.json, Kutt, title date expiry clicks",
    "sink.json, Sink, title date expiry forwards",
    "bitly.csv, Bitly, title date clicks",
    "bitly-old.csv, Bitly, clicks",
    "bitly.json, Bitly, title tags date",
    "rebrandly.csv, Rebrandly, date forwards",
    "rebrandly.json, Rebrandly, title date clicks forwards",
    "plain.csv, a plain table, nothing",
  })
  void anExportIsRecognisedAndAllThatItSaysIsKept(String name, String origin, String has)
      throws IOException {
    assertThat(importing(sample(name)).out())
        .startsWith("Added 2 links from " + origin + ": 0 already there, 0 skipped.");
    List<PortableLink> links = stored(data());
    assertThat(links).extracting(PortableLink::slug).containsExactly("café", "Docs");
    PortableLink link = links.get(0);
    assertThat(link.destination()).isEqualTo("https://example.com/menu?a=1,2");
    assertThat(link.title()).isEqualTo(has.contains("title") ? "Menú" : null);
    assertThat(link.tags()).isEqualTo(has.contains("tags") ? List.of("food", "drink") : List.of());
    assertThat(link.createdAt().equals(Instant.parse("2024-03-25T14:30:00Z")))
        .isEqualTo(has.contains("date"));
    assertThat(link.expiresAt())
        .isEqualTo(has.contains("expiry") ? Instant.parse("2099-01-01T00:00:00Z") : null);
    assertThat(link.clicks()).isEqualTo(has.contains("clicks") ? 1234 : 0);
    assertThat(link.forwardQuery()).isEqualTo(has.contains("forwards"));
    assertThat(links.get(1).clicks()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shlink",
        "shlink-old",
        "dub",
        "dub-old",
        "yourls",
        "yourls-plugin",
        "bitly",
        "bitly-old",
        "rebrandly",
        "plain"
      })
  void aTableReadsTheSameAfterASpreadsheetHasSavedIt(String name) throws IOException {
    String clean = sample(name + ".csv");
    List<PortableLink> expected = read(clean.getBytes(UTF_8));
    assertThat(expected).hasSize(2).doesNotContainNull();
    assertThat(read(("\uFEFF" + clean).getBytes(UTF_8))).isEqualTo(expected);
    assertThat(
            read(
                saved(clean, ";", "25.03.2024 14:30", "02.04.2024 08:00")
                    .getBytes(Charset.forName("windows-1252"))))
        .isEqualTo(expected);
    assertThat(read(saved(clean, "\t", "3/25/24 2:30 PM", "4/2/24 8:00 AM").getBytes(UTF_16)))
        .isEqualTo(expected);
  }

  private static String saved(String clean, String separator, String march, String april) {
    String header = clean.lines().findFirst().orElseThrow();
    return ("My links, in May\n\n"
            + clean.replace(header, header.toUpperCase(Locale.ROOT) + "\n,,"))
        .lines()
        .map(line -> String.join(separator, TableReader.cells(line, ',')))
        .collect(Collectors.joining("\r\n"))
        .replaceAll("2024-03-25[^;\t\r]*", march)
        .replaceAll("2024-04-02[^;\t\r]*", april)
        .replace("1234", "1,234");
  }

  private static List<PortableLink> read(byte[] file) throws IOException {
    InputFile source = InputFile.of("-", new ByteArrayInputStream(file), null).rereadable();
    List<PortableLink> links = new ArrayList<>();
    ImportFile.check(
            source,
            List.of(),
            new DateReader(ZoneOffset.UTC, null),
            ImportOptions.DEFAULTS,
            bytes -> {})
        .forEach(items -> items.forEach(item -> links.add(item.link())));
    return links;
  }

  private static String sample(String name) throws IOException {
    try (InputStream in = OtherShortenersTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
