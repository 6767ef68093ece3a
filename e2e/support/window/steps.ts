// What a user does, in the words on screen.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { AxeBuilder } from '@axe-core/playwright'
import { expect, type Locator, type Page, test } from '@playwright/test'
import { type ContractServer, MODEL_ID, type ProtocolId, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import type { Scripted } from '#e2e/support/contract-server/play.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import type { ModelKind } from '#shared/models.ts'

export interface Draft {
  name: string
  protocol?: ProtocolId
  kind?: ModelKind
  key?: string
  model?: string
  baseUrl?: string
}

export const field = (ui: Page, label: string): Locator => ui.getByLabel(label, { exact: true })
export const button = (ui: Page, name: string): Locator => ui.getByRole('button', { name, exact: true })
export const heading = (ui: Page, name: string): Locator => ui.getByRole('heading', { name, exact: true })
export const probes = (ui: Page): Locator => ui.getByRole('list', { name: 'Capability test' }).getByRole('listitem')
export const reply = (ui: Page): Locator => ui.getByRole('region', { name: 'Reply' })

export function row(ui: Page, name: string): Locator {
  return ui.getByRole('row').filter({ has: ui.getByRole('link', { name, exact: true }) })
}

export function choose(ui: Page, source: string): Promise<void> {
  return ui.getByRole('button', { name: new RegExp(`^${source}`) }).click()
}

export async function chooseAction(ui: Page, name: string, action: string): Promise<void> {
  await button(ui, `Actions for ${name}`).click()
  await ui.getByRole('menuitem', { name: action }).click()
}

/** Fills in the model form, and starts the test. */
export async function saveAndTest(ui: Page, server: ContractServer, draft: Draft): Promise<void> {
  const { name, protocol = 'openai_chat_completions', key = TEST_KEY, model = MODEL_ID } = draft
  // The ID goes first, since with an endpoint to ask, its list would use up a scripted reply.
  await field(ui, 'Model ID').fill(model)
  await field(ui, 'Name').fill(name)
  await field(ui, 'API protocol').selectOption(protocol)
  if (draft.kind) await field(ui, 'Kind').selectOption(draft.kind)
  await field(ui, 'Base URL').fill(draft.baseUrl ?? server.baseUrl(protocol))
  await field(ui, 'API key').fill(key)
  await button(ui, 'Save and test').click()
}

/** Fills in a new provider's form, in the wizard or on the Providers page, and asks for its models. */
export async function connect(ui: Page, server: ContractServer, draft: Omit<Draft, 'kind' | 'model'>): Promise<void> {
  const { name, protocol = 'openai_chat_completions', key = TEST_KEY } = draft
  await field(ui, 'Name').fill(name)
  await field(ui, 'API protocol').selectOption(protocol)
  await field(ui, 'Base URL').fill(draft.baseUrl ?? server.baseUrl(protocol))
  await field(ui, 'API key').fill(key)
  await button(ui, 'Show models').click()
}

/** Ticks one model, or types its id where it is not listed, and starts the test. */
export async function addAndTest(ui: Page, id = MODEL_ID): Promise<void> {
  await ui.getByRole('searchbox', { name: 'a model ID' }).fill(id)
  await ui.keyboard.press('Enter')
  await button(ui, 'Add and test 1 model').click()
}

/** In the playground. A reply can arrive before its message is acknowledged, and until then Enter sends nothing. */
export async function sendMessage(ui: Page, text: string): Promise<void> {
  await expect(button(ui, 'Send')).not.toHaveAccessibleDescription('The message is being sent.')
  await field(ui, 'Message').fill(text)
  await expect(button(ui, 'Send')).toBeEnabled()
  await field(ui, 'Message').press('Enter')
}

/** On the Gateway page. Gives the gateway's address. */
export async function turnGatewayOn(ui: Page): Promise<string> {
  const placeholder = createServer()
  const url = await listenOnLoopback(placeholder, 0)
  await once(placeholder.close(), 'close')
  await field(ui, 'Port').fill(new URL(url).port)
  await ui.getByRole('switch', { name: 'Local gateway' }).click()
  await expect(ui.getByText(url, { exact: true })).toBeVisible()
  return url
}

/** An OpenAI endpoint's list of models. */
export const listOf = (ids: string[]): Scripted => ({ chunks: [JSON.stringify({ data: ids.map((id) => ({ id })) })] })

/** Holds back the requests that match `glob` until the function that this gives is called. */
export async function holdRequests(ui: Page, glob: string): Promise<() => void> {
  test.skip(process.env.MODELBAY_E2E === 'electron', 'Only a request over HTTP can be held.')
  const { promise: released, resolve } = Promise.withResolvers<void>()
  await ui.route(glob, (route) => released.then(() => route.continue()))
  return resolve
}

export const hold = (ui: Page, procedure: string): Promise<() => void> => holdRequests(ui, `**/rpc/${procedure}`)

/** Runs axe on what is showing, in light and in dark. */
export async function expectAccessible(ui: Page): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    // Without motion, no colour is measured halfway through a fade.
    await ui.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    // The other mode opens a second page, which Electron does not allow.
    const { violations } = await new AxeBuilder({ page: ui }).setLegacyMode().analyze()
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    )
    expect.soft(found, `axe, ${colorScheme}`).toEqual([])
  }
}
