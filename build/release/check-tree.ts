// node build/release/check-tree.ts TAG
import { notesOf } from './changelog.ts'
import { demand, gate, outputOf, packageVersion } from './gate.ts'

await gate(async () => {
  const [tag = ''] = process.argv.slice(2)
  const version = packageVersion()
  demand(tag === `v${version}`, `The tag must be v${version}, as in package.json, not "${tag}".`)
  const changes = await outputOf('git', ['status', '--porcelain', '--untracked-files=all'])
  demand(changes === '', `The tree is not clean:\n${changes}`)
  const tags = await outputOf('git', ['tag', '--points-at', 'HEAD'])
  demand(tags.split('\n').includes(tag), `${tag} does not point at this commit.`)
  notesOf(version)
  return `The tree is clean, and is ${tag}.`
})
