import { configDefaults, defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['**/*.test.{ts,tsx}'],
    exclude: [...configDefaults.exclude, 'out/**', 'dist/**'],
    // For a test that hands on its own environment. `makeScratch` sets it too.
    env: { MODELBAY_LOCAL_PORTS: 'none' },
    // The default leaves a core free, which on two cores is half of them.
    maxWorkers: '100%',
    // Tests start real processes and servers. These limits catch a hang, and say nothing about speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000 } },
  },
})
