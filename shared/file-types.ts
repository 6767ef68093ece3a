// What a file is, going by its media type or its name.
import type { FileBlock } from './neutral.ts'

/** `other` is any other document, such as a spreadsheet. */
export type FileKind = 'pdf' | 'text' | 'audio' | 'video' | 'other'

export const PDF = 'application/pdf'
const OFFICE = 'application/vnd.openxmlformats-officedocument'

/** The first extension of a type is its usual one. */
const TYPES = new Map([
  ['pdf', PDF],
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['gif', 'image/gif'],
  ['webp', 'image/webp'],
  ['heic', 'image/heic'],
  ['mp3', 'audio/mpeg'],
  ['wav', 'audio/wav'],
  ['m4a', 'audio/mp4'],
  ['aac', 'audio/aac'],
  ['aiff', 'audio/aiff'],
  ['aif', 'audio/aiff'],
  ['flac', 'audio/flac'],
  ['ogg', 'audio/ogg'],
  ['opus', 'audio/ogg'],
  ['mp4', 'video/mp4'],
  ['mov', 'video/quicktime'],
  ['mpeg', 'video/mpeg'],
  ['mpg', 'video/mpeg'],
  ['avi', 'video/x-msvideo'],
  ['mkv', 'video/x-matroska'],
  ['3gp', 'video/3gpp'],
  ['webm', 'video/webm'],
  ['txt', 'text/plain'],
  ['md', 'text/markdown'],
  ['csv', 'text/csv'],
  ['html', 'text/html'],
  ['xml', 'text/xml'],
  ['json', 'application/json'],
  ['docx', `${OFFICE}.wordprocessingml.document`],
  ['pptx', `${OFFICE}.presentationml.presentation`],
  ['xlsx', `${OFFICE}.spreadsheetml.sheet`],
])

const TEXT_TYPE =
  /^text\/|\+(json|xml|yaml)$|^application\/(x-)?(json|jsonl|ndjson|xml|yaml|toml|csv|sql|sh|javascript|typescript|python(-code)?)$/

/** The media type that the extension of a file name stands for. */
export function typeOfName(name: string): string | undefined {
  return TYPES.get(name.slice(name.lastIndexOf('.') + 1).toLowerCase())
}

export function typeOfUrl(url: string): string | undefined {
  const { hostname = '', pathname = '' } = URL.parse(url) ?? {}
  return /(^|\.)(youtube\.com|youtu\.be)$/.test(hostname) ? 'video/mp4' : typeOfName(pathname)
}

export function extensionOf(media_type: string): string | undefined {
  return [...TYPES].find(([, type]) => type === media_type)?.[0]
}

/** A document at a URL that does not show its type is taken for a PDF, as the vendors take it. */
export function mediaTypeOf({ source }: FileBlock): string {
  return 'data' in source ? source.media_type : (source.media_type ?? typeOfUrl(source.url) ?? PDF)
}

export function fileKind(file: FileBlock): FileKind {
  const type = mediaTypeOf(file)
  if (type === PDF) return 'pdf'
  if (type.startsWith('audio/')) return 'audio'
  if (type.startsWith('video/')) return 'video'
  return TEXT_TYPE.test(type) ? 'text' : 'other'
}
