package dev.weir.app.server;

import dev.weir.http.Problem;
import dev.weir.http.Verdict;
import org.jspecify.annotations.Nullable;

/** Ends a request with a problem response. It is an answer, so it has no stack trace. */
public final class Rejection extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Problem problem;
  private final transient @Nullable Verdict verdict;

  public Rejection(int status, String code, String detail) {
    this(Problem.of(status, code, detail));
  }

  public Rejection(Problem problem) {
    this(problem, null);
  }

  /** For a route's own claim that was refused. The response then shows that claim's limits. */
  public Rejection(Verdict refused, String detail) {
    this(refused.problem().with("detail", detail), refused);
  }

  private Rejection(Problem problem, @Nullable Verdict verdict) {
    super(problem.detail(), null, false, false);
    this.problem = problem;
    this.verdict = verdict;
  }

  public Problem problem() {
    return problem;
  }

  @Nullable Verdict verdict() {
    return verdict;
  }
}
