package dev.weir.app.gateway;

import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.proxy.ProxyConnectException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import io.netty.resolver.dns.DnsNameResolver;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says why no connection could be made, in words that tell an operator what to check. */
final class ConnectFailures {
  /** The system's own words, between Netty's name for the system call and the address. */
  private static final Pattern SOCKET_ERROR =
      Pattern.compile("^(?:\\w+\\(\\.\\.\\) failed[^:]*: )?(.*?)(?:: \\S*/\\S+)?$", Pattern.DOTALL);

  private ConnectFailures() {}

  static boolean isTimeout(Throwable failure) {
    return failure instanceof ConnectTimeoutException
        || failure instanceof SslHandshakeTimeoutException;
  }

  /** A failed TLS handshake has its reason, such as a wrong name, only in a cause. */
  static String describe(Throwable failure, boolean viaProxy) {
    Throwable cause = failure.getCause();
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof NotSslRecordException) {
      return "it does not speak TLS on this port. Should its URL start with http://?";
    } else if (failure instanceof CertPathBuilderException
        || failure instanceof CertPathValidatorException) {
      return "its certificate is not trusted: "
          + message
          + ". For a private CA, give --upstream-ca, or the route's ca";
    } else if (failure instanceof ProxyConnectException) {
      return "the proxy opened no tunnel. Check its user and password (" + message + ")";
    } else if (failure instanceof UnknownHostException) {
      String name = viaProxy ? "the proxy's name" : "its name";
      return DnsNameResolver.isTransportOrTimeoutError(failure)
          ? "DNS gave no answer for " + name
          : name + " cannot be resolved";
    } else if (failure instanceof SocketException) {
      return (viaProxy ? "the proxy" : "it")
          + " does not accept connections ("
          + reasonOf(failure)
          + ")";
    }
    return cause == null ? message : describe(cause, viaProxy);
  }

  /** Such as "connection refused". */
  static String reasonOf(Throwable failure) {
    Matcher error = SOCKET_ERROR.matcher(String.valueOf(failure.getMessage()));
    return error.replaceFirst("$1").toLowerCase(Locale.ROOT);
  }
}
