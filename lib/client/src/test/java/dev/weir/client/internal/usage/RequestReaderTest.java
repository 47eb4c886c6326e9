package dev.weir.client.internal.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies are written with single quotes, and each is read at many splits. */
class RequestReaderTest {
  private static final String CHAT = "/v1/chat/completions";
  private static final String BASE64 = "iVBORw0KGgo+/".repeat(5_000);

  @Test
  void theModelComesFromThePathOrElseTheTopOfTheBody() {
    assertThat(read(CHAT, "{'tools':[{'model':'a'}],'x':{'model':'b'},'model':'c'}").model())
        .isEqualTo("c");
    assertThat(read(CHAT, "{'Model':'g\\u0070t'}").model()).isEqualTo("gpt");
    assertThat(read("/deployments/d" + CHAT, "{'model':'c'}").model()).isEqualTo("d");
    assertThat(read(CHAT, "{}").model()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /chat/completions         | {'max_tokens':7}                                  |  7 | 1
          /chat/completions         | {'max_tokens':null,'max_completion_tokens':7,'n':3} | 7 | 3
          /chat/completions         | {'max_tokens':1e99}                    | 1000000000000 | 1
          /chat/completions         | {'max_tokens':-1}                                 | -1 | 1
          /chat/completions         | {'max_tokens':0}                                  | -1 | 1
          /chat/completions         | {'max_tokens':'7'}                                | -1 | 1
          /chat/completions         | {'MAX_TOKENS':7}                                  | -1 | 1
          /chat/completions         | {'max_output_tokens':7}                           | -1 | 1
          /completions              | {'prompt':['a','b'],'n':2,'best_of':5}            | -1 | 10
          /completions              | {'prompt':[1,2,3]}                                | -1 | 1
          /responses                | {'max_output_tokens':7}                           |  7 | 1
          /messages                 | {'max_tokens':7,'tools':[{'max_tokens':9}]}       |  7 | 1
          /models/m:generateContent | {'generationConfig':{'maxOutputTokens':7,'candidateCount':2}} | 7 | 2
          /models/m:generateContent | {'generation_config':{'max_output_tokens':7}}     |  7 | 1
          /api/chat                 | {'options':{'num_predict':7}}                     |  7 | 1
          /api/chat                 | {'max_tokens':7}                                  | -1 | 1
          /model/m/converse         | {'inferenceConfig':{'maxTokens':7}}               |  7 | 1
          /embeddings               | {'input':['a','b']}                               |  0 | 1
          """)
  void aCapCountsOnlyWhereItsApiObeysIt(String path, String body, long cap, int choices) {
    ModelRequest call = read(path, body);

    assertThat(call.outputCap().orElse(-1)).isEqualTo(cap);
    assertThat(call.choices()).isEqualTo(choices);
  }

  @Test
  void eachApiHasItsOwnWayToAskForAStream() {
    assertThat(read(CHAT, "{}").streams()).isFalse();
    assertThat(read(CHAT, "{'stream':true}").streams()).isTrue();
    assertThat(read("/api/chat", "{'stream':null}").streams()).isTrue();
    assertThat(read("/api/chat", "{'stream':false}").streams()).isFalse();
    assertThat(read("/models/m:streamGenerateContent", "{}").streams()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'model':'a','model':'b'}",
        "{'model':'a','\\u006dodel':'b'}",
        "{'model':null,'MODEL':'b'}",
        "{'stream':false,'\u017ftream':true}",
        "{'stream_options':{},'streamOptions':{}}",
        "{'stream_options':{'include_usage':true,'include_usage':false}}",
        "{'max_tokens':1,'max_to\u212aens':9}",
        "{'max_tokens':1,'max_completion_tokens':9}",
        "{'max_tokens':1,'n_predict':9}",
        "{'generationConfig':{'maxOutputTokens':1,'max_output_tokens':9}}",
        "{'generationConfig':{'maxOutputTokens':1},'generation_config':{}}",
        "{'n':1,'n':9}",
        "{'background':false,'background':true}"
      })
  void aMemberThatIsRepeatedInAnySpellingIsRefused(String body) {
    assertRefused(body, "repeat", true);
  }

  @Test
  void aMemberThatOnlySomeServersWouldObeyIsRefused() {
    assertRefused("{'stream':'true'}", "\"stream\" must be true or false", true);
    assertRefused("{'background':1}", "\"background\" must be true or false", true);
    assertRefused("{'n':'9'}", "\"n\" must be a number", true);
    assertRefused("{'model':['a']}", "\"model\" must be a string", true);
    assertRefused("{'model':'" + "m".repeat(257) + "'}", "at most 256 bytes", true);
    assertRefused("{'Stream_Options':{}}", "must be spelled \"stream_options\"", true);
    assertThat(read(CHAT, "{'model':'" + "m".repeat(256) + "'}").model()).hasSize(256);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " ",
        "model=a",
        "[]",
        "7",
        "{",
        "{'a':1,}",
        "{'a':}",
        "{ 'a' : true, 'b' : }\r\n",
        "{}{}",
        "{}7",
        "{} 'a"
      })
  void whatIsNotOneJsonObjectIsRefused(String body) {
    assertRefused(body, "must be one JSON object", false);
  }

  @Test
  void faultsInLongValuesAreFound() {
    assertRefused("{'a':'" + "x".repeat(999) + "\n'}", "CTRL-CHAR", false);
    assertRefused("{'a':" + "1".repeat(2000), "digits", false);
    assertRefused("{'a':" + "[".repeat(2000), "nesting", false);
  }

  @Test
  void textIsEstimatedAtFourBytesAToken() {
    assertThat(tokens("{'input':'" + "word".repeat(5_000) + "'}")).isBetween(5_000L, 5_005L);
    assertThat(tokens("{'input':'" + "語".repeat(4_000) + "'}")).isBetween(3_000L, 3_005L);
    assertThat(tokens("{'input':'" + "\\u8a9e".repeat(4_000) + "'}")).isBetween(3_000L, 3_005L);
    assertThat(tokens("{'input':'" + "\\\\\\'".repeat(4_000) + "'}")).isBetween(2_000L, 2_005L);
    assertThat(tokens("{'input':[" + "90210,".repeat(999) + "1]}")).isBetween(1_000L, 1_005L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'image_url':{'url':'data:image/png;base64,%s'}}",
        "{'image_url':'data:image\\/png;base64,%s'}",
        "{'file':{'file_data':'data:application/pdf;base64,%s'}}",
        "{'source':{'type':'base64','data':'%s'}}",
        "{'inlineData':{'data':'%s'}}",
        "{'images':['%s']}"
      })
  void anInlineFileIsNotText(String part) {
    assertThat(tokens("{'messages':[" + part.formatted(BASE64) + "]}")).isBetween(1_000L, 1_020L);
  }

  @ParameterizedTest
  @CsvSource({"tools, data", "functions, url", "response_format, signature", "text, signature"})
  void allOfASchemaIsTextWhateverItsMembersAreCalled(String schema, String member) {
    assertThat(tokens("{'%s':[{'default':{'%s':'%s'}}]}".formatted(schema, member, BASE64)))
        .isGreaterThan(16_000);
  }

  @Test
  void textThatLooksLikeAFileIsStillText() {
    assertThat(tokens("{'content':'data:image/png;base64," + BASE64 + "'}")).isGreaterThan(16_000);
    assertThat(tokens("{'data':'" + "a b ".repeat(5_000) + "'}")).isGreaterThan(5_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
                                                    | ,'stream_options':{'include_usage':true}
          ,'stream_options':null                    | ,'stream_options':{'include_usage':true}
          ,'stream_options':{ }                     | ,'stream_options':{ 'include_usage':true}
          ,'stream_options':{'a':{}}                | ,'stream_options':{'a':{},'include_usage':true}
          ,'stream_options':{'include_usage':false} | ,'stream_options':{'include_usage':true}
          ,'stream_options':{'include_usage':null } | ,'stream_options':{'include_usage':true }
          """)
  void askingForUsageChangesNothingElse(String sent, String forwarded) {
    for (String start : List.of("", "\ufeff\r\n")) {
      String before = start + "{'a':'" + "é\\n".repeat(300) + "','stream':true";
      String body = before + (sent == null ? "" : sent) + "}\n";
      ModelRequest.Edit edit = read(CHAT, body).askForUsage();
      byte[] bytes = body.getBytes(UTF_8);
      int end = edit.offset() + edit.removed().length();

      assertThat(
              new String(bytes, 0, edit.offset(), UTF_8)
                  + edit.inserted().replace('"', '\'')
                  + new String(bytes, end, bytes.length - end, UTF_8))
          .isEqualTo(before + forwarded + "}\n");
    }
  }

  @Test
  void usageIsAskedForOnlyWhereItWouldNotCome() {
    assertThat(read(CHAT, "{'stream':false}").askForUsage()).isNull();
    assertThat(read("/v1/responses", "{'stream':true}").askForUsage()).isNull();
    assertThat(read(CHAT, "{'stream':true,'stream_options':{'include_usage':true}}").askForUsage())
        .isNull();
  }

  private static long tokens(String body) {
    return read(CHAT, body).inputTokens();
  }

  private static void assertRefused(String body, String message, boolean json) {
    for (List<byte[]> pieces : Splits.of(body.replace('\'', '"'))) {
      assertThatThrownBy(() -> read(CHAT, pieces))
          .hasMessageContaining(message)
          .isInstanceOfSatisfying(
              BadCallException.class, bad -> assertThat(bad.isJson()).isEqualTo(json));
    }
  }

  private static ModelRequest read(String path, String body) {
    List<ModelRequest> calls =
        Splits.of(body.replace('\'', '"')).stream().map(pieces -> read(path, pieces)).toList();
    assertThat(calls).containsOnly(calls.get(0));
    assertThat(calls.get(0).bodyBytes()).isEqualTo(body.getBytes(UTF_8).length);
    return calls.get(0);
  }

  private static ModelRequest read(String path, List<byte[]> pieces) {
    var reader = new RequestReader(ModelPath.of(path));
    pieces.forEach(piece -> reader.read(piece, 0, piece.length));
    return reader.finish();
  }
}
