package dev.weir.http;

import dev.weir.http.internal.RuleBans;
import dev.weir.http.internal.Suggestions;
import dev.weir.http.internal.metering.CallBill;
import dev.weir.internal.Causes;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the guard's events to the log and to each observer. One that throws is logged, and never
 * fails a request.
 */
final class Observers {
  private static final System.Logger LOG = System.getLogger(Guard.class.getName());
  private static final int MAX_LOGGED_EVENTS = 100;
  private static final int MAX_FAULT_LENGTH = 400;

  private final List<Guard.Observer> all = new CopyOnWriteArrayList<>();

  /**
   * The events logged so far. One that can recur on every request is logged once for each policy.
   */
  private final Set<String> logged = ConcurrentHashMap.newKeySet();

  /** Apart from {@link #logged}, so that bad data cannot keep other events out of the log. */
  private final Set<String> loggedLimits = ConcurrentHashMap.newKeySet();

  private volatile boolean wantEnds;

  void add(Guard.Observer observer) {
    all.add(observer);
    if (overridesRequestEnded(observer)) {
      wantEnds = true;
    }
  }

  /** Whether any observer listens for the ends of requests. If none does, they are not timed. */
  boolean wantEnds() {
    return wantEnds;
  }

  void requestEnded(RequestEnd end) {
    notifyEach(Guard.Observer::requestEnded, end);
  }

  void billed(Caller caller, CallBill bill) {
    notifyEach((observer, made) -> observer.billed(caller, made), bill);
  }

  void usageKnown(Verdict closed, RequestEnd.Reason reason) {
    notifyEach((observer, verdict) -> observer.usageKnown(verdict, reason), closed);
  }

  void banned(RuleBans.Ban ban) {
    notifyEach(Guard.Observer::banned, ban);
  }

  void tooManyBans(Rule rule, long max) {
    if (isNew("bans " + rule.name())) {
      LOG.log(
          Level.WARNING,
          "Rule "
              + rule.name()
              + " has reached its cap of "
              + max
              + " bans. Until some end, further callers are only limited.");
    }
  }

  void nobodyToBan(Rule rule) {
    if (isNew("ban " + rule.name())) {
      LOG.log(
          Level.WARNING,
          "Rule "
              + rule.name()
              + " has a ban, but refused a claim that names no caller. Only a counter key that starts with key:, user: or ip: can be banned.");
    }
  }

  void settledUnknownRule(String rule, Policy policy) {
    if (isNew("rule " + rule)) {
      List<String> known = policy.rules().stream().map(Rule::name).toList();
      LOG.log(Level.WARNING, "A cost was not settled. " + Suggestions.unknown("rule", rule, known));
    }
  }

  /** This runs for every request, so it avoids a lambda that would capture the id. */
  void ruled(Ruling ruling, @Nullable String requestId) {
    for (Guard.Observer observer : all) {
      try {
        observer.ruled(ruling, requestId);
      } catch (RuntimeException | Error e) {
        logFailure(observer, e);
      }
    }
  }

  void logWarnings(Policy policy) {
    policy.warnings().forEach(warning -> LOG.log(Level.WARNING, warning));
  }

  /** For a guard with no gateway, such as the servlet filter's. */
  static void warnOfIgnoredSettings(Policy policy) {
    if (!policy.routes().all().isEmpty()) {
      String problem =
          "Routes are ignored here, since only weir serve relays requests. The rules apply.";
      LOG.log(Level.WARNING, policy.routes().error(problem).getMessage());
    }
    if (policy.usagePath() != null) {
      LOG.log(
          Level.WARNING,
          policy.source() + ": responses.usage-path: Only weir serve answers this path.");
    }
    for (Rule rule : policy.rules()) {
      if (rule.usageSettings().isTracked()) {
        String problem = "Only weir serve carries out record and warn-at. The limits apply.";
        LOG.log(Level.WARNING, rule.place.error(problem).getMessage());
      }
    }
  }

  void policyLoaded(Policy policy, Policy old) {
    logged.clear();
    loggedLimits.clear();
    LOG.log(Level.INFO, "Reloaded the policy from " + policy.source() + ".");
    logWarnings(policy);
    policy
        .restartedCounters(old)
        .forEach(restart -> LOG.log(Level.WARNING, "The reload changed the rule " + restart));
    notifyEach(Guard.Observer::policyLoaded, policy);
  }

  void policyRejected(PolicyException fault) {
    LOG.log(Level.ERROR, "The last good policy stays in force. " + fault.getMessage());
    notifyEach(Guard.Observer::policyRejected, fault);
  }

  void unknownPlan(String plan, Caller caller) {
    if (isNew("plan " + plan)) {
      LOG.log(
          Level.WARNING,
          "The policy has no plan "
              + Suggestions.quote(plan)
              + ", so its callers get "
              + caller.plan()
              + ". Add it under plans.");
    }
    notifyEach((observer, who) -> observer.unknownPlan(plan, who), caller);
  }

  void invalidLimit(String rule, String fault) {
    String shown = fault.substring(0, Math.min(fault.length(), MAX_FAULT_LENGTH));
    if (loggedLimits.size() < MAX_LOGGED_EVENTS && loggedLimits.add(shown)) {
      LOG.log(
          Level.WARNING,
          "A caller's own limit is ignored, so its plan applies. "
              + shown.replaceAll("\\p{Cntrl}", "?"));
    }
    notifyEach((observer, why) -> observer.invalidLimit(rule, why), shown);
  }

  void identifierFailed(Throwable failure) {
    Throwable cause = Causes.unwrap(failure);
    if (isNew("identifier " + cause.getClass())) {
      LOG.log(Level.ERROR, "A credential could not be checked, so its request got 503: " + cause);
    }
  }

  private <T> void notifyEach(BiConsumer<Guard.Observer, T> call, T event) {
    for (Guard.Observer observer : all) {
      try {
        call.accept(observer, event);
      } catch (RuntimeException | Error e) {
        logFailure(observer, e);
      }
    }
  }

  private void logFailure(Guard.Observer observer, Throwable failure) {
    if (isNew("observer " + observer.getClass())) {
      LOG.log(Level.ERROR, "An observer of the guard failed.", failure);
    }
  }

  private static boolean overridesRequestEnded(Guard.Observer observer) {
    try {
      Method method = observer.getClass().getMethod("requestEnded", RequestEnd.class);
      return !method.getDeclaringClass().equals(Guard.Observer.class);
    } catch (NoSuchMethodException hiddenInNativeImage) {
      return true;
    }
  }

  private boolean isNew(String event) {
    return logged.size() < MAX_LOGGED_EVENTS && logged.add(event);
  }
}
