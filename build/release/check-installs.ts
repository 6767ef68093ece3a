// node build/release/check-installs.ts [FOLDER]
// Installs the last commit both ways that npm can, and uses it. FOLDER receives the tarball that passed.
import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { demand, gate, outputOf } from './gate.ts'
import { Modelbay } from './modelbay.ts'

async function installAndUse(source: string): Promise<void> {
  await using folder = await makeScratch()
  await using data = await makeScratch()
  await using server = await startContractServer()
  await writeFile(join(folder.home, 'package.json'), '{}')
  await outputOf('npm', ['install', '--no-audit', '--no-fund', source], { cwd: folder.home })
  const modelbay = new Modelbay([join(folder.home, 'node_modules/.bin/modelbay')], data)
  await modelbay.setUpAt(server)
  await modelbay.checkAnswers()
  await modelbay.checkServesWindow()
  console.log(`Passed: ${source}`)
}

await gate(async () => {
  const [destination] = process.argv.slice(2)
  // Packing builds, so it happens in a clone and leaves this checkout's out/ alone.
  await using clone = await makeScratch()
  await outputOf('git', ['clone', '--quiet', '.', clone.home])
  await outputOf('npm', ['pack'], { cwd: clone.home })
  const tarball = (await readdir(clone.home)).find((name) => name.endsWith('.tgz'))
  demand(tarball, '`npm pack` made no tarball.')
  await installAndUse(join(clone.home, tarball))
  await installAndUse(`git+${pathToFileURL(clone.home).href}`)
  if (destination) {
    await mkdir(destination, { recursive: true })
    await copyFile(join(clone.home, tarball), join(destination, tarball))
  }
  return 'Both installs add, verify and ask a model, and serve the window.'
})
