import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fileStarting } from '#e2e/support/sample-files.ts'
import { checkFileLimits, identifyFile, MAX_FILES, MIB, sizeOf } from './attachments.ts'
import { DEFAULT_SETTINGS } from './settings.ts'

function outcome(work) {
  try {
    return work()
  } catch (error) {
    return error.details.reason ?? error.code
  }
}

const typeOf = (name, bytes) => outcome(() => identifyFile(name, bytes, DEFAULT_SETTINGS).media_type)
const textOf = (bytes) => Buffer.from(identifyFile('a.txt', bytes, DEFAULT_SETTINGS).bytes).toString()
const file = (size, type = 'file') => ({ type, source: { data: Buffer.alloc(size).toString('base64') } })

test.each([
  ['photo.png', '\xff\xd8\xff\xe0', 'image/jpeg'],
  ['scan.txt', '%PDF-1.7', 'application/pdf'],
  ['download', '\r\n%PDF-1.4', 'application/pdf'],
  ['a', 'RIFF....WAVE', 'audio/wav'],
  ['a', 'ID3\x04', 'audio/mpeg'],
  ['a', '\xff\xfb\x90', 'audio/mpeg'],
  ['a', '\xff\xf1\x50', 'audio/aac'],
  ['tagged.aac', 'ID3\x04', 'audio/aac'],
  ['a', 'fLaC', 'audio/flac'],
  ['a', 'OggS', 'audio/ogg'],
  ['a', 'FORM....AIFF', 'audio/aiff'],
  ['memo.mp4', '\0\0\0\x20ftypM4A ', 'audio/mp4'],
  ['memo.M4A', '\0\0\0\x18ftypmp42', 'audio/mp4'],
  ['clip.mp3', '\0\0\0\x18ftypmp42', 'video/mp4'],
  ['a', '\0\0\0\x14ftypqt  ', 'video/quicktime'],
  ['a', '\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm', 'video/webm'],
  ['a', 'RIFF....AVI ', 'video/x-msvideo'],
  ['photo.heic', '\0\0\0\x18ftypheic\xff', 'attachment_unsupported'],
  ['photo.avif', '\0\0\0\x1cftypavif\xff', 'attachment_unsupported'],
  ['program.txt', '\x7fELF\xb0', 'attachment_unsupported'],
  ['letter.pdf', 'PK\x03\x04', 'attachment_office'],
  ['letter.doc', '\xd0\xcf\x11\xe0', 'attachment_office'],
])('%s that begins %j is %s', (name, start, expected) => expect(typeOf(name, fileStarting(start))).toBe(expected))

test.each([
  ['error-page.pdf', '<html>Not found</html>', 'text/plain'],
  ['tags.csv', 'ID3,title\n1,One', 'text/plain'],
  ['sniff.ts', "const magic = '%PDF-'", 'text/plain'],
  ['latin.csv', 'caf\xe9;3', 'attachment_not_utf8'],
  ['cut.log', 'one\0two', 'attachment_has_nul'],
  ['empty.pdf', '', 'attachment_empty'],
  ['blank.txt', '\xef\xbb\xbf\r\n', 'attachment_empty'],
])('%s that holds %j is %s', (name, all, expected) => expect(typeOf(name, Buffer.from(all, 'latin1'))).toBe(expected))

test('text reads the same however it was saved', async () => {
  const line = fc.string({ unit: 'grapheme' })
  await fc.assert(
    fc.property(fc.array(line), (rest) => {
      const text = ['First', ...rest].join('\n')
      const marked = `\uFEFF${text.replaceAll('\n', '\r\n')}`
      const utf16 = () => Buffer.from(marked, 'utf16le')
      for (const saved of [
        Buffer.from(text),
        Buffer.from(marked),
        Buffer.from(text.replaceAll('\n', '\r')),
        utf16(),
        utf16().swap16(),
      ]) {
        expect(textOf(saved)).toBe(text)
      }
    }),
    { seed: 1 },
  )
})

test('a size is that of the decoded bytes', () => {
  expect([0, 1, 2, 3, 4].map((size) => sizeOf(file(size)))).toEqual([0, 1, 2, 3, 4])
})

test('one file may fill the limit, and an image keeps its own', () => {
  expect(typeOf('a', fileStarting('%PDF-', 18 * MIB))).toBe('application/pdf')
  expect(typeOf('a', fileStarting('%PDF-', 18 * MIB + 1))).toBe('attachment_too_large')
  expect(typeOf('a', fileStarting('GIF89a', 5 * MIB + 1))).toBe('MODEL_IMAGE_TOO_LARGE')
})

test.each([
  ['at both limits', () => [...Array(MAX_FILES).fill(file(0)), file(18 * MIB, 'image')], 25, undefined],
  ['one too many', () => Array(MAX_FILES + 1).fill(file(1)), 25, 'too_many_files'],
  ['a byte over with an image', () => [file(18 * MIB), file(1, 'image')], 25, 'attachments_too_large'],
  ['under a raised setting', () => [file(19 * MIB)], 30, undefined],
])('files %s', (_, files, max_request_mib, expected) => {
  expect(outcome(() => checkFileLimits(files(), { ...DEFAULT_SETTINGS, max_request_mib }))).toBe(expected)
})
