# Traefik on port 8000 asks Weir (8081) before each request to the app (3000).
#   traefik --entrypoints.web.address=127.0.0.1:8000 --providers.file.filename=traefik-routes.yaml
http:
  middlewares:
    weir:
      forwardAuth:
        address: http://127.0.0.1:8081/v1/forward-auth
        trustForwardHeader: false
        # The client's headers that match are dropped, and Weir's are copied. Many apps would
        # take a client's X_Weir_Caller or X.Weir.Caller for the true header.
        authResponseHeadersRegex: ^X-Weir-|[_.]
  routers:
    api:
      rule: PathPrefix(`/`)
      middlewares: [weir]
      service: app
  services:
    app:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:3000
