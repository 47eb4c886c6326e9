package dev.weir.spring;

import dev.weir.Limit;
import dev.weir.http.Demand;
import dev.weir.http.Guard;
import dev.weir.http.Policy;
import dev.weir.http.RequestEnd.Reason;
import dev.weir.http.Rule;
import dev.weir.http.Verdict;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.expression.EvaluationContext;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method's {@link RateLimited} annotations, parsed and checked once. */
final class RateLimitedMethod {
  static final String MAKE_IT_REACTIVE = "Return a Mono or a Flux, or make it a suspend function.";

  private static final System.Logger LOG = System.getLogger(RateLimited.class.getName());
  private static final boolean HAS_REACTOR =
      ClassUtils.isPresent("reactor.core.publisher.Flux", RateLimitedMethod.class.getClassLoader());

  /** What {@code refund-on} sees of a method that is not a controller's. */
  private static final int RETURNED = 200;

  private static final int THREW = 500;

  private record RuleUse(
      String rule, MethodExpression key, MethodExpression cost, MethodExpression limit) {}

  final boolean inController;

  /** Null unless the method returns a reactive type or is a suspend function. */
  final @Nullable ReactiveAdapter reactive;

  private final boolean route;
  private final boolean scheduled;
  private final Method method;
  private final List<RuleUse> parts = new ArrayList<>();
  private final MethodExpression user;
  private final MethodExpression tenant;
  private final MethodExpression plan;
  private final AtomicBoolean warnedOfEventLoop = new AtomicBoolean();

