package dev.weir.app.identity;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.Weir;
import dev.weir.http.Identifier;
import dev.weir.http.Identity;
import dev.weir.http.Policy;
import dev.weir.http.Request;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The identities that an app's customers already have: {@code callers.jwt} and {@code
 * callers.lookup}. What is known of them outlives a reload that leaves their source alone.
 */
public final class ExistingIdentities {
  private ExistingIdentities() {}

  public static Identifier tokens(InstantSource clock) {
    return new Following<>(
        Policy::jwt, settings -> new Tokens(settings, Shared.FETCHER, Signatures::isSigned, clock));
  }

  public static Identifier lookups(Weir weir) {
    return new Following<>(
        policy -> policy.lookup().map(lookup -> List.of(lookup.url(), lookup.header())),
        source -> new Lookups(weir, Shared.FETCHER));
  }

  /** Made at first need, since an HTTP client costs threads and start-up time. */
  private static final class Shared {
    static final Fetcher FETCHER = new HttpFetcher();
  }

  /** An identifier that is made anew when its settings in the policy change. */
  private static final class Following<S> implements Identifier {
    private static final CompletableFuture<Identity> NOBODY = completedFuture(Identity.NONE);

    private record Made<S>(Policy policy, Optional<S> settings, Identifier identifier) {}

    private final Function<Policy, Optional<S>> settingsOf;
    private final Function<S, Identifier> maker;
    private volatile @Nullable Made<S> made;

    Following(Function<Policy, Optional<S>> settingsOf, Function<S, Identifier> maker) {
      this.settingsOf = settingsOf;
      this.maker = maker;
    }

    @Override
    public CompletableFuture<Identity> identify(Request request, Policy policy) {
      Made<S> current = made;
      return (current != null && current.policy.equals(policy) ? current : follow(policy))
          .identifier.identify(request, policy);
    }

    private synchronized Made<S> follow(Policy policy) {
      Optional<S> settings = settingsOf.apply(policy);
      Made<S> last = made;
      Identifier identifier =
          last != null && last.settings.equals(settings)
              ? last.identifier
              : settings.map(maker).orElse((request, inForce) -> NOBODY);
      var next = new Made<>(policy, settings, identifier);
      made = next;
      return next;
    }
  }
}
