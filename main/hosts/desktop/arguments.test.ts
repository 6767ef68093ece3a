import { expect, test } from 'vitest'
import { commandIn } from './arguments.ts'

test.each([
  ['', null],
  ['--no-sandbox --inspect=0 --remote-debugging-port=0 -psn_0_1 --some-new-switch', null],
  ['--no-sandbox list --json --disable-gpu', 'list --json'],
  ['--workspace work disable a', '--workspace work disable a'],
  ['--version', '--version'],
  ['--protocol-smoke', '--protocol-smoke'],
  ['--no-sandbox -- list --json', 'list --json'],
  ['ask -- --no-sandbox', 'ask -- --no-sandbox'],
])('the command in “%s” is %s', (line, command) => {
  const args = line.split(' ').filter(Boolean)
  expect(commandIn(args, false)?.join(' ') ?? null).toBe(command)
  expect(commandIn(['--inspect=0', 'folder', ...args], true)?.join(' ') ?? null).toBe(command)
})
