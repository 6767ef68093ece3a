import { describe, expect, it } from 'vitest'
import { useBay, workspace } from '#e2e/support/contract-server/bay.ts'
import {
  capable,
  objectsIn,
  PROTOCOL_IDS,
  type RecordedRequest,
  resultIn,
  type Scripted,
} from '#e2e/support/contract-server/index.ts'

type Endpoint = (request: RecordedRequest) => Scripted | undefined

const bay = useBay()
const hasResult = ({ body }: RecordedRequest) => objectsIn(body).flatMap(resultIn).length > 0
const hasImage = ({ body }: RecordedRequest) => JSON.stringify(body).includes('image/png')
const hasPdf = ({ body }: RecordedRequest) => JSON.stringify(body).includes('application/pdf')
const echoOrder: Endpoint = ({ body }) =>
  JSON.stringify(body).includes('order number') ? { answer: { text: JSON.stringify(body) } } : undefined
const capableUnless =
  (applies: (request: RecordedRequest) => boolean, reply: Scripted): Endpoint =>
  (request) =>
    applies(request) ? reply : capable(request)

describe.each(PROTOCOL_IDS)('the optional probes on %s', (protocol) => {
  it.each<[string, Endpoint, { image: boolean; pdf?: boolean; tools: boolean }]>([
    ['is capable', capable, { image: true, pdf: true, tools: true }],
    ['only greets', () => undefined, { image: false, pdf: false, tools: false }],
    ['drops images and guesses', capableUnless(hasImage, { answer: { text: 'Red' } }), { image: false, tools: true }],
    [
      'names every colour',
      capableUnless(hasImage, { answer: { text: 'red green blue yellow purple orange' } }),
      { image: false, tools: true },
    ],
    [
      'drops PDFs and guesses',
      capableUnless(hasPdf, { answer: { text: 'K1234567' } }),
      { image: true, pdf: false, tools: true },
    ],
    [
      'refuses PDFs, and would repeat their text',
      (request) =>
        hasPdf(request)
          ? { error: { status: 400, message: 'This model does not support PDF file input.' } }
          : (capable(request) ?? echoOrder(request)),
      { image: true, pdf: false, tools: true },
    ],
    [
      'breaks on the second tool turn',
      capableUnless(hasResult, { error: { status: 400 } }),
      { image: true, tools: false },
    ],
    [
      'invents the result',
      capableUnless(hasResult, { answer: { text: 'It is K123456.' } }),
      { image: true, tools: false },
    ],
  ])('judge an endpoint that %s, and leave it in service', async (_kind, endpoint, expected) => {
    const model = await bay.add(protocol)
    bay.server.respond(endpoint)
    const { capabilities, trust_status } = await bay.core.app.verifier.verify(
      workspace,
      { id: model.id },
      { with: ['image', 'pdf', 'tools'] },
    )
    expect(Object.fromEntries(capabilities.map(({ id, success }) => [id, success]))).toMatchObject(expected)
    expect(trust_status).toBe('verified')
    expect(await model.ask()).toMatchObject({ stop_reason: 'stop' })
  })
})
