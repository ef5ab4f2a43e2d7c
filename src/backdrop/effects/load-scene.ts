import type { SceneFactory } from '../renderer/scene.ts'

const sceneLoaders = import.meta.glob<SceneFactory>('./*/scene.ts', { import: 'default' })

/** Loads the scene of the built-in effect `effectId`, each of which is a separate chunk. Rejects if it has none. */
export async function loadScene(effectId: string): Promise<SceneFactory> {
  const load = sceneLoaders[`./${effectId}/scene.ts`]
  if (!load) throw new Error(`Effect "${effectId}" has no scene.ts.`)
  return load()
}
