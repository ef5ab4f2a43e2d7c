import { Euler, Matrix3, Matrix4, Vector2, Vector3 } from 'three'
import type { Viewport } from './scene.ts'

/** In NDC. A constant, so that the image does not move when the card grows or the virtual keyboard opens. */
const RAISED_FOCAL_POINT_Y = 0.55

/** Returns the NDC y of the composition's center: 0, or above `occludedRect` if that spans the viewport's width. */
export const getFocalPointY = ({ width, occludedRect }: Viewport) =>
  occludedRect && occludedRect.width > 0.8 * width ? RAISED_FOCAL_POINT_Y : 0

/** Returns half the viewport's size in plane units, scaled so that every aspect ratio shows the same area. */
export const getHalfExtent = ({ width, height }: Viewport) =>
  new Vector2(width, height).divideScalar(Math.sqrt(width * height))

/** Euler angles of a plane, in radians. */
export interface Orientation {
  /** About the screen's x axis; positive moves the top edge away from the camera. */
  tilt: number
  /** About the screen's y axis. */
  roll?: number
  /** About the plane's normal. */
  spin: number
}

/** The perspective projection of a plane through the center of the viewport, as homographies. */
export class PlaneProjection {
  /** Maps NDC (x, y, 1) to homogeneous plane coordinates. */
  readonly screenToPlane = new Matrix3()
  readonly planeToScreen = new Matrix3()
  /** The offset that one unit of height adds to a result of `planeToScreen`. */
  readonly heightAxis = new Vector3()
  /** Rotates a direction from plane space to view space. */
  readonly planeToView = new Matrix3()

  /** Recomputes all fields in place, for a camera at `cameraDistance` that sees `halfExtent` of the untilted plane. */
  update(halfExtent: Vector2, cameraDistance: number, { tilt, roll = 0, spin }: Orientation) {
    this.planeToView.setFromMatrix4(new Matrix4().makeRotationFromEuler(new Euler(-tilt, roll, spin)))
    const projection = new Matrix3(1 / halfExtent.x, 0, 0, 0, 1 / halfExtent.y, 0, 0, 0, -1 / cameraDistance)
    const { elements } = this.planeToScreen.multiplyMatrices(projection, this.planeToView)
    // The third column is the projected normal. The homography needs the projected origin there.
    this.heightAxis.fromArray(elements, 6)
    elements.splice(6, 3, 0, 0, 1)
    this.screenToPlane.copy(this.planeToScreen).invert()
  }
}
