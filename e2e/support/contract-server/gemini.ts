// https://ai.google.dev/api/generate-content
import { z } from 'zod'
import { isObject, type JsonObject } from '#shared/json.ts'
import { type FullAnswer, RESPONSE_ID, type TokenCounts } from './answer.ts'
import { geminiEmbedder } from './embeddings.ts'
import { dataFrame, known, merged, object, sameItems, type Vendor } from './vendor.ts'
import { googleGrounding } from './web-search.ts'

const functionName = z.string().regex(/^[A-Za-z_][\w.:-]{0,63}$/, 'Invalid function name.')
const THOUGHT = known('thought thoughtSignature')
const MEDIA = { ...THOUGHT, ...known('videoMetadata mediaResolution') }
const textPart = z.strictObject({ text: z.string(), ...THOUGHT })
const mimeType = z.string().regex(/^(image|audio|video|text)\/|^application\/(pdf|json)$/, 'Unsupported MIME type')
const part = z.union([
  textPart,
  z.strictObject({ inlineData: z.strictObject({ mimeType, data: z.string().regex(/^[\w+/-]*=*$/) }), ...MEDIA }),
  z.strictObject({ fileData: z.strictObject({ mimeType, fileUri: z.url() }), ...MEDIA }),
  z.strictObject({ videoMetadata: object }),
  z.strictObject({ executableCode: object, ...THOUGHT }),
  z.strictObject({ codeExecutionResult: object, ...THOUGHT }),
  z.strictObject({
    functionCall: z.strictObject({ name: functionName, args: object.optional(), ...known('id') }),
    ...THOUGHT,
  }),
  z.strictObject({ functionResponse: z.strictObject({ name: functionName, response: object, ...known('id parts') }) }),
])
const content = z.strictObject({ role: z.enum(['user', 'model']), parts: z.array(part).min(1) })

function callsAreAnswered(turns: z.infer<typeof content>[]): boolean {
  return [undefined, ...turns].every((turn, next) =>
    sameItems(
      turn?.parts.flatMap((sent) => ('functionCall' in sent ? [sent.functionCall.name] : [])) ?? [],
      turns[next]?.parts.flatMap((sent) => ('functionResponse' in sent ? [sent.functionResponse.name] : [])) ?? [],
    ),
  )
}

const thinkingConfig = z
  .strictObject({
    includeThoughts: z.boolean().optional(),
    thinkingBudget: z.int().min(-1).max(32_768).optional(),
    thinkingLevel: z
      .string()
      .regex(/^(minimal|low|medium|high|xhigh)$/i)
      .optional(),
  })
  .refine(
    (sent) => sent.thinkingBudget === undefined || !sent.thinkingLevel,
    'You can only set only one of thinking budget and thinking level.',
  )

const generationConfig = z
  .strictObject({
    maxOutputTokens: z.int().min(1).optional(),
    temperature: z.number().min(0).max(2).optional(),
    topP: z.number().min(0).max(1).optional(),
    stopSequences: z.array(z.string()).max(5).optional(),
    responseMimeType: z.enum(['text/plain', 'application/json', 'text/x.enum']).optional(),
    responseJsonSchema: object.optional(),
    thinkingConfig: thinkingConfig.optional(),
    ...known(`candidateCount frequencyPenalty imageConfig logprobs mediaResolution presencePenalty responseLogprobs
      responseModalities responseSchema seed topK`),
  })
  .refine(
    (sent) => !sent.responseJsonSchema || sent.responseMimeType === 'application/json',
    'A response schema needs the mime type application/json.',
  )

const declaration = z.strictObject({ name: functionName, ...known('description parameters parametersJsonSchema') })

const body = z
  .strictObject({
    contents: z
      .array(content)
      .min(1)
      .transform((turns) => merged(turns, (first, { parts }) => ({ ...first, parts: [...first.parts, ...parts] })))
      .refine(callsAreAnswered, 'Please ensure that each function call is followed by its function response.'),
    systemInstruction: z.strictObject({ parts: z.array(textPart).min(1), ...known('role') }).optional(),
    generationConfig: generationConfig.optional(),
    safetySettings: z
      .array(
        z.strictObject({
          category: z.string().startsWith('HARM_CATEGORY_'),
          threshold: z.string().regex(/^(BLOCK_|OFF$)/),
        }),
      )
      .optional(),
    tools: z
      .array(
        z.strictObject({
          functionDeclarations: z.array(declaration).optional(),
          ...known('googleSearch codeExecution fileSearch urlContext'),
        }),
      )
      .optional(),
    toolConfig: z
      .strictObject({
        functionCallingConfig: z
          .strictObject({
            mode: z.enum(['AUTO', 'ANY', 'NONE', 'VALIDATED']),
            ...known('allowedFunctionNames'),
          })
          .optional(),
        includeServerSideToolInvocations: z.boolean().optional(),
      })
      .optional(),
    ...known('cachedContent labels modelArmorConfig'),
  })
  .refine(
    ({ tools = [], toolConfig }) =>
      toolConfig?.includeServerSideToolInvocations ||
      !tools.some((tool) => 'googleSearch' in tool) ||
      !tools.some((tool) => tool.functionDeclarations),
    'Please enable tool_config.include_server_side_tool_invocations to use Built-in tools with Function calling.',
  )

