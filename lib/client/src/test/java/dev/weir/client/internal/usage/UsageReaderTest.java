package dev.weir.client.internal.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies are written with single quotes. Each is read plain and gzipped, at many splits. */
class UsageReaderTest {
  private static final long ESTIMATE = 55;
  private static final String TEXT = "{'choices':[{'delta':{'content':'12345678'}}],'usage':null}";
  private static final String USAGE =
      "{'choices':[],'usage':{'prompt_tokens':9,'completion_tokens':4,'total_tokens':13}}";
  private static final String START =
      "{'type':'message_start','message':{'usage':{'input_tokens':25,'output_tokens':1}}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          90 | 60 | 10 | 40 | {'usage':{'prompt_tokens':90,'completion_tokens':40,'total_tokens':130,'prompt_tokens_details':{'cached_tokens':60,'cache_write_tokens':10},'completion_tokens_details':{'reasoning_tokens':30}}}
          90 | 60 |  0 | 40 | {'usage':{'input_tokens':90,'input_tokens_details':{'cached_tokens':60},'output_tokens':40},'tool_usage':{'input_tokens':1,'output_tokens':2}}
          8  |  0 |  0 |  0 | {'data':[{'embedding':[-1.5e-7,0.25]}],'usage':{'prompt_tokens':8,'total_tokens':8}}
          66 |  0 |  0 | 34 | {'usage':{'prompt_tokens':66,'completion_tokens':6,'total_tokens':100}}
          7  |  7 |  0 |  3 | {'usage':{'prompt_tokens':7,'completion_tokens':3,'prompt_tokens_details':{'cached_tokens':161}}}
          20 | 16 |  0 |  3 | {'usage':{'prompt_tokens':20,'completion_tokens':3,'prompt_cache_hit_tokens':16,'prompt_cache_miss_tokens':4}}
          20 | 16 |  0 |  3 | {'usage':{'prompt_tokens':20,'completion_tokens':3,'cache_read_input_tokens':16}}
          20 | 16 |  0 |  3 | {'timings':{'prompt_n':4,'cache_n':16,'predicted_n':3}}
          12307 | 0 | 12304 | 550 | {'usage':{'input_tokens':3,'cache_creation_input_tokens':12304,'cache_creation':{'ephemeral_5m_input_tokens':12304},'output_tokens':550}}
          99162 | 0 | 0 | 205 | {'usage':{'input_tokens':162,'output_tokens':10,'iterations':[{'input_tokens':99000,'output_tokens':195},{'input_tokens':162,'output_tokens':10}]}}
          15 |  6 |  0 | 27 | {'usageMetadata':{'promptTokenCount':10,'toolUsePromptTokenCount':5,'cachedContentTokenCount':6,'candidatesTokenCount':7,'thoughtsTokenCount':20,'totalTokenCount':42}}
          7361 | 7351 | 0 | 5 | {'usage':{'inputTokens':10,'cacheReadInputTokens':7351,'outputTokens':5,'totalTokens':7366}}
          11 |  0 |  0 | 18 | {'response':'Hi','done':true,'prompt_eval_count':11,'eval_count':18}
          11 |  0 |  0 |  0 | {'embeddings':[[0.5]],'prompt_eval_count':11}
          5  |  0 |  0 |  6 | {'usage':{'input_tokens':5,'output_tokens':6},'content':[{'input':{'usage':{'input_tokens':0},'eval_count':0}}]}
          """)
  void eachProvidersJsonIsRead(long input, long cached, long written, long output, String body) {
    assertThat(read("\n \n" + body, false, true))
        .contains(new ReportedUsage(input, cached, written, output, false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void anEventStreamIsReadWithAnyLineEnd(String lineEnd) {
    String body =
        ": PROCESSING\n\n"
            + events("{'choices':[]}", TEXT, "not json", "{'torn':[")
            + "id: 7\ndata:"
            + USAGE.replace("'usage'", "\ndata: 'usage'")
            + "\n\n"
            + events("{'choices':[],'usage':null}", "[DONE]");

    assertThat(whole(body.replace("\n", lineEnd))).contains(exact(9, 4));
  }

  @Test
  void aLaterCountReplacesAnEarlierOneAndANullDoesNot() {
    assertThat(whole(events(START, "{'usage':{'input_tokens':null,'output_tokens':15}}")))
        .contains(exact(25, 15));
    assertThat(whole(events(START, "{'usage':{'input_tokens':900,'output_tokens':15}}")))
        .contains(exact(900, 15));
    assertThat(whole("[" + gemini(169, 2) + ",\r\n" + gemini(79, 12) + "]"))
        .contains(exact(79, 12));
  }

  @Test
  void usageIsFoundWhereverAStreamPutsIt() {
    String counts = "'usage':{'prompt_tokens':9,'completion_tokens':4,'cost':1.2e-05}";
    String onlyDelta =
        "{'usage':{'input_tokens':4522,'cache_creation_input_tokens':4511,'output_tokens':5}}";

    assertThat(whole(events(TEXT, "{'x_groq':{" + counts + "}}"))).contains(exact(9, 4));
    assertThat(whole(events(TEXT, "{'choices':[{'delta':{'content':''}}]," + counts + "}")))
        .contains(exact(9, 4));
    assertThat(whole(events(TEXT, "{'error':{'code':502}," + counts + "}"))).contains(exact(9, 4));
    assertThat(whole(events("{'message':{'usage':{}}}", onlyDelta)))
        .contains(new ReportedUsage(9033, 0, 4511, 5, false));
    assertThat(whole("{'response':'a'}\n{'done':true,'prompt_eval_count':9,'eval_count':4}\n"))
        .contains(exact(9, 4));
  }

  @Test
  void aVeryLongEventIsRead() {
    String output = "'output':[{'result':'" + "é\\'\\\\x".repeat(5_000) + "'}]";
    String usage = "'usage':{'input_tokens':9,'output_tokens':4}";

    assertThat(whole(events("{'delta':'Hi'}", "{'response':{" + output + "," + usage + "}}")))
        .contains(exact(9, 4));
  }

  @Test
  void aStreamThatIsCutOffPaysForItsInputAndTheOutputSeen() {
    String claude = "{'delta':{'text':'" + "word".repeat(100) + "'}}";

    assertThat(cutOff(events(TEXT, TEXT, TEXT))).contains(estimate(ESTIMATE, 6));
    assertThat(cutOff(events(START))).contains(estimate(25, 1));
    assertThat(cutOff(events(START, claude))).contains(estimate(25, 100));
    assertThat(cutOff("[" + gemini(79, 12) + ",{'cand")).contains(estimate(79, 12));
    assertThat(cutOff("{'message':{'content':'a'}}\n".repeat(3))).contains(estimate(ESTIMATE, 3));
    assertThat(cutOff("")).contains(estimate(ESTIMATE, 0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'tool_calls':[{'function':{'arguments':'12345678'}}]",
        "'tool_calls':[{'custom':{'input':'12345678'}}]",
        "'function_call':{'arguments':'12345678'}",
        "'audio':{'transcript':'12345678'}",
        "'content':[{'text':'12345678'}]",
        "'content':[{'thinking':[{'text':'12345678'}]}]"
      })
  void everyKindOfOutputIsSeen(String delta) {
    assertThat(cutOff(events("{'choices':[{'delta':{" + delta + "}}]}")))
        .contains(estimate(ESTIMATE, 2));
  }

  @Test
  void aCountOfNoOutputBesideTextHidesNothing() {
    String early = TEXT.replace("null", "{'prompt_tokens':9,'completion_tokens':0}");

    assertThat(cutOff(events(early, early))).contains(estimate(9, 4));
  }

  @Test
  void aHangUpAfterTheUsageIsExactEvenAtZero() {
    assertThat(cutOff(events(TEXT, USAGE))).contains(exact(9, 4));
    assertThat(cutOff(events(TEXT, "{'usage':{'prompt_tokens':0,'completion_tokens':0}}")))
        .contains(exact(0, 0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'error':{'message':'No.'}}",
        "{'error':'No.'}",
        "{'type':'error','message':'No.'}",
        "{'response':{'error':{'code':'x'},'usage':null}}"
      })
  void anErrorInAStreamCutsItOffAndIsFreeBeforeAnyWork(String error) {
    assertThat(whole(events(error))).contains(ReportedUsage.NONE);
    assertThat(whole(events(TEXT, error))).contains(estimate(ESTIMATE, 2));
    assertThat(whole(events(START, error))).contains(estimate(25, 1));
  }

  @Test
  void anyOtherResponseWithoutUsageTellsNothing() {
    assertThat(whole(events(TEXT, "[DONE]"))).isEmpty();
    assertThat(read("{'choices':[],'error':null}", false, true)).isEmpty();
    assertThat(read("{'usage':{'prompt_tokens':9,", false, false)).isEmpty();
    assertThat(read("<html>Hello</html>", false, true)).isEmpty();
    assertThat(readBytes(json(USAGE), "br", true, false)).isEmpty();
    assertThat(readBytes(json(USAGE), "gzip", true, false)).isEmpty();
  }

  @Test
  void gzipMayHaveSeveralMembersAndEveryOptionalField() {
    byte[] second = gzip(json(events(USAGE)));
    var body = new ByteArrayOutputStream();
    body.writeBytes(gzip(json(events(TEXT))));
    second[3] = 2 | 4 | 8 | 16;
    body.write(second, 0, 10);
    body.writeBytes(new byte[] {3, 0, 0, 0, 0, 'n', 0, 'c', 0, 1, 1});
    body.writeBytes(Arrays.copyOfRange(second, 10, second.length));

    assertThat(readBytes(body.toByteArray(), "X-Gzip", true, true)).contains(exact(9, 4));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"br, GZIP;q=0.5, zstd | gzip", "gzip; q=0.0, br | identity", "* | identity"})
  void onlyGzipIsAskedForAndOnlyIfTheClientTakesIt(String offered, String asked) {
    assertThat(UsageReader.acceptEncoding(List.of(offered))).isEqualTo(asked);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void theUsageChunkAloneIsRemoved(String lineEnd) {
    String longText = TEXT.replace("12345678", "x".repeat(9_000));
    String withChoice = USAGE.replace("[]", "[{'finish_reason':'stop'}]");
    String before = events("{'choices':[],'usage':null}", longText, withChoice) + ": ping\n\n";
    String after = events("{'choices':[],'moderation':{}}") + "data: [DONE]";

    for (List<byte[]> pieces :
        Splits.of(json((before + events(USAGE) + after).replace("\n", lineEnd)))) {
      var reader = new UsageReader(null);
      var remover = new UsageChunkRemover(reader);
      var passed = new ByteArrayOutputStream();
      pieces.forEach(piece -> passed.writeBytes(remover.read(piece, false)));
      passed.writeBytes(remover.read(new byte[0], true));

      assertThat(passed.toByteArray()).isEqualTo(json((before + after).replace("\n", lineEnd)));
      assertThat(reader.finish(call(true), true)).contains(exact(9, 4));
    }
  }

  @Test
  void theRemoverNeitherDelaysNorCopiesAWholeEventAndLeavesJsonAlone() {
    var remover = new UsageChunkRemover(new UsageReader(null));
    for (String piece :
        List.of(": keep-alive\n", "\n", events(TEXT), "data:" + "x".repeat(9_000))) {
      byte[] bytes = json(piece);
      assertThat(remover.read(bytes, false)).isSameAs(bytes).isEqualTo(json(piece));
    }
    assertThat(new UsageChunkRemover(new UsageReader(null)).read(json(USAGE + "\n\n"), true))
        .isEqualTo(json(USAGE + "\n\n"));
  }

  private static String gemini(int prompt, int output) {
    return "{'candidates':[{'content':{'parts':[{'text':'Hi'}]}}],'usageMetadata':"
        + "{'promptTokenCount':%d,'candidatesTokenCount':%d}}".formatted(prompt, output);
  }

  private static String events(String... data) {
    return Stream.of(data).map(each -> "data: " + each + "\n\n").collect(joining());
  }

  private static ReportedUsage exact(long input, long output) {
    return new ReportedUsage(input, 0, 0, output, false);
  }

  private static ReportedUsage estimate(long input, long output) {
    return new ReportedUsage(input, 0, 0, output, true);
  }

  private static Optional<ReportedUsage> whole(String stream) {
    return read(stream, true, true);
  }

  private static Optional<ReportedUsage> cutOff(String stream) {
    return read(stream, true, false);
  }

  private static Optional<ReportedUsage> read(String body, boolean stream, boolean whole) {
    Optional<ReportedUsage> plain = readBytes(json(body), null, stream, whole);
    assertThat(readBytes(gzip(json(body)), "gzip", stream, whole)).isEqualTo(plain);
    return plain;
  }

  private static Optional<ReportedUsage> readBytes(
      byte[] body, String encoding, boolean stream, boolean whole) {
    List<Optional<ReportedUsage>> results =
        Splits.of(body).stream()
            .map(
                pieces -> {
                  var reader = new UsageReader(encoding);
                  pieces.forEach(piece -> reader.read(piece, 0, piece.length));
                  return reader.finish(call(stream), whole);
                })
            .distinct()
            .toList();
    assertThat(results).hasSize(1);
    return results.get(0);
  }

  private static ModelRequest call(boolean streams) {
    return new ModelRequest("m", streams, false, ESTIMATE, 220, OptionalLong.empty(), 1, null);
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  /** Flushes after each line, as a server does after each event. */
  private static byte[] gzip(byte[] plain) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes, true)) {
      for (int start = 0, end; start < plain.length; start = end) {
        end = Math.min(plain.length, ByteSearch.lineEnd(plain, start, plain.length) + 1);
        out.write(plain, start, end - start);
        out.flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
