import type { RecordedRequest, Scripted } from './contract-server/index.ts'
import { solidPng } from '#main/verification/solid-png.ts'
import { wordPdf } from '#main/verification/word-pdf.ts'

/** A file that begins with these bytes, and is silent or blank after them. */
export function fileStarting(start: string, size = 200): Buffer<ArrayBuffer> {
  return Buffer.concat([Buffer.from(start, 'latin1')], size)
}

export const SAMPLE_FILES = {
  'report.pdf': wordPdf('Sales rose by 12 percent'),
  'notes.md': Buffer.from('\uFEFF# 笔记\r\nBuy milk\r\n'),
  'talk.wav': fileStarting('RIFF\0\0\0\0WAVEfmt '),
  'clip.mp4': fileStarting('\0\0\0\x18ftypisom'),
  'blue.png': solidPng('0000ff'),
  'letter.docx': fileStarting('PK\x03\x04'),
}

/** Plays a model that takes nothing but text. */
export function textOnly({ body }: RecordedRequest): Scripted | undefined {
  const sent = JSON.stringify(body)
  if (sent.includes('application/pdf'))
    return { error: { status: 400, message: 'This model does not support PDF input.' } }
  if (sent.includes('image/png')) return { error: { status: 400, message: 'This model does not support image input.' } }
  return undefined
}
