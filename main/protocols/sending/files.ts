// What the four protocols share in writing images and files. Modelbay never downloads one that is at a URL.
import { ModelbayError } from '#shared/errors.ts'
import { extensionOf, fileKind, mediaTypeOf } from '#shared/file-types.ts'
import type { AssistantBlock, FileBlock, ImageBlock, UserBlock } from '#shared/neutral.ts'

type Block = UserBlock | AssistantBlock

/** Whether a block needs a part of its own. A text document does not, since it is sent as text. */
export function isAttachment(block: Block): block is ImageBlock | FileBlock {
  return block.type === 'image' || (block.type === 'file' && ('url' in block.source || fileKind(block) !== 'text'))
}

/**
 * The text of a text document, or undefined for any other file. Every protocol gets it as text, because compatible
 * servers refuse or skip the vendors' own parts for one.
 */
export function documentText(file: FileBlock): string | undefined {
  if ('url' in file.source || fileKind(file) !== 'text') return undefined
  return namedText(Buffer.from(file.source.data, 'base64').toString(), file.name)
}

export function namedText(text: string, name: string | undefined): string {
  return name ? `<file name=${JSON.stringify(name)}>\n${text}\n</file>` : text
}

/** A line to put before a file whose part has no field for its name. */
export function nameLines({ name }: FileBlock): string[] {
  return name ? [`File: ${name}`] : []
}

/** The block's own URL, or its bytes as a data URL. */
export function urlOf({ source }: ImageBlock | FileBlock): string {
  return 'url' in source ? source.url : `data:${source.media_type};base64,${source.data}`
}

/** OpenAI demands a name, and reads the file's type from its extension. */
export function filenameOf(file: FileBlock): string {
  const name = file.name || 'document'
  const extension = extensionOf(mediaTypeOf(file))
  return !extension || name.toLowerCase().endsWith(`.${extension}`) ? name : `${name}.${extension}`
}

/** For a kind of file that the protocol has no part for. `params.kind` is its `FileKind`. */
export function unsupportedFile(file: FileBlock): ModelbayError {
  const kind = fileKind(file)
  const reason = kind === 'audio' || kind === 'video' ? (`${kind}_unsupported` as const) : 'document_unsupported'
  return new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason, params: { kind } })
}

/** For a file that the protocol takes only as bytes. */
export function unsupportedUrl(file: FileBlock): ModelbayError {
  const kind = fileKind(file)
  const reason = kind === 'audio' ? 'audio_url_unsupported' : 'document_url_unsupported'
  return new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason, params: { kind } })
}
