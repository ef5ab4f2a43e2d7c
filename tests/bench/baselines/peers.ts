// Mounts the library that the query parameter `peer` names. It uses its default resolution, or with `equalPixels`
// the screen's. To add one, install it in tests/bench, add it to PEERS here, and list it in effects.bench.ts.
const query = new URLSearchParams(location.search)
const container = document.querySelector('div')
const isEqualPixels = query.has('equalPixels')

const loadScript = (path) =>
  new Promise((onload, onerror) =>
    document.head.append(
      Object.assign(document.createElement('script'), { src: `../node_modules/${path}`, onload, onerror }),
    ),
  )

async function mountVanta(effect) {
  await loadScript('three-r134/build/three.min.js')
  await loadScript(`vanta/dist/vanta.${effect}.min.js`)
  window.VANTA[effect.toUpperCase()]({ el: container, ...(isEqualPixels && { scale: 1, scaleMobile: 1 }) })
}

/** The framework-free package has no defaults. These are four colors without grain. */
async function mountPaperMeshGradient() {
  const paper = await import('../node_modules/@paper-design/shaders/dist/index.js')
  const uniforms = {
    u_colors: ['#e0eaff', '#241d9a', '#f75092', '#9f50d3'].map(paper.getShaderColorFromString),
    u_colorsCount: 4,
    u_distortion: 0.8,
    u_swirl: 0.1,
    u_scale: 1,
    u_fit: 1,
    u_originX: 0.5,
    u_originY: 0.5,
  }
  const maxPixelCount = isEqualPixels ? innerWidth * innerHeight * devicePixelRatio ** 2 : undefined
  // Under an emulated pixel ratio it measures CSS pixels. This restores its resolution on a real screen.
  const minPixelRatio = Math.max(2, devicePixelRatio ** 2)
  const shader = paper.meshGradientFragmentShader
  new paper.ShaderMount(container, shader, uniforms, undefined, 1, 0, minPixelRatio, maxPixelCount)
}

/** Links between as many particles as `network` has at 1280×720, with a similar number of links. */
async function mountTsParticles() {
  await loadScript('@tsparticles/slim/tsparticles.slim.bundle.min.js')
  // It draws in 2D, which `watchFrames` does not instrument. Each of its frames clears the canvas once.
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    const { clearRect } = prototype
    prototype.clearRect = function (...args) {
      globalThis.frameStats.frames++
      globalThis.frameStats.size = `${this.canvas.width}x${this.canvas.height}`
      clearRect.apply(this, args)
    }
  }
  await window.loadSlim(window.tsParticles)
  await window.tsParticles.load({
    element: container,
    options: {
      background: { color: '#040818' },
      particles: {
        number: { value: 148 },
        paint: { fill: { enable: true, color: { value: '#b5ecff' } } },
        size: { value: { min: 1, max: 3 } },
        links: { enable: true, color: '#5b9dff', distance: 130, opacity: 0.7 },
        move: { enable: true, speed: 0.5 },
      },
    },
  })
}

/** The size, dot density and offices of `globe`. */
async function mountCobe() {
  const { default: createGlobe } = await import('../node_modules/cobe/dist/index.esm.js')
  const offices = [
    [51.51, -0.13],
    [40.71, -74.01],
    [37.77, -122.42],
    [35.68, 139.69],
    [-33.87, 151.21],
    [1.35, 103.82],
    [19.08, 72.88],
    [25.2, 55.27],
    [-1.29, 36.82],
    [6.52, 3.38],
    [-23.55, -46.63],
  ]
  document.body.style.background = '#030613'
  const globe = createGlobe(container.appendChild(document.createElement('canvas')), {
    devicePixelRatio,
    width: innerWidth,
    height: innerHeight,
    phi: 0,
    theta: 0.35,
    dark: 1,
    diffuse: 1.2,
    scale: (0.38 * Math.sqrt(innerWidth * innerHeight)) / (0.4 * innerHeight),
    mapSamples: 32_000,
    mapBrightness: 6,
    baseColor: [0.2, 0.3, 0.6],
    markerColor: [1, 0.6, 0.4],
    glowColor: [0.24, 0.55, 1],
    arcColor: [1, 0.6, 0.4],
    arcWidth: 0.3,
    markers: offices.map((location) => ({ location, size: 0.02 })),
    arcs: offices.map((from, index) => ({ from, to: offices.at(index - 1) })),
  })
  requestAnimationFrame(function drawFrame(timeMs) {
    globe.update({ phi: 4.3 + timeMs / 30_000 })
    requestAnimationFrame(drawFrame)
  })
}

const PEERS = {
  'vanta-clouds': () => mountVanta('clouds'),
  'vanta-waves': () => mountVanta('waves'),
  'vanta-net': () => mountVanta('net'),
  'paper-mesh': mountPaperMeshGradient,
  tsparticles: mountTsParticles,
  cobe: mountCobe,
}
await PEERS[query.get('peer')]()
