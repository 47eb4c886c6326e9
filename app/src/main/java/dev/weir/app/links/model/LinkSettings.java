package dev.weir.app.links.model;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How links behave. All nodes on one database need the same dormancy.
 *
 * @param trustHints whether every link with a hint is soft-owned
 */
public record LinkSettings(
    InstantSource clock,
    Duration dormancy,
    boolean trustHints,
    @Nullable Path geoIp,
    LinkListener listener,
    Domains domains) {
  public static LinkSettings defaults() {
    return new LinkSettings(
        InstantSource.system(),
        Duration.ofDays(90),
        false,
        null,
        new LinkListener() {},
        new Domains(List.of()));
  }

  public LinkSettings withClock(InstantSource clock) {
    return new LinkSettings(clock, dormancy, trustHints, geoIp, listener, domains);
  }

  public LinkSettings withDormancy(Duration dormancy) {
    return new LinkSettings(clock, dormancy, trustHints, geoIp, listener, domains);
  }

  public LinkSettings withTrustHints(boolean trustHints) {
    return new LinkSettings(clock, dormancy, trustHints, geoIp, listener, domains);
  }

  public LinkSettings withGeoIp(@Nullable Path geoIp) {
    return new LinkSettings(clock, dormancy, trustHints, geoIp, listener, domains);
  }

  public LinkSettings withListener(LinkListener listener) {
    return new LinkSettings(clock, dormancy, trustHints, geoIp, listener, domains);
  }

  public LinkSettings withDomains(Domains domains) {
    return new LinkSettings(clock, dormancy, trustHints, geoIp, listener, domains);
  }

  /** To the millisecond, as times are stored. */
  public Instant now() {
    return Instant.ofEpochMilli(clock.millis());
  }

  /**
   * How far a link's stored last use may lag behind its real one: 1% of the dormancy. A use within
   * that time need not be written at once, and a slug turns dormant that much later to make up for
   * it.
   */
  public Duration usageLag() {
    return dormancy.dividedBy(100);
  }
}
