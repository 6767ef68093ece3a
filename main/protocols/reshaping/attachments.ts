// Puts text in the place of the images and files that a model cannot take: a PDF's own text, or else a note.
import { hash } from 'node:crypto'
import QuickLRU from 'quick-lru'
import { ModelbayError } from '#shared/errors.ts'
import { fileKind, mediaTypeOf } from '#shared/file-types.ts'
import type { InputBlock, Message } from '#shared/neutral.ts'
import type { AttachmentKind, MendedOptions } from '../options/common-options.ts'
import { documentText, namedText } from '../sending/files.ts'
import { mapChanged } from '../sending/paths.ts'
import type { Note } from '../sending/request-format.ts'
import type { Attachment, ReplaceAttachment, TurnFormat } from './body-format.ts'

export type PdfProblem = 'broken' | 'encrypted' | 'no_text' | 'too_large' | 'too_slow'
export type PdfText = { text: string } | { problem: PdfProblem }

/** `data` is Base64. */
export type ReadPdf = (data: string) => Promise<PdfText>

/** The error to give for an attachment that cannot be sent, or undefined if it can. */
export type RefusalOf = (attachment: Attachment) => ModelbayError | undefined

export interface PlacedAttachment {
  attachment: Attachment
  /** `recent` is after the model's last turn, but from a tool rather than in the user's newest turn. */
  place: 'earlier' | 'recent' | 'newest'
  turn: number
}

const NOUNS: Record<AttachmentKind, string> = {
  image: 'An image',
  pdf: 'A PDF',
  audio: 'An audio file',
  video: 'A video',
  file: 'A file',
}

const PDF_PROBLEMS: Record<PdfProblem, string> = {
  broken: 'it is damaged',
  encrypted: 'it needs a password',
  no_text: 'it holds no text, only pictures',
  too_large: 'it is too large',
  too_slow: 'reading it took too long',
}

const MAX_NAME_LENGTH = 200

export const fingerprintOf = (text: string): string => hash('sha256', text, 'base64url')

export function attachmentFingerprint({ source }: Attachment): string {
  return fingerprintOf('data' in source ? source.data : source.url)
}

export function kindOf(attachment: Attachment): AttachmentKind {
  const kind = attachment.type === 'image' ? 'image' : fileKind(attachment)
  return kind === 'text' || kind === 'other' ? 'file' : kind
}

/** An attachment's own name, or else its media type. */
function nameOf(attachment: Attachment): string {
  const { source } = attachment
  const name =
    attachment.type === 'file' ? attachment.name || mediaTypeOf(attachment) : 'data' in source && source.media_type
  return (name || 'URL').slice(0, MAX_NAME_LENGTH).toWellFormed()
}

/** Refuses the kinds that the model cannot take, and the single attachments that its endpoint has refused. */
export function refusalByOptions({ unsupported_input = [], refused_attachments = [] }: MendedOptions): RefusalOf {
  return (attachment) => {
    const kind = kindOf(attachment)
    const params = { name: nameOf(attachment), kind }
    if (unsupported_input.includes(kind))
      return new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: `takes_no_${kind}`, params })
    const isRefused = refused_attachments.length > 0 && refused_attachments.includes(attachmentFingerprint(attachment))
    return isRefused ? new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: `refused_${kind}`, params }) : undefined
  }
}

export function attachmentsIn<Turn>(turns: readonly Turn[], format: TurnFormat<Turn>): PlacedAttachment[] {
  const roles = turns.map((turn) => format.roleOf(turn))
  const lastReply = roles.lastIndexOf('assistant')
  // Agents put what a tool has read or seen beside its result, or in a user turn straight after it.
  const newest = roles.includes('tool', lastReply + 1) ? -1 : roles.lastIndexOf('user')
  const found: PlacedAttachment[] = []
  turns.forEach((content, turn) => {
    const place = turn <= lastReply ? 'earlier' : turn === newest ? 'newest' : 'recent'
    format.replaceAttachments(content, (attachment) => void found.push({ attachment, place, turn }))
  })
  return found
}

