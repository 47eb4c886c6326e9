package dev.weir.app.links;

import org.jspecify.annotations.Nullable;

/** An account together with a hint. With neither, a link has no owner. */
record Owner(@Nullable String account, @Nullable String hintHash) {
  private static final int LONGEST_HINT = 256;

  static Owner of(Caller caller) {
    String hint = caller.hint();
    if (hint != null && (hint.isBlank() || hint.length() > LONGEST_HINT)) {
      throw LinkException.invalid(
          "owner_hint", "must have 1 to " + LONGEST_HINT + " characters, or be left out.");
    }
    if (hint != null) {
      Fields.requireText("owner_hint", hint);
    }
    return new Owner(caller.account(), hint == null ? null : Hashes.of("hint", hint));
  }

  boolean exists() {
    return account != null || hintHash != null;
  }

  boolean owns(StoredLink link) {
    return exists() && equals(link.owner);
  }

  /** Finds this owner's links to a destination. */
  String matchKey(Url destination) {
    return Hashes.key("match", account, hintHash, destination.normal());
  }

  /** Finds this owner's links that have moved, by the request that made them. */
  String originKey(Url destination, @Nullable String foldedSlug) {
    return Hashes.key("origin", account, hintHash, destination.normal(), foldedSlug);
  }

  /** Finds the suffixed links that this owner got when it asked for a slug. */
  String suffixKey(String foldedSlug) {
    return Hashes.key("suffix", account, hintHash, foldedSlug);
  }
}
