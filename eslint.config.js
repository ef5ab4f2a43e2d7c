import { dirname, relative, resolve } from 'node:path'
import js from '@eslint/js'
import compat from 'eslint-plugin-compat'
import importX, { createNodeResolver } from 'eslint-plugin-import-x'
import vue from 'eslint-plugin-vue'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import typescript from 'typescript-eslint'

const SOURCE_DIRECTORY = resolve(import.meta.dirname, 'src')

/**
 * Layers of directories under `src`, lowest first. In each list, a directory may import only from those before it,
 * so there is no cycle between directories. docs/architecture.md draws them.
 */
const LAYERS = {
  '': 'backdrop shared config app server',
  backdrop: 'core renderer effects vue',
  app: 'styles composables i18n components sign-in/backends stores backdrop sign-in layouts pages studio portal',
  server:
    'runtime metrics config database http users audit mail sessions auth gate oidc-provider site account admin cli',
}

/** Further imports that the order of the layers would allow: `[importer, import]`, both matched against paths under `src`. */
const FORBIDDEN_IMPORTS = [
  [/^app\//, /^config\//],
  [/^server\//, /^app\//],
  [/^app\/(?!portal\/)/, /^(app|shared)\/portal\//],
  [/^app\/sign-in\//, /^app\/backdrop\//],
  // three.js runs only in the worker.
  [/^(app|shared|config|server)\//, /^backdrop\/(renderer\/|effects\/[^/]+\/(?!definition))/],
]

function getLayerIndex(path, parent) {
  const layers = LAYERS[parent].split(' ')
  return layers.findIndex((layer) => path.startsWith(`${parent && `${parent}/`}${layer}/`))
}

function isImportAllowed(importer, target) {
  const isUpward = (parent) => {
    const importerIndex = getLayerIndex(importer, parent)
    return importerIndex >= 0 && getLayerIndex(target, parent) > importerIndex
  }
  return (
    !Object.keys(LAYERS).some(isUpward) &&
    !FORBIDDEN_IMPORTS.some(([from, to]) => from.test(importer) && to.test(target))
  )
}

const layersRule = {
  create: (context) => ({
    'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'({ source }) {
      if (!/^(\.|@\/)/.test(source?.value ?? '')) return
      const importer = relative(SOURCE_DIRECTORY, context.filename).replaceAll('\\', '/')
      const targetPath = resolve(dirname(context.filename), source.value.replace(/^@/, SOURCE_DIRECTORY))
      const target = relative(SOURCE_DIRECTORY, targetPath).replaceAll('\\', '/')
      if (!isImportAllowed(importer, target))
        context.report({
          node: source,
          message: `${importer} may not import ${target}. See docs/architecture.md.`,
        })
    },
  }),
}

const restrictPackages = (files, regex, ignores = []) => ({
  files,
  ignores,
  rules: {
    'no-restricted-imports': ['error', { patterns: [{ regex, message: 'See docs/architecture.md.' }] }],
  },
})

export default defineConfig(
  { ignores: ['dist', 'data', 'test-results'] },
  js.configs.recommended,
  typescript.configs.strict,
  vue.configs['flat/recommended-error'],
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  // The rule misreads type arguments such as `Promise.withResolvers<void>()`.
  { rules: { '@typescript-eslint/no-invalid-void-type': 'off' } },
  {
    files: ['**/*.vue'],
    languageOptions: { parserOptions: { parser: typescript.parser } },
    rules: {
      ...vue.configs['no-layout-rules'].rules,
      'no-undef': 'off',
      'vue/require-default-prop': 'off',
    },
  },
  {
    files: ['src/**/*.{ts,vue}'],
    // import-x parses an imported .vue file with the options of its importer.
    languageOptions: { parserOptions: { parser: typescript.parser } },
    plugins: { foyer: { rules: { layers: layersRule } }, 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.vue'],
      'import-x/parsers': { 'vue-eslint-parser': ['.vue'], '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver({ alias: { '@': [SOURCE_DIRECTORY] } })],
    },
    rules: {
      'foyer/layers': 'error',
      'import-x/no-cycle': ['error', { ignoreExternal: true, allowUnsafeDynamicCyclicDependency: true }],
    },
  },
  restrictPackages(['src/backdrop/**'], '^(?!\\.|(three|figlet)(/|$))', ['src/backdrop/vue/**']),
  restrictPackages(['src/backdrop/core/**', 'src/backdrop/effects/*/definition.ts'], '^(?!\\.)|/renderer/'),
  restrictPackages(['src/backdrop/vue/**'], '^(?!\\.|vue$)'),
  restrictPackages(['src/app/**', 'src/shared/**'], '^(node:|three(/|$))'),
  {
    // Browser APIs are checked against `browserslist` in package.json, and language features by `lib` in tsconfig.
    ...compat.configs['flat/recommended'],
    files: ['src/{app,shared,backdrop}/**/*.{ts,vue}'],
    settings: { lintAllEsApis: true },
    rules: {
      'compat/compat': 'error',
      // eslint-plugin-compat does not detect static and instance methods of Web APIs.
      'no-restricted-properties': [
        'error',
        { object: 'URL', property: 'canParse' },
        { object: 'URL', property: 'parse' },
        { object: 'AbortSignal', property: 'any' },
        ...['showPopover', 'hidePopover', 'togglePopover', 'checkVisibility'].map((property) => ({
          property,
        })),
      ],
      'vue/no-restricted-static-attribute': ['error', 'popover', 'popovertarget'],
    },
  },
  {
    files: ['tests/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "ExpressionStatement > CallExpression[callee.object.name='fc']",
          message: 'Await fc.assert, or the test ends before the property is checked.',
        },
      ],
    },
  },
)
