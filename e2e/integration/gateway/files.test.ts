// Images, documents, audio and video, from every kind of client to every kind of model.
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { objectsIn } from '#e2e/support/contract-server/index.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { expectError, useGateway } from './gateway.ts'
import { CHAT, GEMINI, MESSAGES, PAIRS, RESPONSES } from './wire.ts'

const gateway = await useGateway()
const { ask, upstream } = gateway
const adjusted = () => expect.poll(async () => (await gateway.logged())[0]?.adjusted)

const PDF = 'application/pdf'
const TAKES = {
  [CHAT]: ['image/png', PDF, 'audio/mpeg', 'audio/wav', 'video/mp4'],
  [RESPONSES]: ['image/png', PDF],
  [MESSAGES]: ['image/png', PDF],
  [GEMINI]: ['image/png', PDF, 'audio/mpeg', 'audio/wav', 'video/mp4'],
}
const dataUrl = (type, data) => `data:${type};base64,${data}`
const text = (words) => ({ type: 'text', text: words })
const user = (...content) => ({ role: 'user', content })
const asking = (from, ...parts) =>
  from === GEMINI
    ? { contents: [{ role: 'user', parts }] }
    : { [from === RESPONSES ? 'input' : 'messages']: [user(...parts)] }

/** A file as each protocol's clients write it. */
const PARTS = {
  [CHAT]: (type, data) =>
    ({
      image: { type: 'image_url', image_url: { url: dataUrl(type, data) } },
      application: { type: 'file', file: { filename: 'a.pdf', file_data: dataUrl(type, data) } },
      audio: { type: 'input_audio', input_audio: { data, format: type === 'audio/wav' ? 'wav' : 'mp3' } },
      video: { type: 'video_url', video_url: { url: dataUrl(type, data) } },
    })[type.split('/')[0]],
  [RESPONSES]: (type, data) =>
    type === PDF
      ? { type: 'input_file', filename: 'a.pdf', file_data: dataUrl(type, data) }
      : { type: 'input_image', image_url: dataUrl(type, data) },
  [MESSAGES]: (media_type, data) => ({
    type: media_type === PDF ? 'document' : 'image',
    source: { type: 'base64', media_type, data },
  }),
  [GEMINI]: (mime_type, data) => ({
    inline_data: { mime_type, data: Buffer.from(data, 'base64').toString('base64url') },
  }),
}

const RESULTS = {
  [CHAT]: (content) => ({
    messages: [
      user(text('Go')),
      { role: 'assistant', tool_calls: [{ id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } }] },
      { role: 'tool', tool_call_id: 'a', content },
    ],
  }),
  [RESPONSES]: (output) => ({
    input: [
      { role: 'user', content: 'Go' },
      { type: 'function_call', call_id: 'a', name: 'read', arguments: '{}' },
      { type: 'function_call_output', call_id: 'a', output },
    ],
  }),
  [MESSAGES]: (content) => ({
    messages: [
      user(text('Go')),
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: {} }] },
      user({ type: 'tool_result', tool_use_id: 'a', content }),
    ],
  }),
  [GEMINI]: (parts) => ({
    contents: [
      { role: 'user', parts: [{ text: 'Go' }] },
      { role: 'model', parts: [{ functionCall: { name: 'read' } }] },
      { role: 'user', parts: [{ functionResponse: { name: 'read', response: {}, parts } }] },
    ],
  }),
}

/** Each file in a body, as a data URL. */
function filesIn(body): string[] {
  return objectsIn(body).flatMap(({ data, media_type, mimeType, format, url, image_url, file_data }) => {
    if (data) return dataUrl(media_type ?? mimeType ?? { mp3: 'audio/mpeg', wav: 'audio/wav' }[format], data)
    return [url, image_url, file_data].filter((value) => typeof value === 'string')
  })
}

describe.each(PAIRS.filter(([from, to]) => from !== to))('from %s to %s', (from, to) => {
  test('files arrive byte for byte and in order, from the user or from a tool', async () => {
    const type = fc.constantFrom(...TAKES[from].filter((taken) => TAKES[to].includes(taken)))
    const data = fc
      .uint8Array({ minLength: 1, maxLength: 300, size: 'max' })
      .map((bytes) => Buffer.from(bytes).toString('base64'))
    const files = fc.array(fc.tuple(type, data), { minLength: 1, maxLength: 4 })
    const property = fc.property(files, fc.boolean(), async (sent, fromTool) => {
      const parts = sent.map((file) => PARTS[from](...file))
      const body = await upstream(from, to, fromTool ? RESULTS[from](parts) : asking(from, ...parts))
      expect(filesIn(body)).toEqual(sent.map((file) => dataUrl(...file)))
    })
    await fc.assert(property, { seed: 15, numRuns: 10 })
  })
})

test.each([CHAT, RESPONSES, MESSAGES, GEMINI] as const)(
  'a text document reaches %s as text, with its name',
  async (to) => {
    const property = fc.property(fc.string({ unit: 'grapheme' }), (words) => {
      const source = { media_type: 'text/csv', data: Buffer.from(words).toString('base64') }
      const request = { messages: [user({ type: 'file', source, name: 'a.csv' })] }
      const body = protocolOf(to).request.write({ request, model: 'm', options: {}, stream: false })
      expect(JSON.stringify(body)).toContain(JSON.stringify(`<file name="a.csv">\n${words}\n</file>`))
    })
    await fc.assert(property, { seed: 15, numRuns: 30 })
  },
)

