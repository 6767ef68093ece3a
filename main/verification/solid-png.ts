import { crc32, deflateSync } from 'node:zlib'

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex')

/** Large enough for the models that refuse tiny images. */
const SIDE = 64

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

function chunk(type: string, data: Buffer): Buffer {
  const typed = Buffer.concat([Buffer.from(type), data])
  return Buffer.concat([uint32(data.length), typed, uint32(crc32(typed))])
}

/** A square of one colour, given as `rrggbb`. */
export function solidPng(colour: string): Buffer {
  // Eight bits for each of red, green and blue; and no row has a filter.
  const header = Buffer.concat([uint32(SIDE), uint32(SIDE), Buffer.of(8, 2, 0, 0, 0)])
  const rows = Buffer.from(`00${colour.repeat(SIDE)}`.repeat(SIDE), 'hex')
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ])
}
