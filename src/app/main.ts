import './styles/tokens.css'
import './styles/base.css'
import './styles/controls.css'
import { createPinia } from 'pinia'
import { createApp } from 'vue'
import App from './App.vue'
import { preloadBackdrop } from './backdrop/preload.ts'
import { config } from './config.ts'
import { i18n, loadMessages } from './i18n/index.ts'
import { handleLoadErrors } from './load-errors.ts'
import FramedPage from './pages/FramedPage.vue'
import { router } from './router.ts'
import { createAccentProperties } from './styles/accent.ts'

for (const [name, color] of Object.entries(createAccentProperties(config.brand.accent)))
  document.documentElement.style.setProperty(name, color)

if (window.top === window) {
  preloadBackdrop()
  handleLoadErrors(router)
  const app = createApp(App).use(createPinia()).use(i18n).use(router)
  // Waiting for the route avoids a flash of another page's backdrop. The timeout splits a long task in two.
  void Promise.allSettled([router.isReady(), loadMessages()]).then(() => setTimeout(() => app.mount('#app')))
} else {
  // Prevents clickjacking on hosts that cannot send `frame-ancestors`, which a <meta> policy cannot set.
  createApp(FramedPage).mount('#app')
}
