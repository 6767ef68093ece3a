import type { Protocol } from './protocol.ts'
import type { BodyFormat } from './reshaping/body-format.ts'

export async function bodyFormatOf(protocol: Protocol): Promise<BodyFormat> {
  return (await protocol.loadBodyFormat?.()) ?? (await import('./responses/body-format.ts')).bodyFormat
}
