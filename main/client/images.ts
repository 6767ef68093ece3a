import { typeOfBase64 } from '#main/protocols/sending/image-type.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ImageBlock, Message } from '#shared/neutral.ts'
import type { Settings } from '#shared/settings.ts'

export const MIB = 2 ** 20

export type ImageLimits = Pick<Settings, 'max_image_mib' | 'max_images' | 'max_images_total_mib'>

/** Each rule is applied to all of the images before the next, so the same images always get the same error. */
export function checkImages(messages: readonly Message[], limits: ImageLimits): void {
  const images = messages
    .flatMap((message) => (message.role === 'user' ? message.content : []))
    .flatMap((block) => (block.type === 'tool_result' ? block.content : [block]))
    .filter((block) => block.type === 'image')
  const refuse = (code: ModelbayError['code'], max?: number): never => {
    throw new ModelbayError(code, { field: 'images', params: max === undefined ? {} : { max } })
  }
  if (!images.every(isValid)) refuse('MODEL_IMAGE_INVALID')
  const sizes = images.map(({ source }) => ('data' in source ? Buffer.byteLength(source.data, 'base64') : 0))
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
