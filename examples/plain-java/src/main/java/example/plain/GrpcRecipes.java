package example.plain;

import dev.weir.client.GrpcInterceptor;
import dev.weir.client.Upstream;
import dev.weir.grpc.WeirServerInterceptor;
import dev.weir.http.Guard;
import dev.weir.http.Identity;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerInterceptor;

/** The recipes of docs/guides/grpc.md. */
final class GrpcRecipes {
  /** Where the application's own interceptor puts the user whom it has verified. */
  static final Context.Key<String> USER = Context.key("user");

  private GrpcRecipes() {}

  static Server server(
      ServerBuilder<?> builder, BindableService orders, Guard guard, ServerInterceptor login) {
    var limits =
        new WeirServerInterceptor(
            guard,
            (call, metadata) -> USER.get() == null ? Identity.NONE : Identity.user(USER.get()));
    // The interceptor that is added last runs first.
    return builder.addService(orders).intercept(limits).intercept(login).build();
  }

  static Channel client(Channel channel, Upstream orders) {
    return ClientInterceptors.intercept(channel, new GrpcInterceptor(orders));
  }
}
