import { describe, expect, it } from 'vitest'
import { answered, HI, useBay } from '#e2e/support/contract-server/bay.ts'
import { dataFrame, type ProtocolId, type Scripted } from '#e2e/support/contract-server/index.ts'
import type { JsonObject } from '#shared/json.ts'
import { type ModelRequest, REASONING_EFFORTS, textOf } from '#shared/neutral.ts'

const bay = useBay()
const [CHAT, RESPONSES, MESSAGES, GEMINI] = [
  'openai_chat_completions',
  'openai_responses',
  'anthropic_messages',
  'gemini_generate_content',
] as const
const EACH_EFFORT = REASONING_EFFORTS.map((reasoning_effort) => ({ reasoning_effort }))

async function bodies(
  protocol: ProtocolId,
  protocol_options: JsonObject,
  requests: Partial<ModelRequest>[] = EACH_EFFORT,
) {
  const model = await bay.add(protocol, { protocol_options })
  for (const request of requests) await model.ask(request)
  return bay.server.requests.map(({ body }) => body)
}

describe('an effort', () => {
  it('goes to Chat as it is', async () => {
    expect(await bodies(CHAT, {})).toMatchObject(EACH_EFFORT)
  })

  it('goes to Responses with a request for the summary', async () => {
    expect((await bodies(RESPONSES, {})).map(({ reasoning }) => reasoning)).toEqual([
      { effort: 'none' },
      ...REASONING_EFFORTS.slice(1).map((effort) => ({ effort, summary: 'auto' })),
    ])
  })

  it("becomes Anthropic's nearest, with adaptive thinking", async () => {
    expect(await bodies(MESSAGES, { thinking_style: 'adaptive' })).toMatchObject([
      { thinking: { type: 'disabled' } },
      ...['low', 'low', 'medium', 'high', 'xhigh', 'max'].map((effort) => ({
        thinking: { type: 'adaptive', display: 'summarized' },
        output_config: { effort },
      })),
    ])
  })

  it("becomes Gemini's nearest level", async () => {
    expect((await bodies(GEMINI, { thinking_style: 'level' })).map(({ generationConfig }) => generationConfig)).toEqual(
      [
        { thinkingConfig: { thinkingLevel: 'MINIMAL' } },
        ...['MINIMAL', 'LOW', 'MEDIUM', 'HIGH', 'XHIGH', 'XHIGH'].map((thinkingLevel) => ({
          thinkingConfig: { thinkingLevel, includeThoughts: true },
        })),
      ],
    )
  })
})

describe('a budget', () => {
  const anthropic = (max_tokens: number, budget_tokens: number) => ({
    max_tokens,
    thinking: { type: 'enabled', budget_tokens },
  })
  const limited = (...limits: number[]) =>
    limits.map((max_output_tokens) => ({ reasoning_effort: 'high' as const, max_output_tokens }))

  it('is at least 1,024 on Anthropic, and raises the unset limit', async () => {
    expect(await bodies(MESSAGES, {})).toMatchObject([
      { max_tokens: 4096, thinking: { type: 'disabled' } },
      ...[1024, 1024, 4096, 8192, 16_384, 32_768].map((budget) => anthropic(4096 + budget, budget)),
    ])
  })

  it('follows the scale on Gemini', async () => {
    expect((await bodies(GEMINI, {})).map(({ generationConfig }) => generationConfig)).toEqual([
      { thinkingConfig: { thinkingBudget: 0 } },
      ...[256, 1024, 4096, 8192, 16_384, 32_768].map((thinkingBudget) => ({
        thinkingConfig: { thinkingBudget, includeThoughts: true },
      })),
    ])
  })

  it('is capped at half of an explicit limit', async () => {
    expect(await bodies(MESSAGES, {}, limited(20_000, 6001, 1025))).toMatchObject([
      anthropic(20_000, 8192),
      anthropic(6001, 3000),
      anthropic(1025, 1024),
    ])
    expect(await bodies(GEMINI, {}, limited(600))).toMatchObject([
      { generationConfig: { maxOutputTokens: 600, thinkingConfig: { thinkingBudget: 300 } } },
    ])
  })

  it('is left out on Anthropic under a limit of 1,024', async () => {
    expect((await bodies(MESSAGES, {}, limited(1024)))[0]).not.toHaveProperty('thinking')
  })

  it('is overridden by reasoning_budget', async () => {
    const high = [{ reasoning_effort: 'high' as const }]
    expect(await bodies(MESSAGES, { reasoning_budget: 2000 }, high)).toMatchObject([anthropic(6096, 2000)])
    expect(await bodies(GEMINI, { reasoning_budget: 2000 }, high)).toMatchObject([
      { generationConfig: { thinkingConfig: { thinkingBudget: 2000 } } },
    ])
  })
})

