# yaml-language-server: $schema=./foyer.schema.json
# Every key is optional. docs/configuration.md lists them all.

# The portal's public URL. Required for any host but localhost.
# url: https://login.example.com
# The reverse proxy in front of the server. Required with an https URL.
# trustedProxies: [127.0.0.1]

brand:
  name: Foyer
  accent: '#3b82f6' # in quotes, or YAML reads a comment
  # logo: ./logo.svg
  # css: ./brand.css

# Design a backdrop at /studio and paste it here.
backdrop:
  landing: { effect: crt }
  login: { effect: clouds }
  visitorsMayChoose: true
