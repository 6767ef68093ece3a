import { randomInt } from 'node:crypto'

/** K and seven digits, which no model could guess. */
export function randomCode(): string {
  return `K${randomInt(1_000_000, 10_000_000)}`
}
