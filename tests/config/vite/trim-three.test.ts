import { expect, test } from 'vitest'
import { isBuiltInGlslNeeded } from '../../../src/config/vite/trim-three.ts'

test.each([
  "import { Color, MeshBasicMaterial } from 'three'",
  "import {\n  Color,\n  Points,\n} from 'three'",
  "import * as THREE from 'three'",
  "import { Water } from 'three/addons/objects/Water.js'",
  '#include <common>',
])('keeps the built-in GLSL for %j', (code) => {
  expect(isBuiltInGlslNeeded(code)).toBe(true)
})

test.each([
  "import { Color, LinearFilter } from 'three'\nimport { defineScene } from './scene.ts'",
  '#include <display>',
])('does not need the built-in GLSL for %j', (code) => {
  expect(isBuiltInGlslNeeded(code)).toBe(false)
})
