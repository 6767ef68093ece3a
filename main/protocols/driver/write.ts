// Turns a neutral request, or a gateway client's body, into the request that is sent.
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import { type MendedOptions, RESHAPES } from '../options/common-options.ts'
import type { Protocol } from '../protocol.ts'
import type { ReadPdf, RefusalOf } from '../reshaping/attachments.ts'
import type { Reshaped } from '../reshaping/body-format.ts'
import { withOptions, withoutOmitted } from '../sending/body.ts'
import { valuesAt } from '../sending/paths.ts'
import { prepare } from '../sending/prepare.ts'
import type { Note } from '../sending/request-format.ts'
import type { Endpoint } from './endpoint.ts'
import type { Trace } from './exchange.ts'

export interface WriteSettings {
  /** Used in place of the endpoint's own options. */
  options: MendedOptions
  note: Note
  /** Without it, as in a test, images and files are never replaced by text. */
  readPdf?: ReadPdf
}

export interface WrittenRequest extends Reshaped {
  stream: boolean
  /** Headers that are forwarded from a gateway client. */
  headers?: Record<string, string>
  /** The caller's stop sequences that the body lacks, and that must be applied to the reply. */
  own_stops?: string[]
}

export function notingIn(trace: Trace): Note {
  return (type, field) => (trace.adjustments ??= []).push({ type, field })
}

/** Whether the code that applies an option notes each change that it makes. */
export function logsItself(option: string): boolean {
  return RESHAPES.has(option) || option === 'omit' || option === 'refused_attachments'
}

let reshaping: Promise<typeof import('../reshaping/reshape.ts')> | undefined
const loadReshaping = (): NonNullable<typeof reshaping> => (reshaping ??= import('../reshaping/reshape.ts'))

const refusesAttachments = (options: MendedOptions): boolean =>
  Boolean(options.unsupported_input ?? options.refused_attachments)

/** `answer_tokens` is the output to allow for the answer if the request sets no limit. */
export async function writeRequest(
  { protocol, model, issuer }: Endpoint,
  request: ModelRequest,
  settings: WriteSettings & { stream: boolean; answer_tokens?: number },
): Promise<WrittenRequest> {
  const { options, note, readPdf, answer_tokens } = settings
  const stream = settings.stream || options.stream_only === true
  const write = (wanted: ModelRequest, noting?: Note): JsonObject => {
    const prepared = prepare(wanted, options, issuer, protocol.request.tool_id_pattern)
    return protocol.request.write({ request: prepared, model, options, stream, answer_tokens, note: noting })
  }
  const refusalByProtocol: RefusalOf = (attachment) => {
    const written = catchUnsupportedFile(() => write({ messages: [{ role: 'user', content: [attachment] }] }))
    return written instanceof ModelbayError ? written : undefined
  }

  if (!readPdf) return finish(protocol, { body: write(request, note), stream }, request.stop, settings)
  let body = refusesAttachments(options) ? undefined : catchUnsupportedFile(() => write(request, note))
  if (!body || body instanceof ModelbayError) {
    // Replace attachments before writing the body, since Chat Completions moves a tool's images into a user turn.
    const { withoutAttachments, refusalByOptions, NEUTRAL_TURNS } = await loadReshaping()
    const whyRefused = refusalByOptions(options)
    const refusalOf: RefusalOf = (attachment) => whyRefused(attachment) ?? refusalByProtocol(attachment)
    const messages = await withoutAttachments(request.messages, NEUTRAL_TURNS, refusalOf, { readPdf, note })
    body = write({ ...request, messages }, note)
  }
  return finish(protocol, { body, stream }, request.stop, settings)
}

/** For a body that a gateway client wrote in the endpoint's own protocol. */
export async function rewriteRequest(
  protocol: Protocol,
  given: WrittenRequest,
  settings: WriteSettings,
): Promise<WrittenRequest> {
  const { options, note, readPdf } = settings
  let { body } = given
  if (readPdf && refusesAttachments(options)) {
    const { withoutAttachments, refusalByOptions, withTurns } = await loadReshaping()
    const format = await protocol.loadBodyFormat()
    const turns = await withoutAttachments(format.turnsOf(body), format, refusalByOptions(options), { readPdf, note })
    body = withTurns(body, format, turns)
  }
  return finish(protocol, { ...given, body }, options.omit && stopsIn(body, protocol), settings)
}

async function finish(
  protocol: Protocol,
  written: WrittenRequest,
  stops: string[] | undefined,
  { options, note }: WriteSettings,
): Promise<WrittenRequest> {
  if (Object.keys(options).some((name) => RESHAPES.has(name))) {
    const { reshape } = await loadReshaping()
    Object.assign(written, reshape(written.body, await protocol.loadBodyFormat(), options, note))
  }
  written.body = withoutOmitted(withOptions(written.body, protocol, options), options, note)
  if (stops?.length) {
    const sent = new Set(stopsIn(written.body, protocol))
    const own = stops.filter((stop) => stop !== '' && !sent.has(stop))
    if (own.length > 0) written.own_stops = own
  }
  return written
}

function stopsIn(body: JsonObject, { request: { stop_field } }: Protocol): string[] {
  return (stop_field ? valuesAt(body, stop_field) : []).flat().filter((stop) => typeof stop === 'string')
}

/** Returns the error of a writer whose protocol has no way to carry a file. */
function catchUnsupportedFile(write: () => JsonObject): JsonObject | ModelbayError {
  try {
    return write()
  } catch (error) {
    if (error instanceof ModelbayError && error.details.params?.kind) return error
    throw error
  }
}
