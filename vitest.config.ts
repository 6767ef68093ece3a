import { configDefaults, defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['**/*.test.{ts,tsx}'],
    exclude: [...configDefaults.exclude, 'out/**', 'dist/**'],
    // Tests start real processes and servers. These limits catch a hang, and say nothing about speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
})
