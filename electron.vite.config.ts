import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { normalizePath, type Plugin, type Rolldown } from 'vite'

const CLI_ENTRY = 'main/hosts/cli/run-cli.ts'

const license = { fileName: 'THIRD-PARTY-NOTICES.md' }
const WORKER_LICENSES = 'worker-licenses.md'

const PDF_LICENSES = 'node_modules/unpdf/dist/licenses'

/** `unpdf` holds PDF.js and its decoders, whose licences are not in its package's own. */
function pdfLicenses(): string[] {
  return readdirSync(PDF_LICENSES).map(
    (name) => `## ${name.replace('LICENSE_', '')} - in unpdf\n\n${readFileSync(join(PDF_LICENSES, name), 'utf8')}`,
  )
}

/**
 * Bundles the worker thread apart. As one more entry, it would split the code that it shares into many small files,
 * and slow every command's start. Electron loads a worker from its archive like any other module.
 */
const workerBundle: Plugin = {
  name: 'worker-bundle',
  load: (id) =>
    id.endsWith('/main/worker/entry-path.ts') ? "export { default as ENTRY_PATH } from './tasks.ts?modulePath'" : null,
  // The worker's build lists its licences under the same name, so they are set aside, and added to the main list.
  config({ build }) {
    if (build?.write === false) build.license = { fileName: WORKER_LICENSES }
  },
  generateBundle: {
    order: 'post',
    handler(_, bundle) {
      const [all, worker] = [bundle[license.fileName], bundle[WORKER_LICENSES]]
      if (all?.type !== 'asset' || worker?.type !== 'asset') return
      const sections = [all, worker].map(({ source }) => String(source).split(/^(?=## )/m))
      const [[title, ...own] = [], [, ...added] = []] = sections
      all.source = [
        title,
        ...new Set([...own, ...added, ...pdfLicenses()].map((section) => `${section.trim()}\n\n`)),
      ].join('')
      Reflect.deleteProperty(bundle, WORKER_LICENSES)
    },
  },
}

/** KaTeX has each font in three formats, and every browser that we support reads the first. */
const woff2Only: Plugin = {
  name: 'woff2-only',
  enforce: 'pre',
  transform: (css, id) =>
    id.endsWith('/katex.min.css') ? css.replaceAll(/,url\([^)]+\.(?:woff|ttf)\) format\([^)]+\)/g, '') : null,
}

/** Puts what every command loads in one file. It would otherwise be a hundred, each of which Node must resolve. */
function startupChunk(): (id: string, context: Rolldown.ChunkingContext) => string | null {
  const modules = new Set<string>()
  return (id, context) => {
    if (modules.size === 0) {
      modules.add(normalizePath(resolve(CLI_ENTRY)))
      for (const module of modules)
        for (const imported of context.getModuleInfo(module)?.importedIds ?? []) modules.add(imported)
    }
    return modules.has(id) ? 'startup' : null
  }
}

// electron-vite leaves `dependencies`, the native modules, outside the bundle and takes everything else in.
export default defineConfig({
  main: {
    plugins: [workerBundle],
    build: {
      license,
      target: 'node22.15',
      rolldownOptions: {
        input: {
          cli: CLI_ENTRY,
          desktop: 'main/hosts/desktop/main.ts',
          'keychain-helper': 'main/hosts/desktop/keychain-helper.ts',
        },
        output: {
          // Chunks lie beside the entries, so that all code finds the renderer at the same relative path.
          chunkFileNames: '[name]-[hash].js',
          codeSplitting: { groups: [{ name: startupChunk(), debugName: 'startup' }] },
          // Node reads a file that is all ASCII much faster. Names and lines stay, for stack traces.
          comments: { jsdoc: false, annotation: false },
          minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
        },
      },
    },
  },
  preload: {
    build: {
      license,
      // A sandboxed preload must be a single CommonJS file.
      rolldownOptions: { input: 'preload/index.ts', output: { format: 'cjs', entryFileNames: 'index.cjs' } },
    },
  },
  renderer: {
    root: 'renderer',
    plugins: [woff2Only, react(), tailwindcss()],
    build: {
      license,
      minify: true,
      // The content security policy allows no font in a data URL.
      assetsInlineLimit: (path) => (path.endsWith('.woff2') ? false : undefined),
      chunkSizeWarningLimit: 1500,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
})
