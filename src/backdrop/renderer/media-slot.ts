import { Texture, VideoFrameTexture } from 'three'
import type { MediaSource } from '../core/protocol.ts'
import type { Media } from './scene.ts'

const isVideoFrame = (source: MediaSource) => 'displayWidth' in source

/** Holds the current image or video frame of one `media` setting as a texture. */
export class MediaSlot {
  media?: Media

  /** Replaces the content with `source`, or clears it. Closes the previous source. */
  setSource(source?: MediaSource) {
    const previous = this.media
    // Successive video frames reuse one texture; any other source may differ in size.
    const canReuseTexture = previous && source && isVideoFrame(source) && isVideoFrame(previous.source)
    if (!canReuseTexture) previous?.texture.dispose()
    previous?.source.close()
    this.media = undefined
    if (!source) return

    const createTexture = () => (isVideoFrame(source) ? new VideoFrameTexture() : new Texture())
    const texture = canReuseTexture ? previous.texture : createTexture()
    Object.assign(texture, { image: source, flipY: false, needsUpdate: true })
    const aspect = isVideoFrame(source)
      ? source.displayWidth / source.displayHeight
      : source.width / source.height
    this.media = { texture, aspect, source }
  }
}
