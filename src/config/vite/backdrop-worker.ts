import type { UserConfig } from 'vite'
import { createTrimThreePlugin } from './trim-three.ts'

/** three.js, and the modules that scenes share. The worker's entry imports the excluded ones statically. */
const PLAYER_MODULES =
  /node_modules[\\/]three[\\/]|src[\\/]backdrop[\\/](core|renderer)[\\/](?!start-renderer|context)/

/**
 * Builds the backdrop's worker as a small entry, a `player` chunk with all shared code, and one chunk per scene.
 * The entry requests the player and a scene in parallel, and neither needs a further round trip.
 */
export const backdropWorkerOptions: UserConfig['worker'] = {
  format: 'es',
  plugins: () => [createTrimThreePlugin()],
  rolldownOptions: {
    output: {
      codeSplitting: {
        groups: [{ name: 'player', test: PLAYER_MODULES, includeDependenciesRecursively: false }],
      },
    },
  },
}
