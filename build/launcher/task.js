// What the npm scripts run: `node task.js NAME [ARGUMENT…]`. It must work before any package is installed.
import { build, buildIfStale, buildSmoke } from './build.js'
import { installBrowser, installElectron, installPackages } from './install.js'
import { NODE_FOR_THE_APP, NODE_FOR_THE_TOOLS, onNode } from './node.js'
import { run } from './programs.js'
import { scriptOf, step, StepFailed } from './steps.js'

const [name = '', ...args] = process.argv.slice(2)

/**
 * @param {string} title
 * @param {string[]} command
 */
function check(title, ...command) {
  console.error(`\n── ${title}`)
  return step(process.execPath, command)
}

/** @type {Record<string, () => Promise<number | void>>} */
const TASKS = {
  build,
  async 'build:smoke'() {
    console.error(`The test build is in ${await buildSmoke()}`)
  },
  package: () => run(process.execPath, ['build/package/package.ts', ...args]),
  smoke: () => run(process.execPath, ['build/package/smoke.ts', ...args]),
  async start() {
    await buildIfStale()
    if (args.length === 0) await installElectron()
    return run(process.execPath, ['build/launcher/modelbay.js', ...args])
  },
  async test() {
    await installBrowser()
    await check('Format', scriptOf('oxfmt'), '--check')
    await check('Lint', scriptOf('oxlint'), '--type-aware', '--deny-warnings')
    await check('Types', scriptOf('typescript', 'tsc'), '--project', '.')
    await build()
    await check('Unit, contract and host tests', scriptOf('vitest'), 'run', '--project', '!release')
    await check('End-to-end tests', scriptOf('@playwright/test', 'playwright'), 'test')
  },
  async 'test:release'() {
    await buildIfStale()
    await check('Packaging and release tests', scriptOf('vitest'), 'run', '--project', 'release')
  },
  async bench() {
    await buildIfStale()
    return run(process.execPath, ['bench/harness/run.ts', ...args])
  },
}

await onNode(
  ['test', 'test:release', 'bench', 'package', 'smoke'].includes(name) ? NODE_FOR_THE_TOOLS : NODE_FOR_THE_APP,
  async () => {
    try {
      const task = TASKS[name]
      if (!task) throw new StepFailed(`The tasks are ${Object.keys(TASKS).join(', ')}.`)
      await installPackages()
      return (await task()) ?? 0
    } catch (error) {
      if (!(error instanceof StepFailed)) throw error
      console.error(error.message)
      return 1
    }
  },
)