  RateLimitedMethod(Method method, Class<?> type) {
    this.method = method;
    this.inController = AnnotatedElementUtils.hasAnnotation(type, Controller.class);
    this.reactive = HAS_REACTOR ? ReactiveCalls.adapterOf(method) : null;
    this.route =
        inController
            && MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)
                .isPresent("org.springframework.web.bind.annotation.RequestMapping");
    this.scheduled =
        (method.getReturnType() == void.class || reactive != null)
            && !AnnotatedElementUtils.findMergedRepeatableAnnotations(
                    method, Scheduled.class, Schedules.class)
                .isEmpty();
    if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0
        || Modifier.isFinal(type.getModifiers())) {
      throw setupError(
          "A proxy cannot limit a private, static or final method, or a final class. Drop that word.");
    }
    Collection<RateLimited> annotations = annotations(method, type);
    for (RateLimited limited : annotations) {
      if (parts.stream().anyMatch(part -> part.rule.equals(limited.value()))) {
        throw setupError(
            "It names " + limited.value() + " twice. Give each key a rule of its own.");
      }
      parts.add(
          new RuleUse(
              limited.value(),
              parse(limited.key()),
              parse(limited.cost()),
              parseLimit(limited.limit())));
    }
    this.user = parseShared("user", annotations, RateLimited::user);
    this.tenant = parseShared("tenant", annotations, RateLimited::tenant);
    this.plan = parseShared("plan", annotations, RateLimited::plan);
    if (reactive == null && KotlinDetector.isSuspendingFunction(method)) {
      LOG.log(
          Level.WARNING,
          "@RateLimited on "
              + this
              + " frees its slots when the function first suspends. To hold them until it ends,"
              + " add kotlinx-coroutines-reactor.");
    }
  }

  static Collection<RateLimited> annotations(Method method, Class<?> type) {
    Set<RateLimited> own =
        AnnotatedElementUtils.findMergedRepeatableAnnotations(method, RateLimited.class);
    boolean offered =
        Modifier.isPublic(method.getModifiers())
            && !Modifier.isStatic(method.getModifiers())
            && !ReflectionUtils.isObjectMethod(method);
    return own.isEmpty() && offered
        ? AnnotatedElementUtils.findMergedRepeatableAnnotations(type, RateLimited.class)
        : own;
  }

  void checkAgainst(Policy policy) {
    for (RuleUse part : parts) {
      Rule rule = policy.rule(part.rule).orElse(null);
      if (rule == null) {
        List<String> known =
            policy.rules().stream().filter(Rule::onDemand).map(Rule::name).toList();
        throw setupError(String.valueOf(RateLimits.unknown("rule", part.rule, known).getMessage()));
      }
      if (!rule.onDemand()) {
        throw setupError(
            "The rule "
                + part.rule
                + " also matches requests, which would be charged twice. Give it"
                + " on-demand: true.");
      }
    }
  }

  /** WebFlux decides a plain route before its arguments exist. */
  void checkForWebFlux() {
    Stream<MethodExpression> expressions =
        Stream.concat(
            Stream.of(user, tenant, plan),
            parts.stream().flatMap(part -> Stream.of(part.key, part.cost, part.limit)));
    if (isPlainRoute() && expressions.anyMatch(MethodExpression::usesParameters)) {
      throw setupError(
          "On WebFlux, a route whose limit depends on its parameters would block the event loop. "
              + MAKE_IT_REACTIVE);
    }
  }

  /** Whether this is a controller's route whose result is not reactive. */
  boolean isPlainRoute() {
    return route && reactive == null;
  }

  /**
   * Decides one call.
   *
   * @param sender null outside a request
   */
  CompletableFuture<Verdict> decide(
      Guard guard, @Nullable RequestCaller sender, Object target, Object[] arguments) {
    EvaluationContext call = MethodExpression.context(target, method, arguments);
    List<Demand> demands = new ArrayList<>(parts.size());
    for (RuleUse part : parts) {
      String key = part.key.text(call);
      Demand demand =
          (key == null ? Demand.of(part.rule) : Demand.of(part.rule, key))
              .limit(part.limit.texts(call));
      Number cost = part.cost.number(call);
      // A cost often comes from a client, who must not get in free with 0 or less.
      demands.add(
          cost == null ? demand : demand.cost(Math.max(1, (long) Math.ceil(cost.doubleValue()))));
    }
    return new NamedCaller(user.name(call), tenant.name(call), plan.name(call))
        .decide(guard, sender, demands);
  }

  /** Whether a refused call is a scheduled run, which is logged and skipped instead of failing. */
  boolean skips(Verdict refusal, @Nullable RequestCaller sender) {
    if (!scheduled || sender != null) {
      return false;
    }
    LOG.log(Level.INFO, "Skipped a run of " + this + ". " + refusal.problem().detail());
    return true;
  }

  void warnOfEventLoop() {
    if (!warnedOfEventLoop.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "@RateLimited on "
              + this
              + " runs on an event loop, where it cannot see the request's caller, and fails if it"
              + " must wait for a queue or a shared store. "
              + MAKE_IT_REACTIVE);
    }
  }

  /** Ends a call whose verdict is not attached to a request. */
  static void end(Verdict verdict, @Nullable Throwable failure) {
    verdict.responded(failure == null ? RETURNED : THREW);
    verdict.close(failure == null ? Reason.COMPLETED : Reason.FAILED);
  }

  @Override
  public String toString() {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  /** A call has one caller, so its annotations cannot name two. */
  private MethodExpression parseShared(
      String name, Collection<RateLimited> annotations, Function<RateLimited, String> attribute) {
    List<String> given =
        annotations.stream().map(attribute).filter(text -> !text.isBlank()).distinct().toList();
    if (given.size() > 1) {
      throw setupError(
          "A call has one %s, and these annotations give %s. Count the other with key."
              .formatted(name, String.join(" and ", given)));
    }
    return parse(given.isEmpty() ? "" : given.get(0));
  }

  /** As an expression, {@code 600/min} is a division, which would fail at every call. */
  private MethodExpression parseLimit(String text) {
    try {
      Limit.parse(text);
    } catch (IllegalArgumentException notALimit) {
      return parse(text);
    }
    throw setupError(
        "limit is an expression, and \"%s\" is a fixed limit. Put it in the rule, or write \"'%s'\"."
            .formatted(text, text));
  }

  private MethodExpression parse(String text) {
    try {
      return MethodExpression.parse(text, method);
    } catch (IllegalArgumentException e) {
      throw setupError(String.valueOf(e.getMessage()));
    }
  }

  private SetupException setupError(String problem) {
    return new SetupException("@RateLimited on " + this + ": " + problem);
  }
}
