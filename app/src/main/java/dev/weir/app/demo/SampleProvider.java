package dev.weir.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.app.server.Json;
import dev.weir.app.server.ResponseWriter;
import dev.weir.app.server.Stream;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import java.time.Instant;
import java.util.List;
import java.util.StringTokenizer;

/**
 * Answers chat completions in OpenAI's format, whole or streamed. Every reply is the same sentence,
 * and a token is a word, so a reader can check a bill by hand.
 */
final class SampleProvider {
  static final String API_KEY = "sk-sample";

  private static final int MAX_BODY_BYTES = 1 << 20;

  /** Each token but the first starts with its space. */
  private static final List<String> REPLY = List.of("A weir is a low dam.".split("(?= )"));

  private SampleProvider() {}

  static void chat(Stream stream) {
    if (!("Bearer " + API_KEY).equals(stream.request().header("Authorization"))) {
      sendError(stream, 401, "The sample provider's API key is " + API_KEY + ".");
      return;
    }
    stream
        .body()
        .readJson(
            MAX_BODY_BYTES,
            call -> {
              if (!call.path("model").isTextual() || !call.path("messages").isArray()) {
                sendError(stream, 400, "Send a model and a list of messages.");
              } else if (call.path("stream").asBoolean()) {
                sendStreamed(stream, call);
              } else {
                sendWhole(stream, call);
              }
            });
  }

  private static void sendWhole(Stream stream, JsonNode call) {
    ObjectNode completion = envelope(call, "chat.completion");
    ObjectNode choice = completion.withArray("choices").addObject().put("index", 0);
    choice
        .putObject("message")
        .put("role", "assistant")
        .put("content", String.join("", reply(call)));
    choice.put("finish_reason", finishReason(call));
    stream.sendJson(200, completion.set("usage", usage(call)));
  }

  private static void sendStreamed(Stream stream, JsonNode call) {
    ResponseWriter response = stream.response();
    response.writeHead(200, stream.header("Content-Type", "text/event-stream").responseHeaders());
    List<String> tokens = reply(call);
    for (int i = 0; i < tokens.size(); i++) {
      ObjectNode chunk = envelope(call, "chat.completion.chunk");
      ObjectNode choice = chunk.withArray("choices").addObject().put("index", 0);
      ObjectNode delta = choice.putObject("delta");
      if (i == 0) {
        delta.put("role", "assistant");
      }
      delta.put("content", tokens.get(i));
      choice.put("finish_reason", i == tokens.size() - 1 ? finishReason(call) : null);
      response.writeData(event(chunk));
    }
    if (call.at("/stream_options/include_usage").asBoolean()) {
      response.writeData(event(envelope(call, "chat.completion.chunk").set("usage", usage(call))));
    }
    response.end(event("[DONE]"), EmptyHttpHeaders.INSTANCE);
  }

  private static List<String> reply(JsonNode call) {
    int cap = call.path("max_completion_tokens").asInt(call.path("max_tokens").asInt(REPLY.size()));
    return REPLY.stream().limit(Math.max(1, cap)).toList();
  }

  private static String finishReason(JsonNode call) {
    return reply(call).size() < REPLY.size() ? "length" : "stop";
  }

  private static ObjectNode usage(JsonNode call) {
    int input = 0;
    for (JsonNode message : call.path("messages")) {
      JsonNode content = message.path("content");
      String text =
          content.isArray() ? String.join(" ", content.findValuesAsText("text")) : content.asText();
      input += new StringTokenizer(text).countTokens();
    }
    int output = reply(call).size();
    return Json.MAPPER
        .createObjectNode()
        .put("prompt_tokens", input)
        .put("completion_tokens", output)
        .put("total_tokens", input + output);
  }

  private static ObjectNode envelope(JsonNode call, String type) {
    ObjectNode envelope =
        Json.MAPPER
            .createObjectNode()
            .put("id", "chatcmpl-sample")
            .put("object", type)
            .put("created", Instant.now().getEpochSecond())
            .put("model", call.path("model").asText());
    envelope.putArray("choices");
    return envelope;
  }

  private static ByteBuf event(Object data) {
    return Unpooled.copiedBuffer("data: " + data + "\n\n", UTF_8);
  }

  private static void sendError(Stream stream, int status, String message) {
    ObjectNode body = Json.MAPPER.createObjectNode();
    body.putObject("error").put("message", message).put("type", "invalid_request_error");
    stream.sendJson(status, body);
  }
}
