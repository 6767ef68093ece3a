import { expect, test } from 'vitest'
import { RELAY_KEY } from '#e2e/support/machine.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { startCli } from '#main/hosts/testing/built-cli.ts'

test('import --found shows the hosts beside its question, and ends once that is answered', async () => {
  await using scratch = await makeScratch()
  const NODE_OPTIONS = '--import=data:text/javascript,process.stdin.isTTY=true'
  const { child, ended } = startCli(['import', '--found'], { ...scratch.env, OPENAI_API_KEY: RELAY_KEY, NODE_OPTIONS })
  child.stdin.write('n\n')
  const { status, stdout, stderr } = await ended
  expect([status, stdout]).toEqual([0, expect.stringContaining('Nothing was changed')])
  expect(stderr).toMatch(/^ {5}NAME .*\n\[x\] {2}openai .*api\.openai\.com[^]*\[y\/N\]/)
})
