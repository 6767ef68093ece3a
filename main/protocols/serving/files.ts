// Reads the images and files in a client's request, whichever protocol it speaks.
import type { ModelbayError } from '#shared/errors.ts'
import { sniffType } from '#shared/file-signatures.ts'
import { typeOfName, typeOfUrl } from '#shared/file-types.ts'
import type { FileBlock, ImageBlock } from '#shared/neutral.ts'
import { badRequest } from './fields.ts'

export type Attachment = ImageBlock | FileBlock

/** What the client says of a file, beside its bytes or its URL. */
export interface FileLabels {
  media_type?: string
  name?: string
  /** The type that its part implies, for when nothing else shows one. */
  usual_type?: string
}

const UNKNOWN_TYPE = 'application/octet-stream'
const DATA_URL = /^data:([^,]{0,300});base64,/i
const STORED_AT_GOOGLE = /^(gs:|files\/|https:\/\/generativelanguage\.googleapis\.com\/)/i

export function storedFile(field: string): ModelbayError {
  return badRequest(
    `${field} names a file that only its vendor holds, and this model speaks another protocol. Send the file itself, or a public URL`,
  )
}

/** Reads a field that holds a data URL, a web address or bare Base64. Vendors differ in which they put where. */
export function readAttachment(value: string, at: string, labels: FileLabels = {}): Attachment {
  const [head, media_type] = DATA_URL.exec(value) ?? []
  if (head)
    return inlineAttachment(value.slice(head.length), { ...labels, media_type: media_type || labels.media_type })
  const isBase64 = /^[\w+/=\s-]+$/.test(value.slice(0, 200))
  return isBase64 ? inlineAttachment(value, labels) : linkedAttachment(value, at, labels)
}

export function inlineAttachment(base64: string, labels: FileLabels): Attachment {
  const { name, usual_type = UNKNOWN_TYPE } = labels
  const start = Buffer.from(base64.slice(0, 64), 'base64')
  const data = standardBase64(base64)
  const media_type = statedType(labels) ?? sniffType(start, name) ?? typeOfName(name ?? '') ?? usual_type
  const source = { media_type, data }
  return media_type.startsWith('image/') ? { type: 'image', source } : { type: 'file', source, name }
}

export function linkedAttachment(url: string, at: string, labels: FileLabels): Attachment {
  if (STORED_AT_GOOGLE.test(url)) throw storedFile(at)
  if (!/^https?:\/\//i.test(url)) throw badRequest(`${at} must be an http(s) URL, or a file in Base64`)
  const { name, usual_type } = labels
  const media_type = statedType(labels) ?? usual_type ?? typeOfName(name ?? '') ?? typeOfUrl(url)
  if (media_type?.startsWith('image/')) return { type: 'image', source: { url } }
  return { type: 'file', source: { url, media_type }, name }
}

function statedType({ media_type }: FileLabels): string | undefined {
  const type = media_type?.split(';', 1)[0]?.trim().toLowerCase()
  if (!type || type === UNKNOWN_TYPE) return undefined
  return type === 'image/jpg' ? 'image/jpeg' : type
}

/** Google's Python SDK writes URL-safe Base64, and some tools wrap or do not pad it. Other vendors refuse all three. */
function standardBase64(data: string): string {
  const isStandard = data.length % 4 === 0 && !['-', '_', '\n'].some((character) => data.includes(character))
  return isStandard ? data : Buffer.from(data, 'base64').toString('base64')
}
