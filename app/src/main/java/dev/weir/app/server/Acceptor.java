package dev.weir.app.server;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.vertx.core.impl.transports.EpollTransport;
import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.impl.transports.TransportInternal;
import io.vertx.core.net.TcpConfig;
import io.vertx.core.transport.Transport;

/**
 * Shows a port's new connections to its {@link Door}. Vert.x tells of one only after its TLS
 * handshake, and on a loop that may be far behind, so this sits on the listening socket itself.
 */
@Sharable
final class Acceptor extends ChannelInboundHandlerAdapter {
  private final Port port;
  private final Door door;

  Acceptor(Port port, Door door) {
    this.port = port;
    this.door = door;
  }

  /** Epoll where it works and NIO elsewhere, with this on every listening socket. */
  Transport transport() {
    return Transport.EPOLL.available()
        ? new TransportInternal("epoll", true, null, new Epoll())
        : new TransportInternal("nio", true, null, new Nio());
  }

  @Override
  public void channelRead(ChannelHandlerContext listener, Object client) {
    if (port.isAt(listener.channel().localAddress())) {
      door.arrive((Channel) client);
    }
    listener.fireChannelRead(client);
  }

  private final class Epoll extends EpollTransport {
    @Override
    public void configure(TcpConfig config, boolean domainSocket, ServerBootstrap bootstrap) {
      super.configure(config, domainSocket, bootstrap.handler(Acceptor.this));
    }
  }

  private final class Nio extends NioTransport {
    @Override
    public void configure(TcpConfig config, boolean domainSocket, ServerBootstrap bootstrap) {
      super.configure(config, domainSocket, bootstrap.handler(Acceptor.this));
    }
  }
}
