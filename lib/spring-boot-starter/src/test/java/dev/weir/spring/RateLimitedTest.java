package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.Limit;
import dev.weir.http.Guard;
import dev.weir.http.RequestEnd;
import dev.weir.testing.Eventually;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class RateLimitedTest {
  private static final String RULES =
      """
      weir.plans: [free, pro]
      weir.rules:
        mail: {on-demand: true, limit: 2/day}
        all-mail: {on-demand: true, limit: 3/day}
        render: {on-demand: true, limit: 1 concurrent}
        guesses: {on-demand: true, limit: 1/day, refund-on: 2xx}
        sync: {on-demand: true, limit: 2/day}
        whole: {on-demand: true, limit: 2/day}
        jobs: {on-demand: true, limit: {free: 1/day, pro: 2/day}}
        team-jobs: {on-demand: true, per: tenant, limit: 2/day}
        api: {limit: 1/s}
      logging.level.dev.weir: warn
      """;
  private static final AtomicInteger RUNS = new AtomicInteger();
  private static ConfigurableApplicationContext app;

  @EnableScheduling
  static class Service {
    @RateLimited(value = "mail", key = "#to")
    @RateLimited("all-mail")
    public String mail(String to) {
      return "sent to " + to;
    }

    @RateLimited(value = "jobs", user = "#user", plan = "#plan")
    public void job(String user, String plan) {}

    @RateLimited(value = "jobs", user = "#user", limit = "#limit")
    public void contractJob(String user, Object limit) {}

    @RateLimited(value = "team-jobs", user = "#user", tenant = "#team")
    public void teamJob(String user, String team) {}

    @RateLimited("render")
    public CompletableFuture<String> render(CompletableFuture<String> work) {
      return work;
    }

    @RateLimited("guesses")
    public void guess(boolean right) {
      if (!right) {
        throw new IllegalArgumentException("wrong");
      }
    }

    @Scheduled(fixedDelay = 20)
    @RateLimited("sync")
    public void sync() {
      RUNS.incrementAndGet();
    }
  }

  @RateLimited("whole")
  interface Reports {
    int daily();

    int weekly();
  }

  static class SqlReports implements Reports {
    @Override
    public int daily() {
      return 1;
    }

    @Override
    public int weekly() {
      return 7;
    }
  }

  static class Guesses {
    @RateLimited("guesses")
    public int guess(String number) {
      return Integer.parseInt(number);
    }
  }

  static class Unknown {
    @RateLimited("male")
    public void run() {}
  }

  static class Matched {
    @RateLimited("api")
    public void run() {}
  }

  static class Misspelt {
    @RateLimited(value = "mail", key = "#usr.id")
    public void run(String user) {}
  }

  static class Literal {
    @RateLimited(value = "mail", limit = "600/min")
    public void run() {}
  }

  static class Broken {
    @RateLimited(value = "mail", cost = "1 +")
    public void run() {}
  }

  static class TwoUsers {
    @RateLimited(value = "mail", user = "#from")
    @RateLimited(value = "all-mail", user = "#to")
    public void run(String from, String to) {}
  }

  static class Final {
    @RateLimited("mail")
    public final void run() {}
  }

  @BeforeAll
  static void start() {
    app = SpringApps.plain(RULES, Map.of(), Service.class, SqlReports.class).run();
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aMethodsRulesAreDecidedAsOneOnTheirOwnKeys() {
    Service service = app.getBean(Service.class);
    service.mail("ann");
    service.mail("ann");

    assertThatThrownBy(() -> service.mail("ann"))
        .isInstanceOfSatisfying(
            RateLimitedException.class,
            e -> assertThat(e.retryAfter().toHours()).isGreaterThan(22));
    assertThat(service.mail("bob")).isEqualTo("sent to bob");
    assertThatThrownBy(() -> service.mail("eve")).isInstanceOf(RateLimitedException.class);
  }

  @Test
  void outsideARequestANamedUserHasTheFiltersKeyAndTheNamedPlan() {
    Service service = app.getBean(Service.class);
    service.job("ann", "pro");
    service.job("ann", "pro");
    service.job("bob", "no-such-plan");

    assertThatThrownBy(() -> service.job("ann", "pro"))
        .isInstanceOfSatisfying(
            RateLimitedException.class,
            e -> assertThat(e.verdict().rulings().get(0).key()).isEqualTo("user:ann"));
    assertThatThrownBy(() -> service.job("bob", null)).hasMessageContaining("free plan allows 1");
  }

  @Test
  void aCallCanBringItsOwnLimitAndABadOneLeavesThePlans() {
    Service service = app.getBean(Service.class);
    service.contractJob("own", null);
    service.contractJob("own", "2/day");
    service.contractJob("own", Limit.parse("3/day"));
    service.contractJob("own", List.of("4/day", "1 concurrent"));
    service.contractJob("own", new String[] {"5/day"});

    assertThatThrownBy(() -> service.contractJob("own", "5/day"))
        .hasMessageContaining("The limit is 5");
    assertThatThrownBy(() -> service.contractJob("own", "lots"))
        .hasMessageContaining("free plan allows 1");
  }

  @Test
  void aNamedTenantHasOneCounterWithOrWithoutAUser() {
    Service service = app.getBean(Service.class);
    service.teamJob("ann", "acme");
    service.teamJob(null, "acme");
    service.teamJob("eve", "initech");

    assertThatThrownBy(() -> service.teamJob("bob", "acme"))
        .isInstanceOfSatisfying(
            RateLimitedException.class,
            e -> assertThat(e.verdict().rulings().get(0).key()).isEqualTo("tenant:acme"));
  }

  @Test
  void anObserverHearsThatAMethodFailed() {
    try (var own = SpringApps.plain(RULES, Map.of(), Guesses.class).run()) {
      List<RequestEnd.Reason> heard = new ArrayList<>();
      own.getBean(Guard.class)
          .addObserver(
              new Guard.Observer() {
                @Override
                public void requestEnded(RequestEnd end) {
                  heard.add(end.reason());
                }
              });
      Guesses guesses = own.getBean(Guesses.class);

      guesses.guess("7");
      assertThatThrownBy(() -> guesses.guess("seven")).isInstanceOf(NumberFormatException.class);

      assertThat(heard).containsExactly(RequestEnd.Reason.COMPLETED, RequestEnd.Reason.FAILED);
    }
  }

  @Test
  void aSlotIsHeldUntilTheReturnedFutureEnds() {
    Service service = app.getBean(Service.class);
    var work = new CompletableFuture<String>();
    service.render(work);

    assertThatThrownBy(() -> service.render(work)).isInstanceOf(RateLimitedException.class);
    work.complete("done");
    assertThat(service.render(work)).isCompletedWithValue("done");
  }

  @Test
  void aReturnIsRefundedAsA200AndAnExceptionIsNot() {
    Service service = app.getBean(Service.class);
    service.guess(true);
    service.guess(true);

    assertThatThrownBy(() -> service.guess(false)).hasMessage("wrong");
    assertThatThrownBy(() -> service.guess(true)).isInstanceOf(RateLimitedException.class);
  }

  @Test
  void aScheduledRunWithNoRoomIsSkipped() {
    var sync = app.getBean(RateLimits.class).limiter("sync");
    Eventually.until("runs are refused", () -> sync.refusedCount() >= 2);

    app.getBean(Service.class).sync();
    assertThat(RUNS).hasValue(2);
  }

  @Test
  void onATypeItHoldsEveryPublicMethodButObjects() {
    Reports reports = app.getBean(Reports.class);

    assertThat(reports.toString()).isNotEmpty();
    assertThat(reports.daily() + reports.weekly()).isEqualTo(8);
    assertThatThrownBy(reports::daily).isInstanceOf(RateLimitedException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Unknown  | There is no rule "male". Define it under weir.rules, or use one of mail
          Matched  | on-demand: true
          Misspelt | It has no parameter usr. It has [user].
          Broken   | "1 +" is not an expression
          Literal  | limit is an expression, and "600/min" is a fixed limit. Put it in the rule
          TwoUsers | A call has one user, and these annotations give #from and #to.
          Final    | A proxy cannot limit
          """)
  void aMistakeStopsTheStartAndNamesTheMethod(String bean, String sentence) throws Exception {
    Class<?> type = Class.forName(RateLimitedTest.class.getName() + "$" + bean);

    Throwable failure = catchThrowable(() -> SpringApps.plain(RULES, Map.of(), type).run());

    assertThat(new SetupFailureAnalyzer().analyze(failure).getDescription())
        .contains(bean + ".run", sentence);
  }
}
