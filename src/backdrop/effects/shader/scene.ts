import {
  Color,
  LinearMipmapLinearFilter,
  RepeatWrapping,
  Vector3,
  Vector4,
  WebGLRenderTarget,
  type Texture,
} from 'three'
import type { Point } from '../../core/protocol.ts'
import { setDisplayColor } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { defineScene, markUserSource, SceneError, type Media } from '../../renderer/scene.ts'
import definition from './definition.ts'
import flipFragmentShader from './flip.frag.glsl?raw'
import shadertoyHeader from './shadertoy.frag.glsl?raw'

/**
 * `iTime` wraps after about 105 minutes, while a float32 still resolves 0.5 ms. At this period, `sin(k * iTime)` is
 * continuous for every `k` with up to three decimals.
 */
const TIME_PERIOD_SECONDS = 2000 * Math.PI
/** Horizontal shake after a failed sign-in, as a ratio of the width. */
const SHAKE_AMPLITUDE = 0.02

export default defineScene(definition, (renderer) => {
  // Shadertoy samples an image with its bottom row at v = 0, with mipmaps and repeat wrapping.
  const channel = new WebGLRenderTarget(1, 1, {
    depthBuffer: false,
    generateMipmaps: true,
    minFilter: LinearMipmapLinearFilter,
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
  })
  const flipPass = new Pass(renderer, {
    fragmentShader: flipFragmentShader,
    uniforms: { uImage: { value: null as Texture | null } },
  })
  const resolution = new Vector3()
  const channelResolution = new Vector3(1, 1, 1)
  const uniforms = {
    iResolution: { value: resolution },
    iTime: { value: 0 },
    iMouse: { value: new Vector4() },
    iChannel0: { value: null as Texture | null },
    iChannelResolution: { value: Array.from({ length: 4 }, () => channelResolution) },
    iBrandColor: { value: new Color() },
    foyerShakeOffset: { value: 0 },
  }
  let compiled: { source: string; pass: Pass } | undefined
  let channelSource: Media['source'] | undefined

  function updateChannel(media?: Media) {
    uniforms.iChannel0.value = media ? channel.texture : null
    if (!media || media.source === channelSource) return
    channelSource = media.source
    const { width, height } = media.source as ImageBitmap
    channel.setSize(width, height)
    channelResolution.set(width, height, 1)
    flipPass.uniforms.uImage.value = media.texture
    flipPass.draw(channel)
  }

  const toPixels = ({ x, y }: Point) => [((x + 1) / 2) * resolution.x, ((y + 1) / 2) * resolution.y] as const

  return {
    resolution: { best: 0.5, least: 0.25 },
    configure({ source, colour }, { pixelWidth, pixelHeight }) {
      resolution.set(pixelWidth, pixelHeight, 1)
      setDisplayColor(uniforms.iBrandColor.value, colour)
      if (source === compiled?.source) return
      if (!/\bmainImage\b/.test(source))
        throw new SceneError('The shader must define void mainImage(out vec4 fragColor, in vec2 fragCoord).')
      compiled?.pass.dispose()
      compiled = {
        source,
        pass: new Pass(renderer, { fragmentShader: shadertoyHeader + markUserSource(source), uniforms }),
      }
    },
    draw({ time, phases, pointer, taps, disturbance, media }) {
      updateChannel(media)
      const lastTap = taps.at(-1)
      const [tapX, tapY] = lastTap ? toPixels(lastTap) : [0, 0]
      uniforms.iMouse.value.set(...toPixels(pointer), -tapX, -tapY)
      uniforms.iTime.value = phases.speed % TIME_PERIOD_SECONDS
      uniforms.foyerShakeOffset.value = SHAKE_AMPLITUDE * resolution.x * disturbance * Math.cos(40 * time)
      compiled?.pass.draw()
    },
    dispose() {
      compiled?.pass.dispose()
      flipPass.dispose()
      channel.dispose()
    },
  }
})
