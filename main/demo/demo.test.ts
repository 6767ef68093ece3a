import { describe, expect, it } from 'vitest'
import { PROTOCOL_IDS } from '#e2e/contract-server/index.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { DEMO_ORIGIN, isDemo } from '#shared/demo.ts'
import { textOf, userMessage } from '#shared/neutral.ts'
import { Demo } from './demo.ts'

describe('the demo', () => {
  it.each(PROTOCOL_IDS)(
    'passes its test on %s, and says what it is in the language of the prompt',
    async (protocol) => {
      await using core = await openTestApp()
      await core.addInService(new Demo().model(protocol))
      const target = { workspace: 'default' }

      const english = await core.app.client.generateText(target, { messages: [userMessage('Hello')] })
      expect(textOf(english.content)).toMatch(/^Hello! I am a scripted demo .* real model\.$/)

      const deltas: string[] = []
      const chinese = await core.app.client.streamText(
        target,
        { messages: [userMessage('你好')] },
        {
          onEvent: (event) => {
            if (event.type === 'block_delta') deltas.push(event.delta)
          },
        },
      )
      expect(deltas.length).toBeGreaterThan(10)
      expect(textOf(chinese.content)).toMatch(/^你好！我是 Modelbay 内置的脚本演示.*对话。$/)
      expect(chinese.usage.output_tokens).toBe(deltas.length)
    },
  )

  it('refuses a protocol that it does not speak', () => {
    expect(() => new Demo().model('constructor')).toThrow(
      expect.objectContaining({ code: 'MODEL_PROTOCOL_UNSUPPORTED' }),
    )
  })

  it('is recognised by its whole origin alone', () => {
    const urls = [`${DEMO_ORIGIN}/v1`, `${DEMO_ORIGIN}.example.com`, `http://example.com/${DEMO_ORIGIN}`, 'nonsense']
    expect(urls.map(isDemo)).toEqual([true, false, false, false])
  })
})
