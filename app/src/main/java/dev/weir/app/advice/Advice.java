package dev.weir.app.advice;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How well one rule fits its traffic. Jackson writes it as it goes on the wire.
 *
 * @param limits one for each limit that some caller was under
 */
@JsonNaming(SnakeCaseStrategy.class)
public record Advice(
    String rule,
    List<LimitAdvice> limits,
    List<Count> mostRefusedCallers,
    List<Count> mostRefusedRoutes) {

  /**
   * How well one limit fits.
   *
   * @param capacity what peaks are held against: the amount, or a bucket's burst
   * @param plans the plans of the callers that were under it
   * @param callersOver how many callers' peaks were above it
   * @param sampled whether the figures come from a fair sample of the callers
   * @param limitFor95 the lowest limit that leaves 95% of callers untouched, if that can be told
   */
  @JsonNaming(SnakeCaseStrategy.class)
  public record LimitAdvice(
      String limit,
      long capacity,
      List<String> plans,
      long callers,
      long callersOver,
      boolean sampled,
      Peak peak,
      Verdict verdict,
      String reason,
      @JsonProperty("limit_for_95") @Nullable String limitFor95,
      @JsonProperty("limit_for_99") @Nullable String limitFor99,
      List<Step> curve) {

    /** The limit for 95 or 99 percent, in words where it cannot be told. */
    public String advised(int percent) {
      String advised = percent == 95 ? limitFor95 : limitFor99;
      return advised == null ? "more than " + limit : advised;
    }
  }

  /** The most that callers asked for at once, across callers. */
  public record Peak(long median, long p95, long p99, long max) {}

  /** The share of callers, from 0 to 1, that a limit of this amount would leave untouched. */
  public record Step(long amount, double untouched) {}

  /** A caller or a route, and how often it was refused. */
  public record Count(String name, long refused) {}

  /** What the traffic says of a limit. */
  public enum Verdict {
    RIGHT("Right"),
    TOO_TIGHT("Too tight for ordinary callers"),
    TOO_LOOSE("Far too loose"),
    ONE_ROUTE("One route draws most refusals"),
    TOO_FEW("Too little traffic to tell");

    private final String title;

    Verdict(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }

    @JsonValue
    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
