package dev.weir.app.gateway;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.app.BadInput;
import dev.weir.app.Logged;
import dev.weir.app.cli.Served;
import dev.weir.app.server.TestLoop;
import dev.weir.app.server.transport.NettyTransport;
import dev.weir.testing.Eventually;
import dev.weir.testing.Ports;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One gateway with TLS of its own is the HTTPS upstream of another. */
class TlsTest extends GatewayCase {
  @TempDir static Path folder;

  @BeforeAll
  static void makeCertificates() throws Exception {
    TestCertificate.make(folder, "ec", TestCertificate.EC, "localhost");
    TestCertificate.make(folder, "rsa", TestCertificate.RSA, "localhost");
  }

  @Test
  void bothEndsSpeakTlsAndTheUpstreamsNameIsChecked() {
    start(OPEN, "--tls-cert", cert("ec"), "--tls-key", key("ec"));
    assertThat(through("localhost", cert("ec"))).isEqualTo(200);
    assertThat(api.lastHead()).contains("X-Forwarded-Proto: https");
    try (var log = new Logged("dev.weir.app.gateway")) {
      assertThat(through("127.0.0.1", cert("ec"))).isEqualTo(502);
      assertThat(log.lines()).anyMatch(line -> line.contains("names matching IP address"));
    }
    assertThat(through("localhost", cert("rsa"))).isEqualTo(502);
    assertThat(api.heads()).hasSize(1);
  }

  @Test
  void aRenewedCertificateIsServedWithNoRestart() throws IOException {
    Files.copy(cert("ec"), cert("live"));
    Files.copy(key("ec"), key("live"));
    start(OPEN, "--tls-cert", cert("live"), "--tls-key", key("live"));
    Files.copy(cert("rsa"), cert("live"), REPLACE_EXISTING);
    Files.copy(key("rsa"), key("live"), REPLACE_EXISTING);
    try (Served front = front("localhost", cert("rsa"))) {
      Eventually.until("it is served", () -> front.get("/").send().status() == 200);
    }
  }

  @Test
  void oneFileWithBothPartsReadsAsAnEditorSavedIt() throws IOException {
    String both = "Bag Attributes\n" + Files.readString(cert("rsa")) + Files.readString(key("rsa"));
    Path file = Files.writeString(cert("both"), both.replace("\n", " \r\n"), UTF_16);
    start(OPEN, "--tls-cert", file, "--tls-key", file);
    assertThat(through("localhost", file)).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ec", "rsa"})
  void aKeyInOpenSslsOlderFormIsRead(String kind) throws Exception {
    TestCertificate.openssl(folder, "pkey -traditional -in %s.key -out old.key".formatted(kind));
    assertThat(Files.readString(key("old"))).contains(kind.toUpperCase(Locale.ROOT) + " PRIVATE");

    start(OPEN, "--tls-cert", cert(kind), "--tls-key", key("old"));
    assertThat(through("localhost", cert(kind))).isEqualTo(200);
  }

  @Test
  void aNameWithAnUnderscoreIsCheckedLikeAnyOther() throws Exception {
    TestCertificate own = TestCertificate.make(folder, "compose", TestCertificate.EC, "my_app");
    start(OPEN, "--tls-cert", own.chain(), "--tls-key", own.key());
    EventLoopGroup group = NettyTransport.newEventLoops(1, "test");
    try {
      assertThat(connect(group.next(), "my_app", own.chain()).cause()).isNull();
      assertThat(connect(group.next(), "your_app", own.chain()).cause())
          .hasMessageContaining("your_app");
      assertThat(connect(group.next(), "my_app", cert("ec")).cause())
          .isInstanceOf(SSLException.class);
    } finally {
      group.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
    }
  }

  private Future<UpstreamConnection> connect(EventLoop loop, String host, Path trusted)
      throws Exception {
    var url = UpstreamUrl.of(URI.create("https://" + host + ":" + weir.port()));
    var connector =
        new UpstreamConnector(
            TestLoop.context(loop, System::nanoTime),
            url,
            null,
            UpstreamTls.of(url, trusted, /* allowsHttp2= */ true),
            name -> loop.newSucceededFuture(List.of(InetAddress.getLoopbackAddress())));
    return loop.submit(connector::connect).get().await();
  }

  @Test
  void anExpiredCertificateEarnsAWarningAndAnUnsupportedKeyAnError() throws Exception {
    TestCertificate.openssl(folder, "req -new -key ec.key -subj /CN=expired -out expired.csr");
    TestCertificate.openssl(
        folder, "x509 -req -in expired.csr -key ec.key -days -1 -out expired.pem");
    try (var log = new Logged("dev.weir.app.server")) {
      start(OPEN, "--tls-cert", cert("expired"), "--tls-key", key("ec"));
      assertThat(log.lines()).anyMatch(line -> line.contains("expired.pem is valid only from"));
    }
    TestCertificate edwards = TestCertificate.make(folder, "ed", "ed25519", "localhost");
    assertThatThrownBy(() -> start(OPEN, "--tls-cert", edwards.chain(), "--tls-key", edwards.key()))
        .hasMessageContaining("Use an RSA or EC key");
  }

  @Test
  void aFailureToConnectIsLoggedWithWhatToDo() {
    start(OPEN, "--tls-cert", cert("ec"), "--tls-key", key("ec"));
    assertThat(failureOf("https://localhost:" + weir.port())).contains("--upstream-ca");
    assertThat(failureOf("https://localhost:" + weir.adminPort())).contains("does not speak TLS");
    assertThat(failureOf("http://localhost:" + Ports.free()))
        .contains("it does not accept connections (connection refused)");
  }

  private static String failureOf(String upstream) {
    try (var log = new Logged("dev.weir.app.gateway");
        Served front = Served.start("--upstream", upstream)) {
      assertThat(front.get("/").send().status()).isEqualTo(502);
      return String.join("\n", log.lines());
    }
  }

  @Test
  void theWrongFilesAreNamedAtTheStart() {
    assertThatThrownBy(() -> start(OPEN, "--tls-cert", cert("ec"), "--tls-key", key("rsa")))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("rsa.key is not");
    assertThatThrownBy(() -> start(OPEN, "--tls-cert", key("ec"), "--tls-key", cert("ec")))
        .hasMessageContaining("ec.key: holds no CERTIFICATE");
  }

  private int through(String host, Path trusted) {
    try (Served front = front(host, trusted)) {
      return front.get("/").send().status();
    }
  }

  private Served front(String host, Path trusted) {
    return Served.with()
        .policy(OPEN)
        .start("--upstream", "https://" + host + ":" + weir.port(), "--upstream-ca", trusted);
  }

  private static Path cert(String name) {
    return folder.resolve(name + ".pem");
  }

  private static Path key(String name) {
    return folder.resolve(name + ".key");
  }
}
