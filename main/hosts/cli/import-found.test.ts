import { expect, test } from 'vitest'
import { RELAY_KEY } from '#e2e/support/machine.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import { startCli } from '#main/hosts/testing/built-cli.ts'

test('import --found ends once its question is answered, although the terminal stays open', async () => {
  await using scratch = await makeScratch()
  const NODE_OPTIONS = '--import=data:text/javascript,process.stdin.isTTY=true'
  const { child, ended } = startCli(['import', '--found'], { ...scratch.env, OPENAI_API_KEY: RELAY_KEY, NODE_OPTIONS })
  child.stdin.write('n\n')
  const { status, stdout, stderr } = await ended
  expect([status, stderr]).toEqual([0, expect.stringContaining('[y/N]')])
  expect(stdout).toMatch(/^ {5}NAME .*\n\[x\] {2}openai [^]*Nothing was changed/)
})
