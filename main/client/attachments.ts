import { typeOfBase64 } from '#main/protocols/sending/image-type.ts'
import type { Adjustment } from '#main/protocols/sending/request-format.ts'
import { checkFileLimits, MIB, sizeOf, type Substitution } from '#shared/attachments.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { FileBlock, ImageBlock, Message } from '#shared/neutral.ts'
import type { Settings } from '#shared/settings.ts'

type Limits = Pick<Settings, 'max_image_mib' | 'max_images' | 'max_images_total_mib' | 'max_request_mib'>

const ATTACHMENT_FIELDS = new Set(['image', 'pdf', 'audio', 'video', 'file'])

export function substitutionsIn(adjustments: readonly Adjustment[]): Substitution[] {
  return adjustments.flatMap(({ type, field }) => {
    if (type === 'rewritten' && field === 'pdf') return 'pdf_text'
    return type === 'dropped' && ATTACHMENT_FIELDS.has(field) ? 'note' : []
  })
}

export function attachmentsIn(messages: readonly Message[]): (ImageBlock | FileBlock)[] {
  return messages
    .flatMap((message) => (message.role === 'user' ? message.content : []))
    .flatMap((block) => (block.type === 'tool_result' ? block.content : [block]))
    .filter((block) => block.type === 'image' || block.type === 'file')
}

/** Applies the limits to the images and files of all turns. */
export function checkAttachments(messages: readonly Message[], limits: Limits): void {
  const attachments = attachmentsIn(messages)
  const images = attachments.filter((block) => block.type === 'image')
  checkImages(images, limits)
  if (attachments.length > images.length) checkFileLimits(attachments, limits)
}

/** Each rule is applied to all of the images before the next, so the same images always get the same error. */
function checkImages(images: readonly ImageBlock[], limits: Limits): void {
  const refuse = (code: ModelbayError['code'], max?: number): never => {
    throw new ModelbayError(code, { field: 'images', params: max === undefined ? {} : { max } })
  }
  if (!images.every(isValid)) refuse('MODEL_IMAGE_INVALID')
  const sizes = images.map(sizeOf)
  if (sizes.some((size) => size > limits.max_image_mib * MIB)) refuse('MODEL_IMAGE_TOO_LARGE', limits.max_image_mib)
  if (images.length > limits.max_images) refuse('MODEL_TOO_MANY_IMAGES', limits.max_images)
  const total = sizes.reduce((sum, size) => sum + size, 0)
  if (total > limits.max_images_total_mib * MIB) refuse('MODEL_REQUEST_TOO_LARGE')
}

function isValid({ source }: ImageBlock): boolean {
  // A data URL would carry an image past these checks.
  if ('url' in source) return /^https?:$/.test(URL.parse(source.url)?.protocol ?? '')
  const { data, media_type } = source
  const isBase64 = data.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(data.replace(/==?$/, ''))
  return isBase64 && typeOfBase64(data) === media_type
}
