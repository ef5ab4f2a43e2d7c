import { defineConfig } from 'vite'
import { createRouteManifestPlugin } from './site/route-manifest.ts'

export default defineConfig({
  publicDir: false,
  plugins: [createRouteManifestPlugin('src/app')],
  // Resolving a thousand small modules would double the startup time. Native addons cannot be bundled.
  ssr: { noExternal: true, external: ['@node-rs/argon2'] },
  build: {
    ssr: 'src/server/main.ts',
    outDir: 'dist/server',
    target: 'node26',
    license: { fileName: 'licenses.md' },
    // package-path.ts requires a flat output directory.
    rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js', comments: false } },
  },
})
