import { constants, inflateSync } from 'node:zlib'
import type { Colour } from './words.ts'

const SIGNATURE_BYTES = 8
const PALETTE = 3
const HAS_COLOUR = 2
/** Enough for a first pixel, and too little to inflate into anything large. */
const COMPRESSED_BYTES = 1024

/** Each colour, with the hue in degrees at which it ends. */
const HUES: [number, Colour][] = [
  [15, 'red'],
  [45, 'orange'],
  [75, 'yellow'],
  [165, 'green'],
  [195, 'cyan'],
  [260, 'blue'],
  [335, 'purple'],
]

/** The colour of a PNG's first pixel, or undefined for anything but a readable PNG. */
export function pngColour(png: Buffer): Colour | undefined {
  try {
    return nameOf(firstPixel(png))
  } catch {
    return undefined
  }
}

/** The first pixel has no neighbour above or to its left, so no PNG filter changes it. */
function firstPixel(png: Buffer): number[] {
  const header = chunkData(png, 'IHDR')
  const [depth, type] = [header.readUInt8(8), header.readUInt8(9)]
  const start = chunkData(png, 'IDAT').subarray(0, COMPRESSED_BYTES)
  const row = inflateSync(start, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(1)
  const bits = Math.min(depth, 8)
  const first = row.readUInt8(0) >> (8 - bits)
  return [0, 1, 2].map((channel) => {
    if (type === PALETTE) return chunkData(png, 'PLTE').readUInt8(first * 3 + channel)
    return type & HAS_COLOUR ? row.readUInt8((channel * depth) / 8) : (first * 255) / (2 ** bits - 1)
  })
}

function chunkData(png: Buffer, type: string): Buffer {
  const pieces: Buffer[] = []
  for (let at = SIGNATURE_BYTES; at + 8 <= png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString('latin1', at + 4, at + 8) === type)
      pieces.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)))
  }
  return Buffer.concat(pieces)
}

function nameOf([red = 0, green = 0, blue = 0]: number[]): Colour {
  const brightest = Math.max(red, green, blue)
  if (brightest - Math.min(red, green, blue) < 32) return brightest < 64 ? 'black' : brightest > 208 ? 'white' : 'grey'
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360
  return HUES.find(([end]) => hue < end)?.[1] ?? 'red'
}
