// node build/release/smoke-installed.ts FOLDER
// Installs the test build in FOLDER, and runs every protocol's smoke from where it landed.
import { step } from '../launcher/steps.js'
import { demand, gate } from './gate.ts'
import { installFrom } from './installer.ts'

await gate(async () => {
  const [folder] = process.argv.slice(2)
  demand(folder, 'Name the folder that holds the installer.')
  const executable = await installFrom(folder)
  // What `npm run smoke` runs. Windows cannot start npm itself without a shell.
  await step(process.execPath, ['build/launcher/task.js', 'smoke', executable])
  return `${executable} passed the smoke.`
})
