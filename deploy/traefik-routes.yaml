# Foyer and two guarded apps, for /etc/traefik/. Change the host names, the certificate and the ports.
# foyer.yaml must name this proxy's IP address: trustedProxies: [127.0.0.1]

tls:
  certificates:
    - certFile: /etc/ssl/example.com/cert.pem
      keyFile: /etc/ssl/example.com/key.pem

http:
  middlewares:
    guard:
      forwardAuth:
        address: http://127.0.0.1:3000/gate/forward-auth
        trustForwardHeader: false
        maxResponseBodySize: 65536
        # Removes these from the request, and copies them from the gate's response. The gate's Cookie
        # and Authorization are the client's, without Foyer's cookies and access tokens.
        authResponseHeadersRegex: '^(Remote[-_].*|Cookie|Authorization)$'

  routers:
    foyer:
      # The gate is internal: only the proxy may call it.
      rule: Host(`login.example.com`) && !PathPrefix(`/gate/`)
      service: foyer
    # One router and one service like these for each app.
    wiki:
      rule: Host(`wiki.example.com`)
      middlewares: [guard]
      service: wiki
    pay:
      rule: Host(`pay.example.com`)
      middlewares: [guard]
      service: pay

  services:
    foyer:
      loadBalancer:
        servers: [{ url: 'http://127.0.0.1:3000' }]
    wiki:
      loadBalancer:
        servers: [{ url: 'http://127.0.0.1:8081' }]
    pay:
      loadBalancer:
        servers: [{ url: 'http://127.0.0.1:8082' }]
