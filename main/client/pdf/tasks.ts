// Runs on a worker thread of its own, which is ended if a PDF takes too much time or memory.
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf'
import type { PdfText } from '#main/protocols/reshaping/attachments.ts'

const MAX_PAGES = 2000
const MAX_CHARACTERS = 1_000_000

/** `data` is Base64. */
export async function readText(data: string): Promise<PdfText> {
  // A parser that does not load says nothing about the PDF, so it is loaded outside the `try`.
  await getResolvedPDFJS()
  try {
    // Its warnings would go to standard output.
    const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(data, 'base64')), { verbosity: 0 })
    if (pdf.numPages > MAX_PAGES) return { problem: 'too_large' }
    let text = ''
    let hasText = false
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number)
      const { items } = await page.getTextContent()
      page.cleanup()
      const words = items
        .map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''))
        .join('')
        .trim()
      hasText ||= words !== ''
      text += `\n[Page ${number}${words ? '' : ' has no text'}]\n${words}`
      if (text.length > MAX_CHARACTERS) return { problem: 'too_large' }
    }
    return hasText ? { text: text.trim().toWellFormed() } : { problem: 'no_text' }
  } catch (error) {
    return { problem: error instanceof Error && error.name === 'PasswordException' ? 'encrypted' : 'broken' }
  }
}
