import type { BackdropError, MediaSource } from './protocol.ts'

/** The extension may precede a query, or end the fragment that names the file of a blob: URL. */
const VIDEO_URL_PATTERN = /^data:video\/|\.(mp4|m4v|mov|webm|ogv|mkv)($|[?#])/i

/** The limit of an image's longer side, in pixels. */
const MAX_IMAGE_SIZE = 2560

/** The longer side to which an SVG is rasterized. Its intrinsic size may be tiny, or absent. */
const SVG_SIZE = 1536
const SVG_URL_PATTERN = /^data:image\/svg|\.svg($|[?#])/i

export interface MediaFeedCallbacks {
  /** Receives the image or each video frame, and then owns it. No argument withdraws the last one. */
  onSource(source?: MediaSource): void
  onError(error: BackdropError): void
}

/** Decodes `url` to a bitmap. It goes through a canvas because `createImageBitmap` rejects an SVG without a size. */
async function decodeImage(url: string): Promise<ImageBitmap> {
  const image = Object.assign(new Image(), { crossOrigin: 'anonymous', src: url })
  await image.decode()
  // Some browsers report 0 for an SVG that has only a viewBox; CSS gives such an image 300 by 150.
  const width = image.naturalWidth || 300
  const height = image.naturalHeight || 150
  const longerSide = Math.max(width, height)
  const scale = (SVG_URL_PATTERN.test(url) ? SVG_SIZE : Math.min(longerSide, MAX_IMAGE_SIZE)) / longerSide
  const canvas = new OffscreenCanvas(Math.ceil(scale * width), Math.ceil(scale * height))
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D
  context.imageSmoothingQuality = 'high'
  context.drawImage(image, 0, 0, canvas.width, canvas.height)
  return createImageBitmap(canvas, { premultiplyAlpha: 'none' })
}

/** Decodes the image or video of one `media` setting on the page, because a worker cannot. */
export class MediaFeed {
  /** True until an image has been decoded or has failed. */
  isLoadingImage = false
  private video?: HTMLVideoElement
  private isPlaying = false
  private isDisposed = false

  constructor(
    readonly url: string,
    private readonly callbacks: MediaFeedCallbacks,
  ) {
    if (VIDEO_URL_PATTERN.test(url)) this.openVideo()
    else void this.loadImage()
  }

  setPlaying(isPlaying: boolean) {
    if (isPlaying === this.isPlaying) return
    this.isPlaying = isPlaying
    if (!isPlaying) return this.video?.pause()
    this.video?.play().catch(({ name }: DOMException) => {
      if (name === 'NotAllowedError') this.fail('media-blocked', 'The browser blocked autoplay of')
    })
  }

  dispose() {
    this.isDisposed = true
    this.isLoadingImage = false
    this.video?.removeAttribute('src')
    this.video?.load()
    this.video = undefined
  }

  private async loadImage() {
    this.isLoadingImage = true
    const bitmap = await decodeImage(this.url).catch(() => undefined)
    this.isLoadingImage = false
    if (bitmap) this.emitSource(bitmap)
    else this.fail('media-unreadable', 'Cannot load or decode the image')
  }

  private openVideo() {
    const video = (this.video = document.createElement('video'))
    const onUnreadable = () => this.fail('media-unreadable', 'Cannot load or decode the video')
    if (!video.requestVideoFrameCallback || typeof VideoFrame === 'undefined')
      return queueMicrotask(onUnreadable)
    const attributes = {
      crossOrigin: 'anonymous',
      muted: true,
      loop: true,
      playsInline: true,
      preload: 'auto',
    }
    Object.assign(video, attributes, { src: this.url })
    video.onerror = onUnreadable
    // A file with a supported audio codec and an unsupported video codec loads without an error.
    video.onloadeddata = () => video.videoWidth || onUnreadable()
    const onVideoFrame = () => {
      if (this.isDisposed) return
      // eslint-disable-next-line compat/compat -- its presence is checked above
      this.emitSource(new VideoFrame(video))
      video.requestVideoFrameCallback(onVideoFrame)
    }
    video.requestVideoFrameCallback(onVideoFrame)
  }

  private emitSource(source: MediaSource) {
    if (this.isDisposed) source.close()
    else this.callbacks.onSource(source)
  }

  /** Also withdraws any frame already sent, so that a first frame does not stand in for a blocked video. */
  private fail(code: 'media-unreadable' | 'media-blocked', reason: string) {
    if (this.isDisposed) return
    this.dispose()
    this.callbacks.onSource()
    this.callbacks.onError({ code, message: `${reason} ${this.url.slice(0, 200)}.`, url: this.url })
  }
}
