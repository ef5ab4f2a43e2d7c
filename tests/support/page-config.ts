// The setup file of browser tests. The app reads its config from this element.
const config = {
  brand: { name: 'Foyer', accent: '#3b82f6' },
  backdrop: { landing: { effect: 'crt' }, login: { effect: 'clouds' }, visitorsMayChoose: true },
  studio: true,
}
const script = Object.assign(document.createElement('script'), { id: 'config', type: 'application/json' })
script.textContent = JSON.stringify(config)
document.head.append(script)
