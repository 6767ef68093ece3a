import { expect, test } from 'vitest'
import manifest from '#package' with { type: 'json' }
import { isRecentEnough, NODE_FOR_THE_APP, NODE_FOR_THE_TOOLS } from './launcher/node.js'

const VERSIONS = ['20.20.0', '22.12.0', '22.14.0', '22.15.0', '23.7.0', '23.10.0', '24.0.0', '26.10.0']

test('the app starts only on a Node that has zstd and can load its SQLite', () => {
  const accepted = VERSIONS.filter((version) => isRecentEnough(version, NODE_FOR_THE_APP))
  expect(accepted).toEqual(['22.15.0', '23.10.0', '24.0.0', '26.10.0'])
})

test('the tools need Node 24', () => {
  expect(VERSIONS.filter((version) => isRecentEnough(version, NODE_FOR_THE_TOOLS))).toEqual(['24.0.0', '26.10.0'])
})

test('npm is told the same versions', () => {
  expect(manifest.engines.node).toBe(`^22.${NODE_FOR_THE_APP[22]} || >=23.${NODE_FOR_THE_APP[23]}`)
})
