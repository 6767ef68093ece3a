import { globSync, readFileSync } from 'node:fs'
import { defineConfig } from 'vitest/config'

/** They pack the app and install packages, so `.ci/run` runs them after `npm test`. */
const RELEASE_TESTS = ['e2e/integration/package.test.ts', 'build/release/gates.test.ts']

/** What shows that a test changes its whole process: the clock, a global, the environment or a shared object. */
const CHANGES_THE_PROCESS =
  /\b(useFakeTimers|setSystemTime|spyOn|vi\.mock|stubEnv|stubGlobal|startDesktop)\b|health-app\.ts/

const files = globSync('**/*.test.{ts,tsx}', { exclude: ['node_modules', 'out', 'dist'] })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => !RELEASE_TESTS.includes(path))
const isolated = files.filter((path) => CHANGES_THE_PROCESS.test(readFileSync(path, 'utf8')))

export default defineConfig({
  test: {
    // For a test that hands on its own environment. `makeScratch` sets it too.
    env: { MODELBAY_LOCAL_PORTS: 'none' },
    // The default leaves a core free, which on two cores is half of them.
    maxWorkers: '100%',
    // Tests start real processes and servers. These limits catch a hang, and say nothing about speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000 } },
    projects: [
      // Loading the core takes longer than most files' tests do, so these files share their processes.
      {
        extends: true,
        test: { name: 'shared', include: files.filter((path) => !isolated.includes(path)), isolate: false },
      },
      { extends: true, test: { name: 'isolated', include: isolated } },
      { extends: true, test: { name: 'release', include: RELEASE_TESTS } },
    ],
  },
})
