// The production build plus `window.getSignedIn()`, with which a test calls `useSignedIn()` as a page would.
import { mergeConfig } from 'vite'
import createAppConfig from '../../vite.config.ts'

const PROBE_SOURCE = `window.getSignedIn = async () => {
  const { useSignedIn } = await import('./sign-in/useSignedIn.ts')
  return document.querySelector('#app').__vue_app__.runWithContext(useSignedIn)
}`

const probePlugin = {
  name: 'probe',
  transform: (code, id) => (id.endsWith('/src/app/main.ts') ? `${code}\n${PROBE_SOURCE}` : null),
}

export default (environment) => mergeConfig(createAppConfig(environment), { plugins: [probePlugin] })
