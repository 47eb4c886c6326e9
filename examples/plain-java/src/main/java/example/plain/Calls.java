package example.plain;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.client.ApacheInterceptor;
import dev.weir.client.Attempt;
import dev.weir.client.CallRefusedException;
import dev.weir.client.Estimate;
import dev.weir.client.OkHttpInterceptor;
import dev.weir.client.OutboundCall;
import dev.weir.client.Pushback;
import dev.weir.client.Upstream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import okhttp3.OkHttpClient;
import org.apache.hc.client5.http.impl.ChainElement;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;

/** The recipes of docs/guides/outbound.md. */
final class Calls {
  /** Stands in for a vendor's SDK. */
  interface Sdk {
    Reply chat(String prompt);
  }

  record Reply(String text, long totalTokens) {}

  static final class SdkException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final transient Map<String, String> headers;

    SdkException(int status, Map<String, String> headers, String body) {
      super(body);
      this.status = status;
      this.headers = headers;
    }

    int status() {
      return status;
    }

    String body() {
      return getMessage();
    }

    String header(String name) {
      return headers.get(name);
    }
  }

  private Calls() {}

  static HttpClient jdk(Weir weir) {
    Upstream github = Upstream.of(weir, weir.limiter("github", "4500/hour", "8 concurrent"));
    return github.wrap(HttpClient.newHttpClient());
  }

  static OkHttpClient okHttp(Upstream github) {
    return new OkHttpClient.Builder()
        .addInterceptor(new OkHttpInterceptor(github))
        .retryOnConnectionFailure(false) // Or OkHttp repeats calls by itself, with no permit.
        .build();
  }

  static CloseableHttpClient apache(Upstream api) {
    return HttpClients.custom()
        .addExecInterceptorAfter(ChainElement.REDIRECT.name(), "weir", new ApacheInterceptor(api))
        .disableAutomaticRetries() // Or Apache repeats what Weir has given up on.
        .build();
  }

  static byte[] anyClient(Upstream api, URL url) throws IOException, InterruptedException {
    OutboundCall call = api.newCall("GET", url.getPath());
    while (true) {
      try (Attempt attempt = call.attempt()) {
        try {
          var http = (HttpURLConnection) url.openConnection();
          if (!attempt.responded(Pushback.read(http.getResponseCode(), http::getHeaderField))) {
            return readBody(http);
          }
          http.disconnect();
        } catch (IOException e) {
          if (!attempt.failed(e)) {
            throw e;
          }
        }
      }
    }
  }

  private static byte[] readBody(HttpURLConnection http) throws IOException {
    try (InputStream body = http.getInputStream()) {
      return body.readAllBytes();
    }
  }

  static Upstream sdk(Weir weir) {
    return Upstream.of(weir, weir.limiter("openai", "450/min"))
        .reading(SdkException.class, e -> Pushback.read(e.status(), e::header, e.body()));
  }

  static String chat(Weir weir, Upstream openai, Sdk sdk, String user, String prompt)
      throws CallRefusedException, InterruptedException {
    Limiter perUser = weir.limiter("openai-user", "20/min");
    Limiter tokens = weir.limiter("openai-tokens", "90000/min");

    Estimate estimate = Estimate.of(tokens, "all", prompt.length() / 4 + 500);
    try {
      Reply reply = openai.and(perUser.claim(user)).and(estimate).call(() -> sdk.chat(prompt));
      estimate.settle(reply.totalTokens());
      return reply.text();
    } catch (SdkException e) {
      estimate.settle(0); // The API answered with an error, and did no work.
      throw e;
    }
  }

  static void job(Upstream openai, Sdk sdk, Consumer<Duration> runAgainIn)
      throws CallRefusedException, InterruptedException {
    try {
      openai.within(Duration.ZERO).call(() -> sdk.chat("Summarise the day."));
    } catch (CallRefusedException e) {
      runAgainIn.accept(e.retryAfter());
    } catch (SdkException e) {
      if (e.status() != 429) {
        throw e;
      }
      runAgainIn.accept(openai.readyIn());
    }
  }
}
