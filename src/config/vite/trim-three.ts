import { globSync, readFileSync } from 'node:fs'
import type { Plugin } from 'vite'

/** A string constant with the GLSL of a built-in material, as three.module.js declares them. */
const BUILT_IN_GLSL = /^((?:var \w+|const (?:vertex|fragment)(?:\$\w+)?) = )".*";$/gm

/** Source that may need that GLSL: a material, an object with a default one, an addon, or one of three's chunks. */
const BUILT_IN_GLSL_USAGE =
  /import[^'"]*(Material|Mesh|\b(Line|LineLoop|LineSegments|Points|Sprite|Scene|Shader\w+|\w*Cube\w*|PMREM\w+|\w+Helper)\b|\*)[^'"]*['"]three['"]|['"]three\/|#include\s*<(?!display>)/

/** Whether the effect source `code` may use a built-in material or shader chunk of three.js. */
export const isBuiltInGlslNeeded = (code: string) => BUILT_IN_GLSL_USAGE.test(code)

/**
 * Removes the GLSL of three's built-in materials, a sixth of its compressed size, which tree shaking cannot. Scenes
 * that draw with `Pass` need none of it. If any effect might, three.js is left as it is.
 */
export const createTrimThreePlugin = (): Plugin => ({
  name: 'foyer:trim-three',
  transform: {
    filter: { id: /[\\/]three[\\/]build[\\/]three\.module\.js$/ },
    handler(code) {
      const effectFiles = globSync('src/backdrop/effects/**/*.{ts,js,glsl}')
      if (effectFiles.some((path) => isBuiltInGlslNeeded(readFileSync(path, 'utf8')))) return
      return { code: code.replace(BUILT_IN_GLSL, '$1"";'), map: null }
    },
  },
})
