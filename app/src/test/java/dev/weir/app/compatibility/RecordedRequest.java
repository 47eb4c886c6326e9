package dev.weir.app.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.app.cli.Served;
import dev.weir.app.server.Call;
import dev.weir.app.server.Reply;
import java.util.Map;

/** A request, and the status that it must get. An empty body is none. */
record RecordedRequest(
    String method, String path, Map<String, String> headers, String body, int status) {
  static RecordedRequest get(String path, Map<String, String> headers, int status) {
    return new RecordedRequest("GET", path, headers, "", status);
  }

  Reply ask(Served weir) {
    Call call = path.startsWith("/admin/") ? weir.admin(method, path) : weir.request(method, path);
    headers.forEach(call::header);
    Reply reply = (body.isEmpty() ? call : call.json(body)).send();
    assertThat(reply.status()).as("%s %s: %s", method, path, reply.body()).isEqualTo(status);
    return reply;
  }
}
