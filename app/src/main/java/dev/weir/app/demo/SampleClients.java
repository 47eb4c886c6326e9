package dev.weir.app.demo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.app.BackgroundThread;
import dev.weir.app.Failure;
import dev.weir.app.server.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Signs up customers and sends their traffic, over HTTP as any other client would. */
final class SampleClients implements AutoCloseable {
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(30);
  private static final List<String> SLUGS = List.of("docs", "pricing", "status");

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final BackgroundThread thread = new BackgroundThread("weir-demo");
  private final URI gateway;
  private final URI admin;
  private final String adminToken;

  SampleClients(URI gateway, URI admin, String adminToken) {
    this.gateway = gateway;
    this.admin = admin;
    this.adminToken = adminToken;
  }

  /** Makes the API keys and links, and starts the traffic. */
  void start() {
    String shop = signUp("shop", "pro");
    String search = signUp("search", "pro");
    String blog = signUp("blog", "free");
    String scraper = signUp("scraper", "free");
    for (String slug : SLUGS) {
      var link = Map.of("destination_url", "https://example.com/" + slug, "slug", slug);
      setUp("POST", gateway.resolve("/go/api/links"), shop, link);
    }

    every(200, () -> get("/v1/forecast", shop));
    every(2000, () -> get("/v1/forecast", blog));
    // Three callers go over a limit, but not by enough to set off the console's warning.
    every(15_000, () -> IntStream.range(0, 14).forEach(i -> get("/v1/forecast", scraper)));
    every(4000, () -> get("/v1/forecast"));
    every(2000, () -> chat(blog, "sample-small", false));
    every(1000, () -> chat(search, "sample-large", true));
    every(1500, () -> chat(shop, "sample-small", false));
    every(1000, () -> get("/go/" + SLUGS.get(ThreadLocalRandom.current().nextInt(SLUGS.size()))));
  }

  /** Puts a tenant on a plan, and returns a new API key of that tenant. */
  String signUp(String tenant, String plan) {
    setUp("PUT", admin.resolve("/admin/tenants/" + tenant), adminToken, Map.of("plan", plan));
    var key = Map.of("tenant", tenant, "name", "Sample " + tenant);
    return setUp("POST", admin.resolve("/admin/keys"), adminToken, key).path("key").asText();
  }

  @Override
  public void close() {
    thread.closeAndWait();
  }

  private void every(int millis, Runnable request) {
    thread.repeat("Sending sample traffic", Duration.ZERO, Duration.ofMillis(millis), request);
  }

  private void get(String path) {
    send(HttpRequest.newBuilder(gateway.resolve(path)));
  }

  private void get(String path, String apiKey) {
    send(authorized(gateway.resolve(path), apiKey));
  }

  private void chat(String apiKey, String model, boolean streamed) {
    String prompt = "why ".repeat(ThreadLocalRandom.current().nextInt(200, 2000));
    var messages = List.of(Map.of("role", "user", "content", prompt));
    byte[] call = Json.write(Map.of("model", model, "stream", streamed, "messages", messages));
    URI url = gateway.resolve("/ai/v1/chat/completions");
    send(authorized(url, apiKey).POST(BodyPublishers.ofByteArray(call)));
  }

  private JsonNode setUp(String method, URI url, String token, Map<String, String> body) {
    HttpResponse<byte[]> response =
        send(authorized(url, token).method(method, BodyPublishers.ofByteArray(Json.write(body))));
    JsonNode answer = Json.read(response.body());
    if (response.statusCode() >= 300) {
      throw new Failure("Cannot set up the demo: %s %s answered %s".formatted(method, url, answer));
    }
    return answer;
  }

  private static HttpRequest.Builder authorized(URI url, String token) {
    return HttpRequest.newBuilder(url)
        .header("Authorization", "Bearer " + token)
        .header("Content-Type", Json.TYPE);
  }

  private HttpResponse<byte[]> send(HttpRequest.Builder request) {
    try {
      return http.send(request.timeout(REQUEST_TIMEOUT).build(), BodyHandlers.ofByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("The demo was interrupted.", e);
    }
  }
}
