// What a person may attach to a message. The command line and the window read files by the same rules.
import { type ErrorInfo, type ErrorReason, invalidInput, ModelbayError } from './errors.ts'
import { hexStart, sniffType } from './file-signatures.ts'
import type { FileBlock, ImageBlock } from './neutral.ts'
import type { Settings } from './settings.ts'

export const MIB = 2 ** 20

/** In one request, apart from images. */
export const MAX_FILES = 50

export type AttachmentLimits = Pick<Settings, 'max_request_mib' | 'max_image_mib'>

/** What a model was sent in place of an attachment that it cannot take: a PDF's text, or a note that says so. */
export type Substitution = 'pdf_text' | 'note'

/** Zip archives, which include today's Office files, and the older Office format. */
const OFFICE_OR_ARCHIVE = /^(504b0304|d0cf11e0)/

/** Windows marks the UTF-16 that it saves with one of these. */
const UTF_16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** For all of a request's files and images: 18 of its usual 25 MiB, since Base64 adds a third and the text needs room. */
function maxTotalMib({ max_request_mib }: AttachmentLimits): number {
  return (max_request_mib * 72) / 100
}

export function maxAttachedBytes(limits: AttachmentLimits): number {
  return Math.floor(maxTotalMib(limits) * MIB)
}

/** In bytes. A file at a URL adds nothing to the request. */
export function sizeOf({ source }: ImageBlock | FileBlock): number {
  if (!('data' in source)) return 0
  return Math.floor(((source.data.length - (source.data.slice(-2).match(/=/g)?.length ?? 0)) * 3) / 4)
}

export function checkFileLimits(attachments: readonly (ImageBlock | FileBlock)[], limits: AttachmentLimits): void {
  if (attachments.filter(({ type }) => type === 'file').length > MAX_FILES) {
    throw tooLarge('too_many_files', { max: MAX_FILES })
  }
  if (attachments.reduce((sum, block) => sum + sizeOf(block), 0) > maxAttachedBytes(limits)) {
    throw tooLarge('attachments_too_large', { max: maxTotalMib(limits) })
  }
}

function tooLarge(reason: ErrorReason, params: ErrorInfo['params']): ModelbayError {
  return new ModelbayError('MODEL_REQUEST_TOO_LARGE', { field: 'files', reason, params })
}

export interface Attachable {
  type: 'image' | 'file'
  media_type: string
  bytes: Uint8Array
}

/**
 * Says what a file is, or why it cannot be attached. It needs no more than one byte past `maxAttachedBytes`, so a huge
 * file is never read whole.
 */
export function identifyFile(name: string, bytes: Uint8Array, limits: AttachmentLimits): Attachable {
  const media_type = sniffType(bytes, name)
  const type = media_type?.startsWith('image/') ? 'image' : 'file'
  if (OFFICE_OR_ARCHIVE.test(hexStart(bytes))) throw invalidInput('files', 'attachment_office', { name })
  if (type === 'image' && bytes.length > limits.max_image_mib * MIB) {
    throw new ModelbayError('MODEL_IMAGE_TOO_LARGE', { field: 'images', params: { max: limits.max_image_mib } })
  }
  if (bytes.length > maxAttachedBytes(limits))
    throw tooLarge('attachment_too_large', { name, max: maxTotalMib(limits) })
  if (media_type) return { type, media_type, bytes }
  return { type, media_type: 'text/plain', bytes: new TextEncoder().encode(textIn(name, bytes)) }
}

/** Without its byte order mark, and with plain line ends. */
function textIn(name: string, bytes: Uint8Array): string {
  const encoding = UTF_16_MARKS[hexStart(bytes).slice(0, 4)]
  let text: string
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes)
  } catch {
    throw invalidInput('files', bytes.includes(0) ? 'attachment_unsupported' : 'attachment_not_utf8', { name })
  }
  if (text.includes('\0')) throw invalidInput('files', 'attachment_has_nul', { name })
  if (!text.trim()) throw invalidInput('files', 'attachment_empty', { name })
  return text.replaceAll(/\r\n?/g, '\n')
}
