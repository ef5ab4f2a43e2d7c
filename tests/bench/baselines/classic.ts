// The classic techniques: on the main thread, with every pixel recomputed in every frame.
// The query parameter `classic` is clouds, crt, streaks or floor.
const query = new URLSearchParams(location.search)
const canvas = document.querySelector('div').appendChild(document.createElement('canvas'))
const width = (canvas.width = Math.round(innerWidth * devicePixelRatio))
const height = (canvas.height = Math.round(innerHeight * devicePixelRatio))
const aspect = (width / height).toFixed(5)
const effect = query.get('classic')
const gl = canvas.getContext('webgl2', { antialias: effect === 'crt', depth: effect !== 'floor' })

const FULL_SCREEN_VERTEX_SHADER = `out vec2 vUv;
  void main() { vUv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.; gl_Position = vec4(vUv * 2. - 1., 0, 1); }`

/** Links and binds a program. Returns a setter for its only value uniform, `uTime` in seconds. */
function useProgram(vertex, fragment) {
  const program = gl.createProgram()
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(kind)
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nuniform float uTime;\n${source}`)
    gl.compileShader(shader)
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader))
    gl.attachShader(program, shader)
  }
  gl.linkProgram(program)
  gl.useProgram(program)
  const location = gl.getUniformLocation(program, 'uTime')
  return (time) => gl.uniform1f(location, time)
}

function useTexture(minFilter) {
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture())
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, minFilter)
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE)
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE)
  return (source) => gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source)
}

function createFullScreenPass(fragment) {
  const setTime = useProgram(FULL_SCREEN_VERTEX_SHADER, `in vec2 vUv; out vec4 fragColor;\n${fragment}`)
  return (time) => {
    setTime(time)
    gl.drawArrays(gl.TRIANGLES, 0, 3)
  }
}

let seed = 7
const getRandom = () => (seed = (seed * 16807) % 2147483647) / 2147483647
const saturate = (x) => Math.min(1, Math.max(0, x))
const applySmoothstep = (x) => x * x * (3 - 2 * x)
const lerp = (a, b, k) => a + (b - a) * k

function createPuffSprite(size = 256) {
  const lattice = Array.from({ length: 4096 }, getRandom)
  const getLatticeValue = (x, y) => lattice[(x & 63) + 64 * (y & 63)]
  const sampleNoise = (x, y) => {
    const [i, j] = [Math.floor(x), Math.floor(y)]
    const [u, v] = [applySmoothstep(x - i), applySmoothstep(y - j)]
    return lerp(
      lerp(getLatticeValue(i, j), getLatticeValue(i + 1, j), u),
      lerp(getLatticeValue(i, j + 1), getLatticeValue(i + 1, j + 1), u),
      v,
    )
  }
  const getDensity = (u, v) =>
    0.55 -
    1.25 * Math.hypot(u, 1.25 * v) +
    [1, 2, 4, 8, 16].reduce((sum, k) => sum + (0.45 / k) * sampleNoise(3 * k * u, 3 * k * v), 0)
  const image = new ImageData(size, size)
  for (let index = 0; index < size * size; index++) {
    const [u, v] = [index % size, Math.floor(index / size)].map((c) => (2 * c) / size - 1)
    const light = saturate(0.86 + 0.18 * v + 0.7 * (getDensity(u, v) - getDensity(u - 0.04, v + 0.09)))
    const alpha = applySmoothstep(saturate(2.2 * getDensity(u, v)) * saturate(8 - 8 * Math.hypot(u, v)))
    image.data.set(
      [lerp(70, 255, light), lerp(107, 255, light), lerp(148, 255, light), 255 * alpha],
      4 * index,
    )
  }
  return image
}

function createClouds() {
  useTexture(gl.LINEAR_MIPMAP_LINEAR)(createPuffSprite())
  gl.generateMipmap(gl.TEXTURE_2D)
  const vertices = []
  for (let i = 0; i < 8000; i++) {
    const center = [500 * getRandom(), -120 * getRandom(), 2 * i]
    for (const corner of [
      [0, 0],
      [1, 0],
      [0, 1],
      [0, 1],
      [1, 0],
      [1, 1],
    ])
      vertices.push(...center, ...corner)
  }
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer())
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STATIC_DRAW)
  for (const [location, size, offset] of [
    [0, 3, 0],
    [1, 2, 12],
  ]) {
    gl.enableVertexAttribArray(location)
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, 20, offset)
  }
  const setTime = useProgram(
    `layout(location = 0) in vec3 center; layout(location = 1) in vec2 corner; out vec2 vUv;
    void main() {
      vUv = corner;
      vec3 p = center + vec3(64. * corner - 32., 0) - vec3(250, 12, 16000. - mod(100. * uTime, 16000.));
      gl_Position = vec4(p.xy / tan(radians(15.)) / vec2(${aspect}, 1), (-1001. * p.z - 2000.) / 999., -p.z);
    }`,
    `uniform sampler2D uSprite; in vec2 vUv; out vec4 fragColor;
    void main() {
      vec4 s = texture(uSprite, vUv);
      float fog = smoothstep(1., 1000., gl_FragCoord.z / gl_FragCoord.w);
      fragColor = vec4(mix(s.rgb, vec3(30, 72, 119) / 255., fog), s.a * pow(gl_FragCoord.z, 20.));
    }`,
  )
  gl.enable(gl.DEPTH_TEST)
  gl.enable(gl.BLEND)
  gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
  gl.clearColor(30 / 255, 72 / 255, 119 / 255, 1)
  return (time) => {
    setTime(time)
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
    gl.drawArrays(gl.TRIANGLES, 0, 6 * 8000)
  }
}

function createCrt() {
  const vocabulary =
    'open the door to a quiet morning where every team builds small careful things together'.split(' ')
  const pickWord = () => vocabulary[Math.floor(getRandom() * vocabulary.length)]
  const lines = Array.from(
    { length: 65 },
    () => `    > ${Array.from({ length: 7 + 30 * getRandom() ** 2 }, pickWord).join(' ')}`,
  )
  const logo = [
    '#####  ###  #   # ##### #### ',
    '#     #   #  # #  #     #   #',
    '####  #   #   #   ####  #### ',
    '#     #   #   #   #     #  # ',
    '#      ###    #   ##### #   #',
  ]
  const page = document.createElement('canvas')
  const uploadTexture = useTexture(gl.LINEAR)
  const drawTube = createFullScreenPass(`uniform sampler2D uPage;
    void main() {
      float curvature = 1. - pow(1. - min(uTime / 3., 1.), 2.);
      vec2 p = (vUv * 2. - 1.) * (1. + .1 * curvature);
      p *= 1. + curvature * (.05 * p.yx * p.yx - .085);
      if (max(abs(p.x), abs(p.y)) > 1.) { fragColor = vec4(0); return; }
      vec2 q = vec2(.5, -.5) * p + .5, aberration = vec2(.005 * exp(-uTime / 1.5), 0);
      vec3 c = vec3(texture(uPage, q + aberration).r, texture(uPage, q).g, texture(uPage, q - aberration).b);
      c -= .2 * max(0., sin((q.y + .0005 * uTime) * ${height}.));
      fragColor = vec4(1. - exp(-2.5 * c * (1. - .7 * distance(q, vec2(.5)))), 1);
    }`)
  return (time) => {
    Object.assign(page, { width, height })
    const context = page.getContext('2d')
    const rows = lines.length
    const cell = Math.ceil(height / rows)
    context.fillStyle = '#061434'
    context.fillRect(0, 0, width, height)
    context.font = `${cell}px monospace`
    const advance = context.measureText('M').width
    const columns = Math.floor(width / advance)
    const [left, top] = [Math.round((columns - logo[0].length) / 2), Math.round((rows - logo.length) / 2)]
    const logoProgress = 1 - (1 - saturate((time - 1) / 2)) ** 2
    for (let row = 0; row < rows; row++) {
      let [text, logoText] = ['', '']
      for (let column = 0; column < columns; column++) {
        const [x, y] = [(2 * column) / columns - 1, 1 - (2 * row) / rows]
        const angle = (0.1 * time) / Math.max(0.1, Math.hypot(x, y))
        const [sin, cos] = [Math.sin(angle), Math.cos(angle)]
        let glyph =
          lines[Math.floor(((x * sin - y * cos + 1) / 2) * rows)]?.[
            Math.floor(((x * cos + y * sin + 1) / 2) * columns)
          ] ?? ' '
        const target = logo[row - top]?.[column - left]
        if (target)
          logoText += glyph = String.fromCharCode(
            Math.round(lerp(glyph.charCodeAt(0), target.charCodeAt(0), logoProgress)),
          )
        text += glyph
      }
      Object.assign(context, { font: `${cell}px monospace`, fillStyle: 'hsl(220 80% 70%)' })
      context.fillText(text, 0, row * cell)
      if (!logoText) continue
      Object.assign(context, {
        font: `bold ${cell}px monospace`,
        fillStyle: `rgb(255 255 255 / ${logoProgress})`,
      })
      context.fillText(logoText, left * advance, row * cell)
    }
    uploadTexture(page)
    drawTube(time)
  }
}

const createStreaks = () =>
  createFullScreenPass(`
    float hash12(vec2 cell) { return fract(31415.9 * sin(dot(cell, vec2(17.31, 5.77)))); }
    float sampleFbm(vec2 p) {
      float sum = 0.;
      for (float weight = .5; weight > .02; weight /= 2.) {
        vec2 cell = floor(p), k = smoothstep(0., 1., p - cell);
        float value = mix(mix(hash12(cell), hash12(cell + vec2(1, 0)), k.x), mix(hash12(cell + vec2(0, 1)), hash12(cell + 1.), k.x), k.y);
        sum += weight * value * value;
        p = mat2(1.755, .959, -.959, 1.755) * p + 100.;
      }
      return sum;
    }
    void main() {
      vec2 p = (vUv - .5 + .01 * vec2(sin(1.5 * uTime), cos(2.7 * uTime))) * vec2(${aspect}, 1) * mat2(8, -6, 6, 8);
      float taper = .02 * (3. + sampleFbm(p + vec2(7. * uTime, 0)));
      vec4 light = vec4(0);
      for (float i = 0.; i < 50.; i++) {
        vec2 v = p + 5. * cos(i * i + i * vec2(11, 9) + .03 * (uTime + .1 * p.x)) + .005 * vec2(sin(4. * uTime + i), cos(4.5 * uTime - i));
        float gain = exp(sin(i * i + uTime)) * smoothstep(0., 50., i) * (1. + 2. * (1. - i / 50.) * sampleFbm(v + vec2(uTime, i)));
        light += gain * (1. + cos(sin(i) * vec4(1, 2, 3, 1))) / length(vec2(max(v.x, taper * v.x), v.y));
      }
      light = tanh(min(pow(light / 100., vec4(1.5)), 10.));
      fragColor = vec4(light.rgb * light.a, 1);
    }`)

/** A trivial shader, which measures the cost of presenting a frame. */
const createFloor = () => createFullScreenPass('void main() { fragColor = vec4(vUv, fract(uTime), 1); }')

const draw = { clouds: createClouds, crt: createCrt, streaks: createStreaks, floor: createFloor }[effect]()
const start = performance.now()
requestAnimationFrame(function drawFrame() {
  draw((performance.now() - start) / 1000)
  requestAnimationFrame(drawFrame)
})
