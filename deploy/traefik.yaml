# Traefik's static configuration, for /etc/traefik/. Foyer and the apps are in traefik-routes.yaml.

global:
  checkNewVersion: false
  sendAnonymousUsage: false

entryPoints:
  https:
    address: ':443'
    http:
      tls: {}

providers:
  file:
    filename: /etc/traefik/traefik-routes.yaml
