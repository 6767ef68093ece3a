// The part of check.ts that runs inside the network namespace.
import assert from 'node:assert/strict'
import { readFile } from 'node:fs/promises'
import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { BUDGETS } from './budgets.ts'
import { CARRYING } from './carrying.ts'
import { openRig } from './rig.ts'
import { SWITCHING } from './switching.ts'
import { TOOL_TASKS } from './tool-tasks.ts'

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Agents run only where loopback is the whole network.')
const [installed = '', pattern = ''] = process.argv.slice(2)
const chosen = [...TOOL_TASKS, ...SWITCHING, ...CARRYING, ...BUDGETS].filter(({ program, label }) =>
  new RegExp(pattern).test(`${program} ${label}`),
)
assert.ok(chosen.length > 0, `No scenario matches ${pattern}.`)

for (const scenario of chosen) {
  const packageFile = join(installed, 'node_modules', scenario.npm_package, 'package.json')
  const { version } = JSON.parse(await readFile(packageFile, 'utf8')) as { version: string }
  const label = `${scenario.program} ${version} ${scenario.label}`
  try {
    await using rig = await openRig(installed, scenario.protocols)
    await scenario.perform(rig, installed)
    console.log(`passed  ${label}`)
  } catch (error) {
    const { message, stdout = '' } = error as Error & { stdout?: string }
    console.log(`FAILED  ${label}\n${message}\n${stdout}`)
    process.exitCode = 1
  }
}
