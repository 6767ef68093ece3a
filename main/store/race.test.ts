import { fork } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { COMPILE_CACHE } from '#e2e/support/compile-cache.ts'
import { scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'

const RACER = join(import.meta.dirname, '../../e2e/support/store-racer.ts')
const NAMES = ['a', 'b', 'c', 'd']

/** Releases all processes into each step together, and gives what they report at the end. */
async function race(home: string) {
  const racers = NAMES.map((name) =>
    fork(RACER, [home, name], { env: { ...process.env, ...COMPILE_CACHE }, execArgv: [] }),
  )
  onTestFinished(() => racers.forEach((racer) => racer.kill()))
  const crash = new Promise<never>((_, reject) => {
    for (const racer of racers) racer.on('exit', (code) => code && reject(new Error(`A process exited with ${code}`)))
  })
  for (;;) {
    const messages = await Promise.race([crash, Promise.all(racers.map((racer) => once(racer, 'message')))])
    if (messages[0]?.[0] !== 'ready')
      return messages.flatMap(([report]) => report as { create: string; edit: string; activated: boolean })
    for (const racer of racers) racer.send('go')
  }
}

test('processes that race from an empty folder agree on one store, one master key and one winner each time', async () => {
  const home = join(scratchFolder(), 'new')
  const reports = await race(home)

  expect(reports.map(({ create }) => create).toSorted()).toEqual([...Array(3).fill('MODEL_CONFIG_INVALID'), 'done'])
  expect(reports.map(({ edit }) => edit).toSorted()).toEqual([...Array(3).fill('MODEL_CONFIG_CONFLICT'), 'done'])
  expect(reports.filter(({ activated }) => activated)).toHaveLength(1)

  const { models, resolver, vault } = await scratchStore({ home, env: {} })
  expect((await models.list('default')).filter((model) => model.is_default)).toHaveLength(1)
  for (const name of NAMES) {
    const [snapshot] = await resolver.candidates('default', { name })
    expect((await vault.open(snapshot!.sealed_credentials)).keys).toEqual([`key-of-${name}`])
  }
  expect(readdirSync(home).filter((file) => file.includes('draft'))).toEqual([])
})
