import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

const license = { fileName: 'THIRD-PARTY-NOTICES.md' }

// electron-vite leaves `dependencies`, the native modules, outside the bundle and takes everything else in.
export default defineConfig({
  main: {
    build: {
      license,
      target: 'node22.15',
      rolldownOptions: {
        input: {
          cli: 'main/hosts/cli/run-cli.ts',
          desktop: 'main/hosts/desktop/main.ts',
          'keychain-helper': 'main/hosts/desktop/keychain-helper.ts',
          worker: 'main/worker/tasks.ts',
        },
        // Chunks lie beside the entries, so that all code finds the renderer at the same relative path.
        output: { chunkFileNames: '[name]-[hash].js' },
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
    plugins: [react(), tailwindcss()],
    build: { license, minify: true, chunkSizeWarningLimit: 1500, rolldownOptions: { input: 'renderer/index.html' } },
  },
})