/** Fields whose keys are the user's own. */
const VERBATIM = /^(args|response|labels|parameters|\w+Schema)$/

/** Google takes each field in snake_case too, and one tool in place of a list. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical)
  if (!isObject(value)) return value
  const entries = Object.entries(value).map(([key, inner]) => {
    const name = key.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())
    return [name, VERBATIM.test(name) ? inner : canonical(name === 'tools' ? [inner].flat() : inner)]
  })
  return Object.fromEntries(entries)
}

/** Google's output count leaves thoughts out. */
function usageOf({ input, output, cache_read, reasoning }: TokenCounts): JsonObject {
  return {
    promptTokenCount: input,
    candidatesTokenCount: output - (reasoning ?? 0),
    totalTokenCount: input + output,
    cachedContentTokenCount: cache_read,
    thoughtsTokenCount: reasoning,
  }
}

/** After thoughts, the signature rides on the first function call, or else on the last piece of text. */
function partsOf({ text, reasoning, signature, tool_calls }: FullAnswer): JsonObject[] {
  const said: JsonObject[] = text.map((piece) => ({ text: piece }))
  const calls: JsonObject[] = tool_calls.map(({ id, name, input }) => ({
    functionCall: { id: id || undefined, name, args: input },
  }))
  const signed = calls[0] ?? said.at(-1)
  if (signed && reasoning.length > 0) signed.thoughtSignature = signature
  return [...reasoning.map((piece) => ({ text: piece, thought: true })), ...said, ...calls]
}

const FINISH = { stop: 'STOP', tool_use: 'STOP', max_tokens: 'MAX_TOKENS', content_filter: 'SAFETY' }

function responseOf(model: string, parts: JsonObject[], end?: FullAnswer): JsonObject {
  const said = { role: 'model', parts: parts.length > 0 ? parts : undefined }
  return {
    candidates: [
      {
        index: 0,
        content: said,
        finishReason: end && FINISH[end.stop],
        groundingMetadata: end && googleGrounding(end),
      },
    ],
    usageMetadata: end?.usage ? usageOf(end.usage) : undefined,
    modelVersion: model,
    responseId: RESPONSE_ID,
  }
}

function whole(answer: FullAnswer): JsonObject {
  const joined = (pieces: string[]): string[] => (pieces.length > 0 ? [pieces.join('')] : [])
  return responseOf(
    answer.model,
    partsOf({ ...answer, text: joined(answer.text), reasoning: joined(answer.reasoning) }),
    answer,
  )
}

function frames(answer: FullAnswer): string[] {
  const parts = partsOf(answer)
  const chunks = [
    ...parts.slice(0, -1).map((piece) => responseOf(answer.model, [piece])),
    responseOf(answer.model, parts.slice(-1), answer),
  ]
  return chunks.map((chunk) => dataFrame(chunk, '\r\n'))
}

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
}

export const gemini: Vendor = {
  base_path: '',
  path: /^\/v1(beta)?\/models\/[^/:]+:(generateContent|streamGenerateContent)$/,
  models_path: '/v1beta/models',
  embedder: geminiEmbedder,
  checkHeaders({ 'x-goog-api-key': sent }, key) {
    if (key === null || sent === key) return undefined
    if (!sent) return { status: 403, message: "Method doesn't allow unregistered callers." }
    return { status: 400, code: 'API_KEY_INVALID', message: 'API key not valid. Please pass a valid API key.' }
  },
  body: z.preprocess(canonical, body),
  streams: (url) => url.pathname.endsWith(':streamGenerateContent') && url.searchParams.get('alt') === 'sse',
  whole,
  frames,
  error: ({ status, message, code }) => ({
    error: {
      code: status,
      message,
      status: STATUSES[status] ?? 'INTERNAL',
      details: code && [
        { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: code, domain: 'googleapis.com' },
      ],
    },
  }),
  modelList: (ids) => ({
    models: ids.map((id) => ({
      name: `models/${id}`,
      displayName: id,
      supportedGenerationMethods: ['generateContent'],
    })),
  }),
}