describe('dialects', () => {
  const BYTES = Buffer.from('%PDF-1.4 ???>>>').toString('base64')
  const LINK = 'https://example.test/paper?id=1'
  const inline = (mimeType) => ({ inlineData: { mimeType, data: BYTES } })
  const linked = (mimeType, fileUri = LINK) => ({ fileData: { mimeType, fileUri } })

  test.each([
    [{ type: 'document_url', document_url: dataUrl(PDF, BYTES) }, inline(PDF)],
    [{ type: 'document_url', document_url: LINK }, linked(PDF)],
    [{ type: 'file', file: { file_data: BYTES } }, inline(PDF)],
    [
      { type: 'file', file: { file_data: dataUrl('application/octet-stream', BYTES.replace(/(.{8})/, '$1\n')) } },
      inline(PDF),
    ],
    [{ type: 'file', file: { file_data: LINK } }, linked(PDF)],
    [{ type: 'file', file: { file_id: LINK, format: 'audio/ogg' } }, linked('audio/ogg')],
    [{ type: 'image_url', image_url: dataUrl(PDF, BYTES) }, inline(PDF)],
    [{ type: 'image_url', image_url: { url: `${LINK}#a.png` } }, linked('image/jpeg', `${LINK}#a.png`)],
    [
      { type: 'image_url', image_url: { url: 'https://example.test/a.png' } },
      linked('image/png', 'https://example.test/a.png'),
    ],
    [{ type: 'input_audio', input_audio: { data: BYTES, format: 'm4a' } }, inline('audio/mp4')],
    [
      { type: 'audio_url', audio_url: { url: 'https://example.test/a.wav' } },
      linked('audio/wav', 'https://example.test/a.wav'),
    ],
    [{ type: 'video_url', video_url: { url: LINK } }, linked('video/mp4')],
    [{ type: 'video_url', video_url: { url: dataUrl('video/webm;codecs=vp9', BYTES) } }, inline('video/webm')],
  ])('%j is read', async (part, expected) => {
    expect((await upstream(CHAT, GEMINI, asking(CHAT, part))).contents[0].parts).toEqual([expected])
  })

  test.each([
    [MESSAGES, PDF, { type: 'document', source: { type: 'url', url: LINK } }],
    [MESSAGES, 'image/png', { type: 'image', source: { type: 'url', url: LINK } }],
    [RESPONSES, PDF, { type: 'input_file', file_url: LINK }],
    [CHAT, 'video/mp4', { type: 'video_url', video_url: { url: LINK } }],
  ] as const)('%s gets the URL of a file of type %s', async (to, type, part) => {
    expect(objectsIn(await upstream(GEMINI, to, asking(GEMINI, linked(type))))).toContainEqual(part)
  })

  test.each([CHAT, RESPONSES, GEMINI] as const)("a document's title reaches %s", async (to) => {
    const document = { ...PARTS[MESSAGES](PDF, BYTES), title: 'Minutes' }
    expect(JSON.stringify(await upstream(MESSAGES, to, asking(MESSAGES, document)))).toMatch(
      /"Minutes\.pdf"|File: Minutes/,
    )
  })

  test("a video's clip marks are named as dropped", async () => {
    await upstream(GEMINI, CHAT, asking(GEMINI, linked('video/mp4'), { videoMetadata: { startOffset: '2s' } }))
    await adjusted().toBe('parts.videoMetadata')
  })

  test.each([
    [GEMINI, inline('audio/wav'), MESSAGES, /audio/],
    [GEMINI, inline('video/mp4'), RESPONSES, /video/],
    [GEMINI, linked(PDF), CHAT, /URL|PDF/],
    [GEMINI, linked(PDF, 'gs://bucket/a.pdf'), MESSAGES, /only its vendor holds/],
    [
      GEMINI,
      linked(PDF, 'https://generativelanguage.googleapis.com/v1beta/files/a'),
      MESSAGES,
      /only its vendor holds/,
    ],
    [CHAT, { type: 'file', file: { file_id: 'file-1' } }, GEMINI, /only its vendor holds/],
    [RESPONSES, { type: 'input_image', file_id: 'file-1' }, GEMINI, /only its vendor holds/],
    [RESPONSES, { type: 'input_file', file_url: 'file:///tmp/a.pdf' }, GEMINI, /http/],
    [MESSAGES, { type: 'container_upload', file_id: 'file_1' }, GEMINI, /only its vendor holds/],
  ] as const)('from %s, %j is refused before it is sent to %s', async (from, part, to, words) => {
    expect(await expectError(await ask(from, to, { fields: asking(from, part) }), from, 400)).toMatch(words)
    expect(gateway.server.requests).toEqual([])
  })
})

describe('an image that a model returns', () => {
  const drawn = (...parts) => {
    const content = { parts: [...parts, { inlineData: { mimeType: 'image/png', data: 'AAAA' } }] }
    return { chunks: [JSON.stringify({ candidates: [{ content, finishReason: 'STOP' }] })] }
  }

  test.each([CHAT, RESPONSES, MESSAGES] as const)('is named in the log, and its text reaches %s', async (from) => {
    gateway.server.script(drawn({ text: 'A cat' }))
    expect(await (await ask(from, GEMINI)).text()).toContain('A cat')
    await adjusted().toBe('reply.image')
  })
})
