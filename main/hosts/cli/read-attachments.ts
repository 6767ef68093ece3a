import { basename } from 'node:path'
import { readStart } from '#main/files/read-file.ts'
import { sniffImageType } from '#main/protocols/sending/image-type.ts'
import { type AttachmentLimits, checkFileLimits, identifyFile, maxAttachedBytes, MIB } from '#shared/attachments.ts'
import { type ErrorReason, invalidInput } from '#shared/errors.ts'
import { typeOfUrl } from '#shared/file-types.ts'
import type { FileBlock, ImageBlock } from '#shared/neutral.ts'

const READ_FAILURES: Record<string, ErrorReason> = { ENOENT: 'attachment_missing', EISDIR: 'attachment_folder' }

/** A file that is not an image gets an empty media type, which the client refuses. */
export async function readImage(path: string, { max_image_mib }: AttachmentLimits): Promise<ImageBlock> {
  const bytes = await readStart(path, max_image_mib * MIB, 'images')
  return { type: 'image', source: { media_type: sniffImageType(bytes) ?? '', data: bytes.toString('base64') } }
}

/** Reads paths and URLs in order, and stops at the first that is past a limit. */
export async function readFiles(places: string[], limits: AttachmentLimits): Promise<(ImageBlock | FileBlock)[]> {
  const blocks: (ImageBlock | FileBlock)[] = []
  for (const place of places) {
    blocks.push(/^https?:\/\//i.test(place) ? linkTo(place) : await readFile(place, limits))
    checkFileLimits(blocks, limits)
  }
  return blocks
}

async function readFile(path: string, limits: AttachmentLimits): Promise<ImageBlock | FileBlock> {
  const start = await readStart(path, maxAttachedBytes(limits), 'files').catch(({ cause }: Error) => {
    const { code = '' } = cause as NodeJS.ErrnoException
    throw invalidInput('files', READ_FAILURES[code] ?? 'attachment_unreadable', { name: path })
  })
  const name = basename(path)
  const { type, media_type, bytes } = identifyFile(name, start, limits)
  return { type, name, source: { media_type, data: Buffer.from(bytes).toString('base64') } }
}

/** The endpoint fetches it, so only the address can tell its type. */
function linkTo(address: string): ImageBlock | FileBlock {
  const url = URL.parse(address)?.href
  if (!url) throw invalidInput('files', 'attachment_address_invalid', { name: address })
  return { type: typeOfUrl(url)?.startsWith('image/') ? 'image' : 'file', source: { url } }
}