describe('reasoning', () => {
  const whole = (body: JsonObject): Scripted => ({ chunks: [JSON.stringify(body)] })

  /** The visible text and the reasoning of a reply, once it has also been sent back. */
  async function roundTrip(protocol: ProtocolId, reply: Scripted, protocol_options: JsonObject = {}) {
    const model = await bay.add(protocol, { protocol_options })
    bay.server.respond(() => reply)
    const said = await model.ask({}, 'streamText')
    await model.ask({ messages: [HI, ...answered(said)] })
    return [textOf(said.content), textOf(said.content, 'reasoning')]
  }

  describe.each(['delta', 'message'])('in a Chat %s', (form) => {
    const chat = (message: JsonObject): Scripted => {
      const body = { choices: [{ [form]: message, finish_reason: 'stop' }] }
      return form === 'delta' ? { chunks: [dataFrame(body)] } : whole(body)
    }
    const thinkingPart = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm' }] }

    it.each([
      ['reasoning_content', { content: 'Noon', reasoning_content: 'Hm' }],
      ['reasoning', { content: 'Noon', reasoning: 'Hm' }],
      ['content parts', { content: [thinkingPart, { type: 'text', text: 'Noon' }] }],
      ['a think element', { content: '<think>Hm</think>Noon' }],
      [
        'reasoning_details',
        { content: 'Noon', reasoning: 'Hm', reasoning_details: [{ type: 'reasoning.encrypted', data: 'seal' }] },
      ],
      ['extra_content', { content: 'Noon', reasoning: 'Hm', extra_content: { google: { thought_signature: 'seal' } } }],
    ])('arrives and returns as %s', async (_name, message) => {
      expect(await roundTrip(CHAT, chat(message))).toEqual(['Noon', 'Hm'])
      expect(bay.lastBody().messages).toContainEqual({ role: 'assistant', ...message })
    })

    it('is not a tag later in the text', async () => {
      expect(await roundTrip(CHAT, chat({ content: 'Use <think>x</think>' }))).toEqual(['Use <think>x</think>', ''])
    })
  })

  it('may only close its tag, where the model starts inside it', async () => {
    bay.server.respond(() => ({ answer: { text: 'Hm</think>{"ok": true}' } }))
    const reply = { answer: { text: ['Hm</thi', 'nk>Noon'] } }
    expect(await roundTrip(CHAT, reply, { starts_in_reasoning: true })).toEqual(['Noon', 'Hm'])
  })

  it('returns to Anthropic signed or redacted, in order', async () => {
    const content = [
      { type: 'thinking', thinking: 'Hm', signature: 'seal' },
      { type: 'redacted_thinking', data: 'hidden' },
      { type: 'text', text: 'Noon' },
    ]
    expect(await roundTrip(MESSAGES, whole({ type: 'message', content, stop_reason: 'end_turn' }))).toEqual([
      'Noon',
      'Hm',
    ])
    expect(bay.lastBody().messages).toContainEqual({ role: 'assistant', content })
  })

  it('returns to Gemini with each signature on its part', async () => {
    const content = {
      role: 'model',
      parts: [{ text: 'Hm', thought: true }, { text: 'No', thoughtSignature: 'seal' }, { text: 'on' }],
    }
    expect(await roundTrip(GEMINI, whole({ candidates: [{ content, finishReason: 'STOP' }] }))).toEqual(['Noon', 'Hm'])
    expect(bay.lastBody().contents).toContainEqual(content)
  })

  it('returns to Responses encrypted, and messages keep their phase', async () => {
    const output = [
      { type: 'reasoning', id: 'rs_1', summary: [{ type: 'summary_text', text: 'Hm' }], encrypted_content: 'seal' },
      { type: 'message', role: 'assistant', phase: 'final_answer', content: [{ type: 'output_text', text: 'Noon' }] },
    ]
    expect(await roundTrip(RESPONSES, whole({ object: 'response', status: 'completed', output }))).toEqual([
      'Noon',
      'Hm',
    ])
    expect(bay.lastBody().input).toMatchObject([{}, ...output, {}])
  })
})
