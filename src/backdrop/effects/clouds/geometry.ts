/* eslint-disable @typescript-eslint/no-non-null-assertion -- every index is bounded by its loop */
import { BufferAttribute, BufferGeometry, DynamicDrawUsage, type Vector3 } from 'three'
import { SPRITE_COUNT } from './atlas.ts'
import { getPuffDistance, getPuffOpacity } from './field.ts'
import type { ClippedPuff, Rectangle } from './occlusion.ts'

/** Several times what the widest view needs. */
const MAX_VERTICES = 16_384

/** By diagonal, for the corners bottom left, top left, bottom right, top right. */
const QUAD_INDICES = { rising: [0, 2, 3, 0, 3, 1], falling: [0, 2, 1, 1, 2, 3] }

const createAttribute = (itemSize: number) =>
  new BufferAttribute(new Float32Array(itemSize * MAX_VERTICES), itemSize).setUsage(DynamicDrawUsage)

function markForUpload(attribute: BufferAttribute, itemCount: number) {
  attribute.addUpdateRange(0, itemCount * attribute.itemSize)
  attribute.needsUpdate = true
}

/** Creates the geometry of the visible parts of the sky. Positions are in NDC. */
export function createSkyGeometry() {
  const position = createAttribute(3)
  const geometry = new BufferGeometry().setAttribute('position', position)

  function update(rectangles: Rectangle[]) {
    let vertexCount = 0
    for (const { left, right, bottom, top } of rectangles)
      for (const corner of [0, 1, 2, 2, 1, 3])
        position.setXY(vertexCount++, corner & 1 ? right : left, corner & 2 ? top : bottom)
    markForUpload(position, vertexCount)
    geometry.setDrawRange(0, vertexCount)
  }

  return { geometry, update }
}

/** Creates the one geometry into which each frame's puffs are merged. See puff.vert.glsl for its attributes. */
export function createPuffGeometry() {
  const attributes = { position: createAttribute(3), uv: createAttribute(2), puff: createAttribute(4) }
  const indices = new BufferAttribute(new Uint16Array(3 * MAX_VERTICES), 1).setUsage(DynamicDrawUsage)
  const geometry = new BufferGeometry().setIndex(indices)
  Object.assign(geometry.attributes, attributes)

  /** Replaces the content with `clippedPuffs`, which are sorted nearest first. They are drawn farthest first. */
  function update(clippedPuffs: ClippedPuff[], cameraPosition: Vector3) {
    let vertexCount = 0
    let indexCount = 0
    for (const { puff, outline, stripMask } of clippedPuffs.toReversed()) {
      const distance = getPuffDistance(puff, cameraPosition)
      const opacity = getPuffOpacity(puff, distance)
      const centerX = puff.x - cameraPosition.x
      const centerY = puff.y - cameraPosition.y
      const cos = Math.cos(puff.rotation)
      const sin = Math.sin(puff.rotation)
      const addVertex = (u: number, v: number) => {
        const x = (u - 0.5) * puff.width
        const y = (v - 0.5) * puff.height
        attributes.position.setXYZ(
          vertexCount,
          centerX + x * cos - y * sin,
          centerY + x * sin + y * cos,
          distance,
        )
        attributes.uv.setXY(vertexCount, u, (puff.spriteIndex + v) / SPRITE_COUNT)
        attributes.puff.setXYZW(vertexCount++, centerX, puff.width, opacity, puff.sunExposure)
      }
      for (let edge = 0; edge < outline.top.length; edge++) {
        // Bit 0 is the strip that ends at this edge, and bit 1 the strip that starts there.
        const adjacentStrips = ((stripMask << 1) >> edge) & 3
        if (!adjacentStrips) continue
        const u = outline.left + edge * outline.stripWidth
        addVertex(u, outline.bottom[edge]!)
        addVertex(u, outline.top[edge]!)
        if (!(adjacentStrips & 1)) continue
        // The flatter diagonal crosses fewer pixel quads, which both triangles have to shade.
        const { top, bottom } = outline
        const isRisingFlatter = top[edge]! - bottom[edge - 1]! < top[edge - 1]! - bottom[edge]!
        for (const corner of isRisingFlatter ? QUAD_INDICES.rising : QUAD_INDICES.falling)
          indices.setX(indexCount++, vertexCount - 4 + corner)
      }
    }
    for (const attribute of Object.values(attributes)) markForUpload(attribute, vertexCount)
    markForUpload(indices, indexCount)
    geometry.setDrawRange(0, indexCount)
  }

  return { geometry, update }
}
