import { brotliCompressSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { encodeBody, encodeFrames, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { frame, framesUntil, useWire } from '#e2e/support/wire.ts'
import { textOf } from '#shared/neutral.ts'

const { call, closed } = useWire()
const TEXT = 'Hi 世界🙂'
const MEBIBYTE = Buffer.alloc(2 ** 20, 'a')
const COMPRESSORS = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, zstd: zstdCompressSync }
const resultOf = ({ error, reply }) => error?.details.reason ?? error?.code ?? textOf(reply.content)

describe.each(PROTOCOL_IDS)('%s', (id) => {
  const stream = Buffer.from(encodeFrames(id, { text: [TEXT] }).join(''))
  const whole = Buffer.from(encodeBody(id, { text: TEXT }))

  test('bytes that come one at a time make the same reply', async () => {
    for (const bytes of [stream, whole]) {
      const chunks = [...bytes].flatMap((byte) => (byte > 127 ? [Buffer.of(byte), 1] : [Buffer.of(byte)]))
      expect(resultOf(await call(id, { chunks }))).toBe(TEXT)
    }
  })

  test.each(Object.entries(COMPRESSORS))('%s is decoded, and is an error when cut', async (name, compress) => {
    const headers = { 'content-encoding': name }
    const bytes = compress(stream)
    expect(resultOf(await call(id, { headers, chunks: [bytes] }))).toBe(TEXT)
    expect(resultOf(await call(id, { headers, chunks: [bytes.subarray(0, 40)] }))).toBe('MODEL_STREAM_INTERRUPTED')
  })

  test('a cut or a reset before the stop reason is an interruption', async () => {
    const ending = stream.toString('latin1').search(/"(finish_reason|stop_reason|finishReason)":"|response\.completed/)
    const cuts = fc.oneof(
      fc.nat(ending).map((at) => stream.subarray(0, at + 1)),
      fc.nat(whole.length - 2).map((at) => whole.subarray(0, at + 1)),
    )
    await fc.assert(
      fc.property(cuts, fc.constantFrom('cut', 'reset'), async (bytes, end) => {
        const outcome = await call(id, { chunks: [bytes], after: 1, wait: end === 'reset' ? 10 : undefined, end })
        expect(resultOf(outcome)).toBe('MODEL_STREAM_INTERRUPTED')
      }),
      { seed: 7, numRuns: 60 },
    )
  })

  test.each([': wait\n\n', 'data: {"type":"ping"}\n\n', ' '])('endless %j times out', async (beat) => {
    const chunks = Array.from({ length: 10_000 }, () => [beat, 10]).flat()
    expect(resultOf(await call(id, { chunks }, 50))).toBe('MODEL_TIMEOUT')
    await closed()
  })

  test('deep nesting is refused, wherever it is', async () => {
    const deep = `${'['.repeat(50_000)}${']'.repeat(50_000)}`
    const answer = { tool_calls: [{ id: 'call_0', name: 'tool', input: { a: 987_654 } }] }
    const chunks = [encodeBody(id, answer).replace('987654', deep)]
    expect(resultOf(await call(id, { chunks }))).toBe('malformed_output')
    for (const code of [deep, '{"toString":1,"valueOf":1}']) {
      const { error } = await call(id, { chunks: [`{"error":{"code":${code}}}`] })
      expect(error?.code).toMatch(/^MODEL_(INVALID_RESPONSE|UPSTREAM_ERROR)$/)
    }
  })

  test('any bytes under any status give a reply or a typed error', async () => {
    const scrap = fc.oneof(
      fc.uint8Array({ minLength: 1 }),
      fc.json(),
      fc.jsonValue().map(frame),
      fc.jsonValue().map((error) => frame({ error })),
      fc.constantFrom(...encodeFrames(id, { text: TEXT }), '\n', 'data:', 'event: error\n'),
    )
    await fc.assert(
      fc.property(fc.array(scrap), fc.constantFrom(200, 200, 400, 500), async (chunks, status) => {
        const { error } = await call(id, { chunks, status })
        if (error || status !== 200) expect(error?.code).toMatch(/^MODEL_/)
      }),
      { seed: 7, numRuns: 80 },
    )
  })
})

describe('limits that all protocols share', () => {
  const id = 'openai_chat_completions'

  test.each(['{"a":"', 'data: {"a":"'])('a gibibyte after %s is refused, and the socket closed', async (start) => {
    const chunks = [start, ...Array.from({ length: 1024 }, () => MEBIBYTE)]
    expect(resultOf(await call(id, { chunks }))).toBe('reply_too_large')
    await closed()
  })

  test('a compression bomb of 16 GiB is refused, and the socket closed', async () => {
    const member = gzipSync(MEBIBYTE)
    const chunks = [Buffer.concat(Array.from({ length: 16_384 }, () => member))]
    const reply = { headers: { 'content-encoding': 'gzip' }, chunks, after: 1, end: 'hang' } as const
    expect(resultOf(await call(id, reply))).toBe('reply_too_large')
    await closed()
  })

  test('a flood of frames that are no events is refused', async () => {
    const reply = { chunks: ['data: x\n\n'.repeat(30_000)], after: 1, end: 'hang' } as const
    expect(resultOf(await call(id, reply))).toBe('malformed_output')
    await closed()
  })

  test('endless empty pieces of a tool call are keep-alives', async () => {
    const beat = frame({ choices: [{ delta: { tool_calls: [{ index: 0, function: { arguments: '' } }] } }] })
    const chunks = Array.from({ length: 10_000 }, () => [beat, 10]).flat()
    expect(resultOf(await call(id, { chunks }, 50))).toBe('MODEL_TIMEOUT')
  })
})

describe('forms of particular servers', () => {
  const chat = 'openai_chat_completions'

  test('a whole reply with an empty delta beside its message is read', async () => {
    const choices = [{ delta: { content: '' }, message: { content: TEXT }, finish_reason: 'stop' }]
    expect(resultOf(await call(chat, { chunks: [JSON.stringify({ choices })] }))).toBe(TEXT)
  })

  test.each([
    ['failed', 'MODEL_UPSTREAM_ERROR'],
    ['cancelled', 'MODEL_STREAM_INTERRUPTED'],
  ])('a response that completes as %s is %s', async (status, code) => {
    const chunks = [...framesUntil('openai_responses'), frame({ type: 'response.completed', response: { status } })]
    expect(resultOf(await call('openai_responses', { chunks }))).toBe(code)
  })

  test.each([
    [{ prompt_tokens: 21, completion_tokens: 70, total_tokens: 91, reasoning_tokens: 60 }, [21, 70, 91]],
    [{ prompt_tokens: 21, completion_tokens: 0, total_tokens: 81, reasoning_tokens: 60 }, [21, 60, 81]],
    [{ prompt_tokens: 21, completion_tokens: 5, reasoning_tokens: 60 }, [21, 65, 86]],
    [{ input_tokens: 3, output_tokens: 4 }, [3, 4, 7]],
    [{ prompt_tokens: -1, completion_tokens: null }, [null, null, null]],
  ])('usage %j counts as %j', async (usage, expected) => {
    const { reply } = await call(chat, { chunks: [JSON.stringify({ choices: [{ message: {} }], usage })] })
    expect([reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.total_tokens]).toEqual(expected)
  })
})
