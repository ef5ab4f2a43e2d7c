// Alternatives to `Color.set`, which decodes sRGB to linear RGB.
import { LinearSRGBColorSpace, type Color } from 'three'

/** Sets `target` to the sRGB values of `hex` without decoding, for shaders that work in display space. */
export const setDisplayColor = (target: Color, hex: string) => target.setStyle(hex, LinearSRGBColorSpace)

/**
 * Sets `target` to `hex` decoded with gamma 2. That approximates linear RGB, and a shader recovers the exact
 * color with `sqrt`, whereas the sRGB transfer function needs a `pow` per channel.
 */
export const setGamma2Color = (target: Color, hex: string) => setDisplayColor(target, hex).multiply(target)
