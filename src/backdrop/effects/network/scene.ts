import { Color, DoubleSide, MathUtils, Vector2 } from 'three'
import { setDisplayColor } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { defineScene, type Frame } from '../../renderer/scene.ts'
import backgroundFragmentShader from './background.frag.glsl?raw'
import backgroundVertexShader from './background.vert.glsl?raw'
import definition from './definition.ts'
import { computeNodes, findLinks, getNodeSpacing, type GraphLink, type GraphNode } from './graph.ts'
import { StrokeBatch, type StrokeStyle } from './stroke-batch.ts'
import strokeFragmentShader from './stroke.frag.glsl?raw'
import strokeVertexShader from './stroke.vert.glsl?raw'

/** The viewport size, as the square root of its area in CSS pixels, at which `density` is the node count. */
const REFERENCE_SIZE = 1100
/** Each link carries one pulse in this period, which takes `PULSE_SECONDS` to cross it. */
const PULSE_PERIOD_SECONDS = 45
const PULSE_SECONDS = 2.2

export default defineScene(definition, (renderer) => {
  const batch = new StrokeBatch()
  const background = new Pass(renderer, {
    vertexShader: backgroundVertexShader,
    fragmentShader: backgroundFragmentShader,
    uniforms: { uGlowColor: { value: new Color() }, uGroundColor: { value: new Color() } },
  })
  const strokes = new Pass(renderer, {
    geometry: batch.geometry,
    vertexShader: strokeVertexShader,
    fragmentShader: strokeFragmentShader,
    uniforms: {
      uHalfSize: { value: new Vector2() },
      uLineColor: { value: new Color() },
      uHighlightColor: { value: new Color() },
    },
    transparent: true,
    side: DoubleSide,
    forceSinglePass: true,
  })
  /** Multiplies stroke widths on a viewport larger than `REFERENCE_SIZE`. */
  let scale = 1
  let addGraph: (frame: Frame<typeof definition.settings>) => void

  const getLineStyle = ({ depth, focus }: GraphNode, strength: number): StrokeStyle => ({
    radius: scale * (0.35 + 0.45 * depth),
    blur: 0,
    opacity: strength * (0.22 + 0.6 * depth + 0.3 * focus),
    highlight: 0.6 * focus,
  })

  function addNode(node: GraphNode) {
    const { depth, focus, seed } = node
    const radius = scale * (1.1 + 2.6 * depth ** 2 * (0.6 + 0.6 * seed))
    const glowOpacity = 0.5 * MathUtils.smoothstep(depth, 0.5, 1) * (0.6 + focus)
    if (glowOpacity)
      batch.addDot(node, { radius: 4 * radius, blur: 8 * radius, opacity: glowOpacity, highlight: 0 })
    batch.addDot(node, {
      radius,
      blur: 0,
      opacity: 0.4 + 0.6 * depth,
      highlight: Math.min(1, 1.2 * depth + focus),
    })
  }

  function addPulse({ start, end, strength }: GraphLink, seconds: number) {
    const delay = PULSE_PERIOD_SECONDS * ((31 * start.seed + 17 * end.seed) % 1)
    const progress = ((seconds + delay) % PULSE_PERIOD_SECONDS) / PULSE_SECONDS
    if (progress >= 1) return
    const getPoint = (ratio: number) => new Vector2().copy(start).lerp(end, Math.max(0, ratio))
    const head = getPoint(progress)
    const opacity = Math.sqrt(strength * Math.sin(Math.PI * progress)) * (0.4 + 0.6 * start.depth)
    const style = { radius: 0.8 * scale, blur: 0, opacity, highlight: 1 }
    batch.addLine(getPoint(progress - 0.4), head, { ...style, opacity: 0 }, style)
    batch.addDot(head, { ...style, radius: 1.3 * scale })
  }

  return {
    resolution: { best: 1, least: 0.6 },
    configure({ colour, highlight, glow, ground, density, reach, attraction, pulses }, viewport) {
      setDisplayColor(background.uniforms.uGlowColor.value, glow)
      setDisplayColor(background.uniforms.uGroundColor.value, ground)
      setDisplayColor(strokes.uniforms.uLineColor.value, colour)
      setDisplayColor(strokes.uniforms.uHighlightColor.value, highlight)
      strokes.uniforms.uHalfSize.value.set(viewport.width / 2, viewport.height / 2)
      batch.pixelSize = viewport.width / viewport.pixelWidth

      // A smaller viewport has fewer nodes, and a larger one has larger nodes.
      const sizeRatio = Math.sqrt(viewport.width * viewport.height) / REFERENCE_SIZE
      scale = Math.max(1, sizeRatio)
      const nodeCount = Math.round(density * MathUtils.clamp(sizeRatio, 0.3, 1))
      const maxLinkLength = getNodeSpacing(viewport, nodeCount) * (1.2 + 2.2 * reach)

      addGraph = (frame) => {
        const nodes = computeNodes(viewport, { nodeCount, attraction }, frame)
        for (const link of findLinks(nodes, maxLinkLength)) {
          const { start, end, strength } = link
          batch.addLine(start, end, getLineStyle(start, strength), getLineStyle(end, strength))
          if (pulses) addPulse(link, frame.phases.speed)
        }
        nodes.forEach(addNode)
      }
    },
    draw(frame) {
      addGraph(frame)
      batch.flush()
      background.draw()
      strokes.draw()
    },
    dispose() {
      background.dispose()
      strokes.dispose()
    },
  }
})
