import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { GREETING, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'

test('conversations are listed, found, shown, exported, renamed and removed', async () => {
  await using server = await startContractServer()
  await using bay = await openTestApp()
  await bay.addInService(modelAt(server, 'openai_responses', { name: 'm' }))
  const { playground } = bay.app
  const setup = { models: ['m'], system: '', json: false, schema: '', built_in_tools: [], own_tools: '' }
  const { id } = await playground.send({ workspace, setup, text: '西湖在哪里？\u001B[2J', images: [] })
  await expect.poll(() => server.requests.length).toBeGreaterThan(1)
  const cli = (...args: string[]) => runBuiltCli(['conversation', ...args], bay.env)
  const short = id.slice(0, 8)

  await cli('rename', short, 'Lakes')
  expect((await cli('list', '--json')).json()).toMatchObject({ total: 1, conversations: [{ id, title: 'Lakes' }] })
  expect((await cli('search', 'lakes', '西湖')).stdout).toMatch(new RegExp(`${short} .* Lakes +西湖在哪里？\n$`))
  expect((await cli('show', short)).stdout).toBe(`# Lakes\n\n## You\n\n西湖在哪里？\n\n## m\n\n${GREETING}\n`)

  const path = join(scratchFolder(), 'lakes.json')
  writeFileSync(path, '{ "mine": true }')
  expect((await cli('export', short, path, '--json')).json()).toMatchObject({ error: { reason: 'file_not_an_export' } })
  await cli('export', short, path, '--force')
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ id, title: 'Lakes', turns: [{ attachments: [] }] })

  expect(await cli('remove', '')).toMatchObject({ status: 1 })
  await cli('remove', id)
  expect(await playground.list(workspace)).toEqual([])
}, 30_000)
