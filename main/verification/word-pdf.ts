import { deflateSync } from 'node:zlib'

/**
 * A PDF of one small page that shows `words`, which are letters, digits and spaces. The page is compressed, as real
 * ones are, so a relay that takes the file for text finds nothing in it.
 */
export function wordPdf(words: string): Buffer {
  const page = deflateSync(`BT /F1 18 Tf 20 44 Td (${words}) Tj ET`).toString('latin1')
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 100] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${page.length} /Filter /FlateDecode >>\nstream\n${page}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ]
  let body = '%PDF-1.4\n'
  let offsets = '0000000000 65535 f \n'
  for (const [index, object] of objects.entries()) {
    offsets += `${String(body.length).padStart(10, '0')} 00000 n \n`
    body += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  const size = objects.length + 1
  const trailer = `trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`
  return Buffer.from(`${body}xref\n0 ${size}\n${offsets}${trailer}`, 'latin1')
}
