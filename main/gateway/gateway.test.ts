import { expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { createApp } from '#main/app.ts'
import { DEFAULT_GATEWAY_PORT } from '#shared/gateway.ts'
import { DEFAULT_WORKSPACE as WORKSPACE } from '#shared/models.ts'

const statusAt = async (url: string, token: string) =>
  (await fetch(`${url}/v1/models`, { headers: { authorization: `Bearer ${token}` } })).status

test("it is off at first, says why a port cannot be had, and follows another process's change", async () => {
  await using bay = await openTestApp()
  await using squatter = await startContractServer()
  const { gateway } = bay.app
  bay.app.watchStore()
  expect(await gateway.state()).toMatchObject({
    host: null,
    enabled: false,
    port: DEFAULT_GATEWAY_PORT,
    url: null,
    error: null,
  })
  await expect(gateway.configure({ port: 70_000 })).rejects.toMatchObject({ code: 'INPUT_INVALID' })

  const port = Number(new URL(squatter.origin).port)
  const blocked = await gateway.configure({ enabled: true, port })
  expect(blocked).toMatchObject({ enabled: true, url: null, error: { code: 'PORT_UNAVAILABLE' } })
  // Whatever holds the port is not our gateway, so it may be a model's endpoint.
  await bay.addInService(modelAt(squatter, 'openai_chat_completions'))
  await squatter.close()
  expect(await gateway.configure({ enabled: true })).toMatchObject({
    enabled: true,
    port,
    url: squatter.origin,
    error: null,
  })

  const other = await createApp(bay.app.platform)
  expect(await other.gateway.isAt(new URL(`http://localhost:${port}`))).toBe(true)
  expect(await other.gateway.isAt(new URL(`http://models.example:${port}`))).toBe(false)
  await other.gateway.configure({ enabled: false })
  await other.close()
  await expect.poll(async () => (await gateway.state()).url, { timeout: 5000 }).toBeNull()
})

test('a move to a taken port leaves the working gateway serving, whichever process asks for it', async () => {
  await using bay = await openTestApp()
  await using squatter = await startContractServer()
  const { gateway, settings, tokens } = bay.app
  const { token } = await tokens.create(WORKSPACE, { name: 'editor' })
  await gateway.listenOn(0)
  const working = await gateway.configure({ port: (await gateway.state()).port })
  const taken = Number(new URL(squatter.origin).port)

  await expect(gateway.configure({ port: taken })).rejects.toMatchObject({ code: 'PORT_UNAVAILABLE' })
  expect(await gateway.state()).toEqual(working)
  expect((await settings.get()).gateway_port).toBe(working.port)

  await settings.update({ gateway_port: taken })
  expect(await gateway.state()).toMatchObject({ url: working.url, error: { code: 'PORT_UNAVAILABLE' } })
  expect(await statusAt(working.url!, token)).toBe(200)
  expect(await gateway.configure({ port: working.port })).toEqual(working)

  await squatter.close()
  expect(await gateway.configure({ port: taken })).toMatchObject({ url: squatter.origin, error: null })
  await expect(statusAt(working.url!, token)).rejects.toThrow('fetch failed')
})

test('turning it on for one run saves nothing, and no model may be called there', async () => {
  await using bay = await openTestApp()
  const { gateway, models, settings, verifier } = bay.app
  await gateway.listenOn(0)
  const base_url = `${(await gateway.state()).url}/v1`
  expect((await settings.get()).gateway_enabled).toBe(false)
  const model = { name: 'loop', api_protocol: 'openai_chat_completions', base_url, model: 'default', no_key: true }
  const { id } = await models.create(WORKSPACE, model)
  const { capabilities } = await verifier.verify(WORKSPACE, { id })
  expect(capabilities[0]).toMatchObject({ success: false, error: { reason: 'own_gateway' } })
})

test("a guest's gateway takes its own token alone, and needs a model in service", async () => {
  await using bay = await openTestApp()
  await using server = await startContractServer()
  const { gateway, tokens } = bay.app
  const guest = { name: 'guest', workspace: WORKSPACE, model: undefined }
  await expect(gateway.openFor(guest)).rejects.toMatchObject({ code: 'MODEL_NO_DEFAULT' })
  await bay.addInService(modelAt(server, 'openai_chat_completions', { name: 'usual' }))
  const stored = await tokens.create(WORKSPACE, { name: 'editor' })
  const own = await gateway.openFor(guest)
  const statuses = [await statusAt(own.url, own.token), await statusAt(own.url, stored.token)]
  await own.close()
  expect([own.model, statuses]).toEqual(['usual', [200, 401]])
  expect(await tokens.authenticate(own.token)).toBeUndefined()
})
