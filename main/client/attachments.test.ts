import { expect, test } from 'vitest'
import { MIB } from '#shared/attachments.ts'
import { DEFAULT_SETTINGS } from '#shared/settings.ts'
import { checkAttachments } from './attachments.ts'

const STARTS = { png: '\x89PNG\r\n\x1a\n', jpeg: '\xff\xd8\xff\xe0', gif: 'GIF89a', webp: 'RIFF....WEBP' }
const image = (size = 20, type = 'png', claimed = type) => ({
  type: 'image',
  source: {
    media_type: `image/${claimed}`,
    data: Buffer.concat([Buffer.from(STARTS[type], 'latin1')], size).toString('base64'),
  },
})
const withData = (change) => ({ type: 'image', source: { ...image().source, data: change(image().source.data) } })

function verdict(content) {
  try {
    return checkAttachments([{ role: 'user', content }], DEFAULT_SETTINGS)
  } catch (error) {
    return error.code
  }
}

test.each([
  ['each type', () => Object.keys(STARTS).map((type) => image(20, type)), undefined],
  ['six that reach both limits exactly', () => [5, 5, 5, 1, 1, 1].map((size) => image(size * MIB)), undefined],
  ['a type that the bytes contradict', () => [image(20, 'png', 'jpeg')], 'MODEL_IMAGE_INVALID'],
  ['a stray character', () => [withData((data) => `${data.slice(0, 20)}!${data.slice(21)}`)], 'MODEL_IMAGE_INVALID'],
  ['cut Base64', () => [withData((data) => data.slice(0, -3))], 'MODEL_IMAGE_INVALID'],
  ['a data URL', () => [{ type: 'image', source: { url: 'data:image/png;base64,AAAA' } }], 'MODEL_IMAGE_INVALID'],
  ['an invalid one after a large one', () => [image(6 * MIB), image(20, 'gif', 'png')], 'MODEL_IMAGE_INVALID'],
  [
    'one byte over, in a tool result',
    () => [{ type: 'tool_result', content: [image(5 * MIB + 1)] }],
    'MODEL_IMAGE_TOO_LARGE',
  ],
  [
    'seven, which are too much together as well',
    () => Array.from({ length: 7 }, () => image(3 * MIB)),
    'MODEL_TOO_MANY_IMAGES',
  ],
  [
    'one byte over together',
    () => [5 * MIB, 5 * MIB, 5 * MIB, 3 * MIB + 1].map((size) => image(size)),
    'MODEL_REQUEST_TOO_LARGE',
  ],
])('%s', (_, images, expected) => expect(verdict(images())).toBe(expected))
