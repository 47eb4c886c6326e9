package dev.weir.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.server.Reply;
import dev.weir.app.server.Wire;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

class HeadersTest extends GatewayCase {
  private static final String BEHIND_PROXY =
      """
      plans: [free, pro]
      callers:
        trusted-proxies: [127.0.0.1]
        headers: {user: X-User, tenant: X-Org, plan: X-Plan}
      """
          + OPEN;

  @Test
  void aClientCannotSpeakForTheGatewayOrTheConnection() {
    start(OPEN);
    ask(
        "GET //a/..b/B;x/%2ec/caf\u00c3\u00a9?q={|}",
        "Authorization: Bearer theirs",
        "Cookie: a=1",
        "Cookie: b=\u00e9",
        "X-Request-Id: r1",
        "X-Weir-Caller: user:admin",
        "x_weir_plan: pro",
        "X.Weir.Tenant: big",
        "X-Forwarded-For: 1.2.3.4",
        "X-Forwarded-Proto: https",
        "X-Real-IP: 1.2.3.4",
        "Forwarded: for=1.2.3.4",
        "Connection: Upgrade, X-Hop, X-Weir-Caller",
        "X-Hop: 1",
        "Upgrade: h2c",
        "Keep-Alive: 5",
        "Proxy-Authorization: Basic eDp5");
    assertThat(api.lastHead())
        .containsExactly(
            "GET //a/..b/B;x/%2ec/caf\u00c3\u00a9?q={|} HTTP/1.1",
            "Host: 127.0.0.1:" + api.port(),
            "Authorization: Bearer theirs",
            "Cookie: a=1",
            "Cookie: b=\u00e9",
            "X-Request-Id: r1",
            "X-Forwarded-For: 127.0.0.1",
            "X-Forwarded-Proto: http",
            "X-Forwarded-Host: shop.example",
            "X-Weir-Caller: ip:127.0.0.1",
            "X-Weir-Plan: anonymous",
            "Via: 1.1 weir");
  }

  @Test
  void whatATrustedProxySaidIsKeptAndAddedTo() {
    start(BEHIND_PROXY, "--preserve-host");
    ask(
        "GET /",
        "X-Forwarded-For: 203.0.113.7",
        "X-Forwarded-Proto: https",
        "Forwarded: for=203.0.113.7",
        "X-User: Zo\u00eb 1",
        "X-Org: acme",
        "X-Plan: pro",
        "X-Weir-Tenant: other");
    assertThat(api.lastHead())
        .contains(
            "Host: shop.example",
            "X-Forwarded-For: 203.0.113.7, 127.0.0.1",
            "X-Forwarded-Proto: https",
            "Forwarded: for=203.0.113.7",
            "Forwarded: for=127.0.0.1",
            "X-Weir-Caller: user:Zo%C3%AB%201",
            "X-Weir-Tenant: acme",
            "X-Weir-Plan: pro")
        .doesNotContain("X-Forwarded-Proto: http", "X-Weir-Tenant: other");
  }

  @Test
  void someoneElsesApiLearnsNothingOfTheCaller() {
    start(BEHIND_PROXY, "--hide-caller");
    ask("GET /", "X-Forwarded-For: 203.0.113.7", "X-Forwarded-Host: inside", "X-Request-Id: r1");
    assertThat(api.lastHead())
        .containsExactly("GET / HTTP/1.1", "Host: 127.0.0.1:" + api.port(), "X-Request-Id: r1");
  }

  @Test
  void theResponseKeepsItsHeadersAndGainsTheLimits() throws IOException {
    start(OPEN);
    api.answers(
        (head, wire) ->
            wire.send("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n")
                .send(
                    FakeApi.response(
                        418,
                        "tea",
                        "Set-Cookie: a=1",
                        "Set-Cookie: b=2",
                        "Connection: X-Hop",
                        "X-Hop: 1",
                        "Keep-Alive: timeout=5",
                        "X-RateLimit-Limit: 7")));
    Reply reply;
    try (Wire client = open("GET /")) {
      assertThat(client.head()).isEqualTo("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n");
      reply = client.reply();
    }
    assertThat(reply.status()).isEqualTo(418);
    assertThat(reply.body()).isEqualTo("tea");
    assertThat(reply.headers("Set-Cookie")).containsExactly("a=1", "b=2");
    assertThat(reply.headers("X-RateLimit-Limit")).containsExactly("1000");
    assertThat(reply.toString()).doesNotContain("X-Hop", "Keep-Alive");
  }

  @Test
  void aBasePathIsAddedAndCannotBeLeft() {
    start(OPEN, "--upstream", api.url() + "/v1/");
    api.answers(
        (head, wire) -> wire.send(FakeApi.response(302, "", "Location: " + api.url() + "/v1/b?c")));
    assertThat(ask("GET /a..b?x=/../").header("Location")).isEqualTo("/b?c");
    assertThat(api.lastHead()).first().isEqualTo("GET /v1/a..b?x=/../ HTTP/1.1");
    for (String path : new String[] {"/../admin", "/%2E%2e/admin", "/a/..;/x", "/..%2fadmin"}) {
      assertThat(ask("GET " + path).problem()).isEqualTo("400 bad_request");
    }
  }

  @Test
  void aRedirectToTheUpstreamsRootIsOneToTheGateways() {
    var bare = new UrlRewriter(UpstreamUrl.of(URI.create("http://app:3000")), "", "/", null, false);
    assertThat(bare.toGateway("http://app:3000")).isEqualTo("/");
    assertThat(bare.toGateway("http://app:3000?next=a")).isEqualTo("/?next=a");
    assertThat(bare.toGateway("?page=2")).isEqualTo("?page=2");
    var based =
        new UrlRewriter(UpstreamUrl.of(URI.create("http://app:3000/v1")), "", "/", null, false);
    assertThat(based.toGateway("/v1")).isEqualTo("/");
    assertThat(based.toGateway("http://app:3000/v1#top")).isEqualTo("/#top");
    assertThat(based.toGateway("/v10")).isEqualTo("/v10");
  }

  @Test
  void onlyARedirectToTheUpstreamItselfIsRewritten() {
    var origin =
        new UrlRewriter(UpstreamUrl.of(URI.create("http://my_app:3000")), "", "/", null, false);
    assertThat(origin.toGateway("http://my_app:3000/a")).isEqualTo("/a");
    for (String other :
        new String[] {"http://my_app:30001/a", "http://my_app:3000//evil.example", "b", "//c/d"}) {
      assertThat(origin.toGateway(other)).isEqualTo(other);
    }
  }
}
