import { getLabelText, type SettingDescriptor } from '../src/backdrop/core/settings.ts'
import { effectIds, effects, type EffectId } from '../src/backdrop/effects/index.ts'
import { getPresetIds, hasPoster } from '../src/backdrop/effects/resolve-config.ts'

const INTRODUCTION = `# Effects

<!-- Generated from the effects' definitions by \`npm run docs\`. -->

Name an effect, a preset and any settings under \`backdrop\` in \`foyer.yaml\`, or compose them in
[the studio](studio.md). The first preset is the default. Every effect also has the preset \`brand\`, which
takes its colors from \`brand.accent\`.

\`\`\`yaml
backdrop:
  landing: { effect: crt, preset: amber, settings: { logo: ACME } }
  login: { effect: wave, preset: brand }
\`\`\`
`

/** Markdown that follows an effect's settings table. */
const NOTES: Record<string, string> = {
  crt: `With \`logoSource: image\`, the characters form \`logoImage\` instead of the \`logo\` text. The result has one color and
about 90 dots of height, so it suits a bold mark, not a photograph. Transparent areas, and areas in the image's background
color, stay empty.

\`\`\`yaml
brand: { logo: ./logo.svg }
backdrop:
  landing: { effect: crt, settings: { logoSource: image } }
\`\`\`

\`text\` is set cell by cell, so Arabic and Hebrew appear unjoined and left to right. \`logo\` is shaped correctly.`,
  none: 'A color, a gradient or an image, drawn with CSS. It starts no worker.',
  wave: 'The surface rotates fully about `z`. About `x` and `y` it oscillates, because a full rotation would show its edge.',
  globe: `Each line of \`offices\` is a latitude and a longitude in degrees, optionally followed by a name, which is not drawn.

\`\`\`yaml
backdrop:
  login:
    effect: globe
    settings:
      offices: |
        51.51, -0.13 London
        -33.87, 151.21 Sydney
\`\`\`

The land outlines are public-domain data from [Natural Earth](https://www.naturalearthdata.com/). No borders are drawn.`,
  shader: `\`source\` names a local fragment shader in Shadertoy's convention: GLSL ES 3.00 that defines
\`void mainImage(out vec4 fragColor, in vec2 fragCoord)\`. There is one pass, with no buffers, audio or keyboard input.

\`\`\`yaml
backdrop:
  login: { effect: shader, settings: { source: ./nebula.glsl } }
\`\`\`

| Input | Value |
| --- | --- |
| \`iResolution\` | The drawing buffer's size in pixels, which adaptive quality changes |
| \`iTime\` | Seconds, scaled by \`speed\`. It wraps at 2000π (105 minutes), to stay precise as a 32-bit float |
| \`iMouse\` | \`xy\`: the pointer in pixels. \`zw\`: the last click, negated |
| \`iChannel0\`, \`iChannelResolution[0]\` | \`image\`, with mipmaps and repeat wrapping, and its size |
| \`iBrandColor\` | \`colour\`, in sRGB from 0 to 1 |

A compile error names the line in your file. A shader that fails to compile, is too slow or loses the WebGL context is
replaced by a CSS gradient. URLs and share links never carry shader source.`,
}

const formatCode = (text: unknown) => `\`${text}\``
const formatRow = (cells: string[]) => `| ${cells.join(' | ')} |`
const formatTable = (header: string[], rows: string[][]) =>
  [header, header.map(() => '---'), ...rows].map(formatRow).join('\n')

function describeValues(descriptor: SettingDescriptor): string {
  switch (descriptor.kind) {
    case 'range':
      return `${descriptor.min} to ${descriptor.max}`
    case 'colour':
      return formatCode('"#rrggbb"')
    case 'toggle':
      return '`true`, `false`'
    case 'choice':
      return Object.keys(descriptor.options).map(formatCode).join(', ')
    case 'text':
      return `up to ${descriptor.maxLength} characters${descriptor.maxLines > 1 ? ` on ${descriptor.maxLines} lines` : ''}`
    case 'media':
      return descriptor.video ? 'an image or video file' : 'an image file'
    case 'shader':
      return `a GLSL file of up to ${descriptor.maxLength} characters`
  }
}

function describeDefault(value: unknown) {
  if (value === '') return 'none'
  return String(value).includes('\n') ? 'an example' : formatCode(value)
}

function renderPresets(effectId: EffectId) {
  const presetIds = getPresetIds(effectId)
  const presetsWithPosters = presetIds.filter((preset) => hasPoster(effectId, preset))
  if (!presetsWithPosters.length) return `Presets: ${presetIds.map(formatCode).join(', ')}.`
  const images = presetsWithPosters.map(
    (preset) => `![${effectId}, ${preset}](../public/stills/${effectId}-${preset}.small.webp)`,
  )
  return formatTable(presetsWithPosters.map(formatCode), [images])
}

function renderSection(effectId: EffectId) {
  const definition = effects[effectId]
  const brandKeys = definition.brandDefaults?.({
    name: 'brand.name',
    accent: 'brand.accent',
    logo: 'brand.logo',
  })
  const rows = Object.entries(definition.settings).map(([name, descriptor]) => [
    formatCode(name),
    getLabelText(descriptor.label),
    describeValues(descriptor),
    describeDefault(brandKeys?.[name] ?? descriptor.default),
  ])
  const settingsTable = formatTable(['Setting', 'Meaning', 'Values', 'Default'], rows)
  return [`## ${effectId}`, renderPresets(effectId), settingsTable, NOTES[effectId]]
    .filter(Boolean)
    .join('\n\n')
}

/** Returns the content of docs/effects.md. */
export const renderEffectsDoc = () => `${INTRODUCTION}\n${effectIds.map(renderSection).join('\n\n')}\n`
