import { emptyReplyError } from '#main/client/chat-call.ts'
import { RequestFitter } from '#main/client/fitting/request-fitter.ts'
import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import { exchange } from '#main/protocols/driver/exchange.ts'
import { traceReply } from '#main/protocols/driver/trace-reply.ts'
import { ReplyBuilder } from '#main/protocols/reading/reply-builder.ts'
import { type BodyConsumer, ReplyReader } from '#main/protocols/reading/reply-reader.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import { identifyProtocol } from '#main/protocols/table.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { type ModelRequest, textOf } from '#shared/neutral.ts'
import type { Check, Outcome } from '../check.ts'
import { say, sdkErrorOf } from '../evidence.ts'
import type { Session } from '../session.ts'
import { asking } from './common.ts'
import { LONGEST_STREAM, SDKS } from './sdk-readers.ts'

interface Fetched extends AttemptResult {
  /** The raw event stream. */
  stream: string
  /** The reply's text, as Modelbay read it. */
  text: string
  secrets: readonly string[]
}

async function fetchStream(request: ModelRequest, attempt: Attempt): Promise<Fetched> {
  const { snapshot, endpoint, control } = attempt
  const { trace = {} } = control
  const builder = new ReplyBuilder({ issuer: endpoint.issuer })
  const reader = new ReplyReader(endpoint.protocol.reply, builder, identifyProtocol)
  let stream = ''
  const copying: BodyConsumer = {
    feed(text) {
      stream += text
      if (stream.length > LONGEST_STREAM) throw new ModelbayError('MODEL_INVALID_RESPONSE')
      reader.feed(text)
    },
    end: (broken) => reader.end(broken),
    get progress() {
      return reader.progress
    },
    get state() {
      return reader.state
    },
    checkResponseId: (isSafe) => reader.checkResponseId(isSafe),
  }
  let error: ModelbayError | undefined
  try {
    const { body } = await new RequestFitter(snapshot).write(request, attempt, true)
    await exchange(endpoint, { url: endpoint.url('stream'), body: JSON.stringify(body) }, copying, control)
    trace.stop_reason = builder.finish()
    error = emptyReplyError({ content: builder.content, stop_reason: trace.stop_reason })
  } catch (thrown) {
    error = asModelbayError(thrown)
  }
  Object.assign(trace, { stream: true, estimateInput: () => estimateTokens(request) })
  traceReply(trace, builder, error !== undefined)
  return { stream, text: textOf(builder.content), secrets: endpoint.secrets, error }
}

async function run(session: Session): Promise<Outcome> {
  const vendorSdk = SDKS[session.subject.snapshot.api_protocol]
  if (!vendorSdk) return { verdict: 'unknown', sentence: say('failed') }
  const { stream, text, secrets } = await session.withRetry(async () => {
    const request = { ...asking('Say hello in one sentence.'), max_output_tokens: session.outputTokens() }
    const size = { input_tokens: estimateTokens(request), output_tokens: request.max_output_tokens }
    return session.call(size, async (call) => {
      const fetched = await call.send((attempt) => fetchStream(request, attempt))
      if (fetched.error) throw fetched.error
      return fetched
    })
  })
  const sentence = (key: string): Outcome['sentence'] => say(key, { sdk: vendorSdk.name })
  try {
    // The SDK's text may hold more, since Modelbay takes a model's reasoning out of its text.
    if ((await vendorSdk.read(stream)).includes(text.trim())) return { verdict: 'ok', sentence: sentence('reads') }
    return { verdict: 'unsupported', sentence: sentence('misreads') }
  } catch (thrown) {
    return { verdict: 'unsupported', sentence: sentence('fails'), evidence: [sdkErrorOf(thrown, secrets)] }
  }
}

export const sdk: Check = { estimate: () => ({ requests: 1, input_tokens: 20, output_tokens: 20 }), run }
