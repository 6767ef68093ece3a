import { inflateSync } from 'node:zlib'

const MAX_PAGE_BYTES = 2 ** 20

/** The first string that a simple PDF draws, or undefined for any other PDF. */
export function pdfWords(pdf: Buffer): string | undefined {
  try {
    const page = inflateSync(pdf.subarray(pdf.indexOf('\n', pdf.indexOf('stream')) + 1), {
      maxOutputLength: MAX_PAGE_BYTES,
    })
    return /\(([\w ,.]{1,200})\) ?Tj/.exec(page.toString('latin1'))?.[1]
  } catch {
    return undefined
  }
}
