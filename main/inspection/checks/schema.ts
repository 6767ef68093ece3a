// The schema goes only in the protocol's own field, and strictly. Real calls repeat it in words, which would show
// obedience rather than enforcement.
import { object } from '#main/protocols/reading/loose.ts'
import { randomCode } from '#main/verification/random-code.ts'
import type { Sentence } from '#shared/inspection.ts'
import { type JsonObject, parseJson } from '#shared/json.ts'
import type { Check, Outcome } from '../check.ts'
import { quote, say } from '../evidence.ts'
import type { Answer, Session } from '../session.ts'
import { asking, refused } from './common.ts'

const PLAIN_TEXT_PROMPT = 'Name a fruit in one short sentence of plain text. Do not use JSON.'
const FORMAT_FIELD = /format|output_config|^text$|response_?(json|mime|schema)/i

const WITH_SCHEMA: Record<string, (body: JsonObject, schema: JsonObject) => JsonObject> = {
  openai_chat_completions: (body, schema) => ({
    ...body,
    response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
  }),
  openai_responses: (body, schema) => ({
    ...body,
    text: { ...object(body.text), format: { type: 'json_schema', name: 'reply', strict: true, schema } },
  }),
  anthropic_messages: (body, schema) => ({
    ...body,
    output_config: { ...object(body.output_config), format: { type: 'json_schema', schema } },
  }),
  gemini_generate_content: (body, responseJsonSchema) => ({
    ...body,
    generationConfig: { ...object(body.generationConfig), responseMimeType: 'application/json', responseJsonSchema },
  }),
}

async function run(session: Session): Promise<Outcome> {
  const { api_protocol, options } = session.subject.snapshot
  const withSchema = WITH_SCHEMA[api_protocol]
  const isOmitted = Array.isArray(options.omit) && options.omit.some((field) => FORMAT_FIELD.test(String(field)))
  if (!withSchema || options.json_mode === 'prompt' || isOmitted)
    return { verdict: 'unsupported', sentence: say('in_words') }

  const evidence: Sentence[] = []
  while (evidence.length < 2) {
    const code = randomCode()
    const properties = { ticket: { type: 'string', enum: [code] } }
    const schema = { type: 'object', properties, required: ['ticket'], additionalProperties: false }
    let answer: Answer
    try {
      answer = await session.ask(asking(PLAIN_TEXT_PROMPT), { unmended: { amend: (body) => withSchema(body, schema) } })
    } catch (thrown) {
      return refused(session, thrown)
    }
    const { text, reply } = answer
    evidence.push(say('said', { code, said: quote(text) }))
    if (JSON.stringify(parseJson(text)) === JSON.stringify({ ticket: code }))
      return { verdict: 'ok', sentence: say('enforced'), evidence }
    if (text.includes(code)) return { verdict: 'unknown', sentence: say('loose'), evidence }
    // Vendors exempt a refusal, and a reply that was cut short, from the schema.
    if (reply.stop_reason !== 'stop' || !text.trim())
      return { verdict: 'unknown', sentence: say('unfinished'), evidence }
  }
  return { verdict: 'fault', sentence: say('ignored'), evidence }
}

export const schema: Check = { estimate: () => ({ requests: 1, input_tokens: 150, output_tokens: 20 }), run }
