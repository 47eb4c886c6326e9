package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.testing.RedisServer;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class StoreChoiceTest {
  private static final String LOGGED = "logging.level.dev.weir: info\n";
  private static RedisServer redis;

  @EnableAutoConfiguration
  static class Application {}

  static class Mailer {
    @RateLimited("mail")
    public String send() {
      return "sent";
    }
  }

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
  }

  @AfterAll
  static void stop() {
    redis.close();
  }

  @Test
  void aSettingOfRedisWithNoRedisIsNotIgnoredInSilence(CapturedOutput log) {
    SpringApps.plain(LOGGED + "weir.redis-prefix: shop", Map.of()).run().close();

    assertThat(log).contains("weir.redis-prefix is ignored, because weir.store is memory.");
  }

  @Test
  void theStoreRedisWithNoUriIsSpringsOwn(CapturedOutput log) {
    String yaml =
        """
        spring.data.redis.url: %s
        weir: {store: redis, redis-timeout: 10s}
        """
            .formatted(redis.uri());

    try (var app =
        SpringApps.of(LOGGED + yaml, Map.of(), Application.class)
            .web(WebApplicationType.NONE)
            .run()) {
      app.getBean(Weir.class).limiter("shared", "1/min").allow("ann");
    }

    assertThat(redis.cli("keys", "*")).contains("shared");
    assertThat(log)
        .contains("Weir counts in the Redis of spring.data.redis.")
        .doesNotContain("Exception");
  }

  @Test
  void countingInMemoryBesideSpringsRedisIsAWarningUntilItIsChosen(CapturedOutput log) {
    String yaml = LOGGED + "spring.data.redis.url: " + redis.uri();

    SpringApps.plain(yaml, Map.of("WEIR_STORE", "memory")).run().close();
    assertThat(log).contains("Weir counts in this instance's memory.").doesNotContain("WARN");

    SpringApps.plain(yaml, Map.of()).run().close();
    assertThat(log).contains("WARN", "Set weir.store to redis");
  }

  @Test
  void whenDisabledNoMethodIsLimitedAndTheBeansCountInMemory(CapturedOutput log) {
    String yaml =
        """
        weir: {enabled: false, redis: "%s", rules.mail: {on-demand: true, limit: 1/day}}
        """
            .formatted(redis.uri());

    try (var app = SpringApps.plain(yaml, Map.of(), Mailer.class).run()) {
      assertThat(app.getBean(Mailer.class).send()).isEqualTo("sent");
      assertThat(app.getBean(Mailer.class).send()).isEqualTo("sent");
      assertThat(app.getBean(RateLimits.class).limiter("mail").allow("ann")).isTrue();
    }

    assertThat(redis.cli("keys", "*")).doesNotContain("mail");
    assertThat(log).contains("weir.enabled is false");
  }
}
