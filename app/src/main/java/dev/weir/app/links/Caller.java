package dev.weir.app.links;

import org.jspecify.annotations.Nullable;

/**
 * Who asks, and the proofs that came with the request.
 *
 * @param account the tenant of the caller's API key, else the key's id; null without a key
 * @param hint the owner hint
 * @param secret a link's manage secret, or a token for it
 * @param address the client's address, which keeps apart the idempotency keys of ownerless callers
 * @param baseUrl where this server's short links live, so that none becomes a destination
 */
public record Caller(
    @Nullable String account,
    @Nullable String hint,
    @Nullable String secret,
    String address,
    @Nullable String baseUrl) {
  /** A header loses the space around its value, and a hint must match however it is sent. */
  public Caller {
    hint = hint == null ? null : hint.strip();
  }

  @Override
  public String toString() {
    return "Caller[account=" + account + "]"; // The rest must stay out of logs.
  }
}
