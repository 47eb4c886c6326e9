package dev.weir.benchmarks;

import static dev.weir.benchmarks.Local.BUCKET4J;
import static dev.weir.benchmarks.Local.BUCKET4J_IN_CAFFEINE;
import static dev.weir.benchmarks.Local.FLOOR;
import static dev.weir.benchmarks.Local.GUAVA;
import static dev.weir.benchmarks.Local.RESILIENCE4J;
import static dev.weir.benchmarks.Local.WEIR;
import static java.util.Objects.requireNonNull;

import dev.weir.Limit;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Decisions in one process, on keys picked at random, under JMH with a JVM for each measurement.
 */
@State(Scope.Benchmark)
public class InProcess {
  private static final String BUCKET = "1000000000/s burst 1000000000";
  private static final String SLIDING = "100/min";
  private static final String UNIT = "million/s";
  private static final int MANY = 100_000;

  @Param("WEIR")
  public Local limiter = WEIR;

  @Param(BUCKET)
  public String limit = BUCKET;

  @Param("1")
  public int keyCount;

  private String[] keys = {};
  private Predicate<String> allow = key -> false;

  /** Afresh for each iteration, which is too short for a key to use up 100 a minute. */
  @Setup(Level.Iteration)
  public void open() {
    keys = Local.keys(keyCount);
    allow = limiter.open(Limit.parse(limit));
    Local.admitEach(keys, allow);
    System.gc();
  }

  @Benchmark
  public boolean decide() {
    return allow.test(
        keys.length == 1 ? keys[0] : keys[ThreadLocalRandom.current().nextInt(keys.length)]);
  }

  static void compare() throws Exception {
    String[] inMaps = {BUCKET4J.label, RESILIENCE4J.label, GUAVA.label};
    for (int threads = 1; threads <= 2; threads++) {
      String on = threads == 1 ? ", 1 thread" : ", 2 threads";
      turns(BUCKET, MANY, threads, WEIR, BUCKET4J_IN_CAFFEINE, BUCKET4J, RESILIENCE4J, GUAVA)
          .print(
              "Token bucket, 100,000 keys" + on, UNIT, "3", WEIR.label, BUCKET4J_IN_CAFFEINE.label)
          .print("Token bucket, 100,000 keys" + on, UNIT, "1.1", WEIR.label, inMaps);
      turns(BUCKET, 1, threads, WEIR, BUCKET4J, RESILIENCE4J, GUAVA)
          .print("Token bucket, one hot key" + on, UNIT, "1.1", WEIR.label, inMaps);
      turns(SLIDING, MANY, threads, WEIR, BUCKET4J_IN_CAFFEINE)
          .print(
              "Sliding window, 100,000 keys" + on,
              UNIT,
              "2",
              WEIR.label,
              BUCKET4J_IN_CAFFEINE.label);
    }
    turns(BUCKET, 1, 1, WEIR, FLOOR)
        .print("Token bucket, one hot key, 1 thread", UNIT, "", WEIR.label, FLOOR.label);
    var profiled = new Runner(options(WEIR, BUCKET, 1, 1).addProfiler(GCProfiler.class).build());
    double bytes =
        requireNonNull(profiled.runSingle().getSecondaryResults().get("gc.alloc.rate.norm"))
            .getScore();
    Turns.printAlone("Allocated by `allow`", bytes, "bytes", "0");
  }

  static void compareGrowth() throws Exception {
    for (Local limiter : new Local[] {WEIR, GUAVA, FLOOR}) {
      new Turns()
          .add("many", () -> rate(limiter, BUCKET, 10 * MANY, 1))
          .add("100,000 keys", () -> rate(limiter, BUCKET, MANY, 1))
          .run()
          .print("A million keys, " + limiter.label, UNIT, "flat", "many", "100,000 keys");
    }
  }

  private static Turns turns(String limit, int keys, int threads, Local... limiters)
      throws Exception {
    var turns = new Turns();
    for (Local limiter : limiters) {
      turns.add(limiter.label, () -> rate(limiter, limit, keys, threads));
    }
    return turns.run();
  }

  private static double rate(Local limiter, String limit, int keys, int threads)
      throws RunnerException {
    return new Runner(options(limiter, limit, keys, threads).build())
        .runSingle()
        .getPrimaryResult()
        .getScore();
  }

  private static ChainedOptionsBuilder options(Local limiter, String limit, int keys, int threads) {
    return new OptionsBuilder()
        .include(InProcess.class.getName())
        .param("limiter", limiter.name())
        .param("limit", limit)
        .param("keyCount", Integer.toString(keys))
        .threads(threads)
        .forks(1)
        .jvmArgs("-Xms2g", "-Xmx2g")
        .warmupIterations(3)
        .warmupTime(TimeValue.milliseconds(400))
        .measurementIterations(3)
        .measurementTime(TimeValue.milliseconds(400))
        .timeUnit(TimeUnit.MICROSECONDS)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }
}
