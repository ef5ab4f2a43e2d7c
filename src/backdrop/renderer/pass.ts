import {
  BufferGeometry,
  Camera,
  Float32BufferAttribute,
  GLSL3,
  Mesh,
  Points,
  RawShaderMaterial,
  ShaderChunk,
  type IUniform,
  type ShaderMaterialParameters,
  type WebGLRenderer,
  type WebGLRenderTarget,
} from 'three'
import displayChunk from './chunks/display.glsl?raw'
import screenVertexShader from './chunks/screen.vert.glsl?raw'

// Registers `#include <display>` for every shader.
Object.assign(ShaderChunk, { display: displayChunk })

const PRECISION_HEADER = 'precision highp float;\nprecision highp int;\nprecision highp sampler2D;\n'

/** Vertex shaders do their own projection, but `WebGLRenderer.render` requires a camera. */
const IDENTITY_CAMERA = new Camera()

type Uniforms = Record<string, IUniform>

export interface PassOptions<U extends Uniforms> extends Omit<ShaderMaterialParameters, 'uniforms'> {
  fragmentShader: string
  uniforms: U
  /** Set together with `vertexShader`. The default is a full-screen triangle with the varying `vUv`. */
  geometry?: BufferGeometry
  /** The default is `triangles`. */
  primitive?: 'triangles' | 'points'
}

/** One draw call: a geometry, GLSL 3 shaders and their uniforms. `dispose` also disposes the geometry. */
export class Pass<U extends Uniforms = Uniforms> {
  readonly uniforms: U
  readonly mesh: Mesh<BufferGeometry, RawShaderMaterial> | Points<BufferGeometry, RawShaderMaterial>
  private readonly renderer: WebGLRenderer

  constructor(renderer: WebGLRenderer, options: PassOptions<U>) {
    const {
      geometry = createFullScreenTriangle(),
      vertexShader = screenVertexShader,
      fragmentShader,
      primitive,
      ...materialParameters
    } = options
    const material = new RawShaderMaterial({
      glslVersion: GLSL3,
      vertexShader: PRECISION_HEADER + vertexShader,
      fragmentShader: PRECISION_HEADER + fragmentShader,
      depthTest: false,
      depthWrite: false,
      ...materialParameters,
    })
    this.renderer = renderer
    this.uniforms = options.uniforms
    this.mesh = primitive === 'points' ? new Points(geometry, material) : new Mesh(geometry, material)
    this.mesh.frustumCulled = false
  }

  /** Draws into `target`, or into the canvas if it is null, without clearing. */
  draw(target: WebGLRenderTarget | null = null) {
    this.renderer.setRenderTarget(target)
    this.renderer.render(this.mesh, IDENTITY_CAMERA)
  }

  dispose() {
    this.mesh.geometry.dispose()
    this.mesh.material.dispose()
  }
}

function createFullScreenTriangle() {
  const positions = new Float32BufferAttribute([-1, -1, 0, 3, -1, 0, -1, 3, 0], 3)
  return new BufferGeometry().setAttribute('position', positions)
}
