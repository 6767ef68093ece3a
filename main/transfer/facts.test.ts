import { load } from 'js-yaml'
import { expect, test } from 'vitest'
import { openDesk, reasons, workspace } from './testing/desk.ts'

const user_facts = {
  context_window: 9000,
  max_output: 900,
  price: { input: 3, output: 15, cache_read: 0.3 },
  image: false,
}

test.each(['modelbay', 'litellm'] as const)(
  "a %s export carries the user's facts and the multiplier",
  async (format) => {
    const [from, to] = [await openDesk(), await openDesk()]
    const provider = { name: 'relay', base_urls: { openai_chat_completions: 'https://relay.example/v1' }, no_key: true }
    await from.app.providers.create(workspace, { ...provider, price_multiplier: 0.5 }, [
      { model_ids: ['own', 'gpt-4o'] },
    ])
    await from.app.models.edit(workspace, { name: 'relay/own' }, { user_facts })
    const { text } = await from.exportText(format)
    if (format === 'litellm')
      expect(load(text).model_list[1].model_info).toMatchObject({ input_cost_per_token: 3e-6, max_input_tokens: 9000 })

    await to.importText(text)
    const { 'relay/own': own, 'relay/gpt-4o': listed } = await to.models()
    expect([own?.user_facts, listed?.user_facts]).toEqual([user_facts, {}])
    expect(listed?.facts.price?.value.input).toBe(1.25)
  },
)

test("LiteLLM's prices are read from either section, and one that is absurd is left out with a note", async () => {
  const desk = await openDesk()
  const { notes } = await desk.importText(`model_list:
  - model_name: a
    litellm_params: { model: openai/a, input_cost_per_token: "2e-06" }
    model_info: { input_cost_per_token: 1, output_cost_per_token: 0.000008, max_input_tokens: -1, supports_vision: true }
`)
  expect((await desk.models()).a?.user_facts).toEqual({ price: { input: 2, output: 8 }, image: true })
  expect(reasons(notes)).toEqual(['a: settings_left_out'])
})