/** Throws if an attachment of the user's newest turn would be lost, since the user can still act on the error. */
export async function withoutAttachments<Turn>(
  turns: Turn[],
  format: TurnFormat<Turn>,
  refusalOf: RefusalOf,
  { readPdf, note }: { readPdf: ReadPdf; note: Note },
): Promise<Turn[]> {
  const texts: (string | undefined)[] = []
  const losses: Loss[] = []
  let newestParts: object[] = []
  for (const { attachment, place, turn } of attachmentsIn(turns, format)) {
    const refusal = refusalOf(attachment)
    const { text, error } = refusal ? await replacementFor(attachment, refusal, readPdf) : {}
    texts.push(text)
    if (refusal) note(error ? 'dropped' : 'rewritten', kindOf(attachment))
    if (!error || place !== 'newest') continue
    losses.push({ attachment, error })
    newestParts = format.partsOf(turns[turn] as Turn)
  }
  refuseUnlessRefusedBefore(newestParts, losses)
  let next = 0
  return mapChanged(turns, (turn) => format.replaceAttachments(turn, () => texts[next++]))
}

/** `error` is set where the text is only a note, and the attachment's content is lost. */
async function replacementFor(
  attachment: Attachment,
  refusal: ModelbayError,
  readPdf: ReadPdf,
): Promise<{ text?: string; error?: ModelbayError }> {
  const [kind, name] = [kindOf(attachment), nameOf(attachment)]
  const leftOut = (why: string): string => `[${NOUNS[kind]} (${name}) was left out here, because ${why}.]`
  const text = attachment.type === 'file' ? documentText(attachment) : undefined
  if (text) return { text }
  if (attachment.type === 'image' || kind !== 'pdf' || 'url' in attachment.source)
    return { text: leftOut('it could not be sent to this model'), error: refusal }
  const read = await readPdf(attachment.source.data)
  if ('text' in read)
    return { text: namedText(`[The text of a PDF, without its pictures and layout]\n${read.text}`, attachment.name) }
  const details = { reason: `pdf_${read.problem}`, params: { name, kind } } as const
  return { text: leftOut(PDF_PROBLEMS[read.problem]), error: new ModelbayError('MODEL_FEATURE_UNSUPPORTED', details) }
}

interface Loss {
  attachment: Attachment
  error: ModelbayError
}

/** Hashes of the turns that this process has refused for an attachment. */
const refusedTurns = new QuickLRU<string, true>({ maxSize: 1000 })

/**
 * Agents keep a refused turn, and add what the user says next to the same turn. Refusing that too would end the session,
 * so a turn that continues a refused one gets notes.
 */
function refuseUnlessRefusedBefore(parts: object[], losses: Loss[]): void {
  const [first] = losses
  if (!first) return
  let key = losses.map(({ attachment }) => attachmentFingerprint(attachment)).join()
  for (const part of parts) {
    if (refusedTurns.has(key)) return
    key = fingerprintOf(`${key} ${'text' in part ? String(part.text).trim() : ''}`)
  }
  refusedTurns.set(key, true)
  throw first.error
}

export const NEUTRAL_TURNS: TurnFormat<Message> = {
  roleOf: ({ role, content }) => (content.some(({ type }) => type === 'tool_result') ? 'tool' : role),
  partsOf: ({ content }) => content,
  replaceAttachments(message, replace) {
    if (message.role === 'assistant') return message
    const content = mapChanged(message.content, (block) => {
      if (block.type !== 'tool_result') return replacedBlock(block, replace)
      const inner = mapChanged(block.content, (part) => replacedBlock(part, replace))
      return inner === block.content ? block : { ...block, content: inner }
    })
    return content === message.content ? message : { ...message, content }
  },
}

function replacedBlock(block: InputBlock, replace: ReplaceAttachment): InputBlock {
  const text = block.type === 'text' ? undefined : replace(block)
  return text === undefined ? block : { type: 'text', text }
}
