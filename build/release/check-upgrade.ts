// node build/release/check-upgrade.ts FOLDER
// Installs the latest published release, and then the installer in FOLDER over it.
import { makeScratch } from '#e2e/support/scratch.ts'
import { demand, gate, outputOf, packageVersion } from './gate.ts'
import { installFrom } from './installer.ts'
import { type Command, desktopCommand } from './modelbay.ts'
import { checkUpgrade } from './upgrade.ts'

async function installRelease(tag: string): Promise<Command> {
  await using downloads = await makeScratch()
  await outputOf('gh', ['release', 'download', tag, '--dir', downloads.home])
  return desktopCommand(await installFrom(downloads.home))
}

await gate(async () => {
  const [folder] = process.argv.slice(2)
  demand(folder, 'Name the folder that holds the installer.')
  // An empty list means a first release. A failure to ask is a failure of the gate.
  const published = ['--exclude-drafts', '--exclude-pre-releases', '--limit', '1', '--json', 'tagName']
  const [latest] = JSON.parse(await outputOf('gh', ['release', 'list', ...published])) as { tagName: string }[]
  const previous = latest && (() => installRelease(latest.tagName))
  await checkUpgrade(packageVersion(), async () => desktopCommand(await installFrom(folder)), previous)
  return latest ? `Upgraded from ${latest.tagName}.` : 'No release came before, so only a fresh install was checked.'
})
