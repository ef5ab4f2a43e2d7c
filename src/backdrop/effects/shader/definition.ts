import { createDarkShade } from '../../core/color.ts'
import { defineColor, defineRange } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

/** Shown until the deployer supplies a shader, and the starting point in the studio. */
const EXAMPLE_SOURCE = `// Inputs: iTime, iResolution, iMouse, iChannel0 and iBrandColor.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec2 point = (2.0 * fragCoord - iResolution.xy) / sqrt(iResolution.x * iResolution.y);
  vec3 tint = iBrandColor * iBrandColor + 0.01;
  vec3 light = 0.02 * tint;

  // Three ribbons, each with a sharp lower edge and a glow above it.
  for (int index = 0; index < 3; index++) {
    float layer = float(index);
    float wave = sin((1.1 + 0.3 * layer) * point.x + (0.2 + 0.05 * layer) * iTime + 2.3 * layer);
    float height = point.y - 0.3 * point.x - 0.24 * wave + 0.4 - 0.22 * layer;
    float falloff = 1.0 / (1.0 + max(7.0 * height, -90.0 * height));
    light += (0.75 + 0.45 * wave) * falloff * falloff * (tint + 0.45 * falloff * tint.brg);
  }

  // The image, if there is one, shows through.
  light += 0.2 * texture(iChannel0, fragCoord / iResolution.xy).rgb;
  fragColor = vec4(sqrt(light / (1.0 + 0.5 * light)), 1.0);
}
`

export default defineEffect({
  label: 'Your shader',
  settings: {
    source: { kind: 'shader', label: 'Source', default: EXAMPLE_SOURCE, maxLength: 65_536 },
    image: { kind: 'media', label: 'Image (iChannel0)', default: '', video: false },
    colour: defineColor('Colour (iBrandColor)', '#3b82f6'),
    speed: { ...defineRange('Speed', 1, 0, 5, 0.05), rate: true },
  },
  presets: { custom: { label: 'Custom', settings: {} } },
  themed: (accent) => ({ colour: accent }),
  brandDefaults: ({ accent }) => ({ colour: accent }),
  background: ({ colour }) =>
    `linear-gradient(160deg, ${createDarkShade(colour, 0.2, 0.4)}, ${createDarkShade(colour, 0.42, 0.8)} 55%, ${createDarkShade(colour, 0.14, 0.3)})`,
})
