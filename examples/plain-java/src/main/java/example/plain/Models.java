package example.plain;

import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.core.RequestOptions;
import com.anthropic.core.http.Headers;
import com.anthropic.core.http.HttpClient;
import com.anthropic.core.http.HttpRequest;
import com.anthropic.core.http.HttpResponse;
import com.anthropic.core.http.Interceptor;
import com.anthropic.errors.AnthropicIoException;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.client.Attempt;
import dev.weir.client.OkHttpInterceptor;
import dev.weir.client.OutboundCall;
import dev.weir.client.Pushback;
import dev.weir.client.Upstream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.function.Function;
import okhttp3.Request;

/** The recipes of docs/guides/outbound.md for model SDKs. */
final class Models {
  private Models() {}

  static OpenAIOkHttpClient.Builder openAi(Weir weir) {
    Upstream openai =
        Upstream.of(weir, weir.limiter("openai", "450/min", "20 concurrent"))
            .countTokens(weir.limiter("openai-tokens", "90000/min"), "all");
    return OpenAIOkHttpClient.builder()
        .addInterceptor(new OkHttpInterceptor(openai))
        .maxRetries(0); // Weir retries, with a permit for each attempt.
  }

  static OpenAIOkHttpClient.Builder openAiForUsers(Upstream openai, Limiter userTokens) {
    return OpenAIOkHttpClient.builder()
        .addInterceptor(
            chain -> {
              String user = Objects.toString(chain.request().header("User"), "nobody");
              Upstream variant = openai.countTokens(userTokens, user);
              Request.Builder request = chain.request().newBuilder().removeHeader("User");
              return chain.proceed(request.tag(Upstream.class, variant).build());
            })
        .addInterceptor(new OkHttpInterceptor(openai))
        .maxRetries(0);
  }

  static AnthropicOkHttpClient.Builder anthropic(Upstream claude) {
    return AnthropicOkHttpClient.builder()
        .addInterceptor(
            Interceptor.syncOnly((http, request, options) -> send(claude, http, request, options)))
        .maxRetries(0);
  }

  private static HttpResponse send(
      Upstream claude, HttpClient http, HttpRequest given, RequestOptions options) {
    HttpRequest request = given.buffered();
    var body = new ByteArrayOutputStream();
    request.body().ifPresent(content -> content.writeTo(body));
    String path = "/" + String.join("/", request.pathSegments());
    OutboundCall call = claude.newCall(request.method().name(), path, body.toByteArray());
    try {
      while (true) {
        Attempt attempt = call.attempt();
        try {
          HttpResponse response = report(attempt, http.execute(request, options));
          if (response != null) {
            return response;
          }
        } catch (IOException | RuntimeException e) {
          try (attempt) {
            if (!attempt.failed(e)) {
              throw e;
            }
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AnthropicIoException("Interrupted while waiting for room.", e);
    } catch (IOException e) {
      throw new AnthropicIoException(e.getMessage(), e);
    }
  }

  /** The response for the SDK, which holds the attempt until it is closed. Null to retry. */
  private static HttpResponse report(Attempt attempt, HttpResponse response) throws IOException {
    int status = response.statusCode();
    Function<String, String> headers = name -> String.join(",", response.headers().values(name));
    if (status < 300) {
      attempt.responded(Pushback.read(status, headers));
      return new Reply(status, response.headers(), attempt.wrap(response.body()));
    }
    try (response) {
      byte[] error = response.body().readAllBytes();
      String text = new String(error, StandardCharsets.UTF_8);
      boolean retry = attempt.responded(Pushback.read(status, headers, text));
      attempt.close();
      return retry ? null : new Reply(status, response.headers(), new ByteArrayInputStream(error));
    }
  }

  private record Reply(int statusCode, Headers headers, InputStream body) implements HttpResponse {
    @Override
    public void close() {
      try {
        body.close();
      } catch (IOException e) {
        throw new AnthropicIoException("The response could not be closed.", e);
      }
    }
  }
}
