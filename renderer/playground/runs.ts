export const MAX_LENGTH = 2000

const BREAKS = ['\n', '. ', '。', ' ']

/** Runs of at most `MAX_LENGTH` that join to the text, ending at a line, a sentence or a word where they can. */
export function runsOf(text: string): string[] {
  const runs: string[] = []
  let start = 0
  while (text.length - start > MAX_LENGTH) {
    const room = text.slice(start, start + MAX_LENGTH)
    const mark = BREAKS.find((candidate) => room.includes(candidate))
    const splitsPair = /[\uD800-\uDBFF]/.test(room.slice(-1))
    const length = mark ? room.lastIndexOf(mark) + mark.length : MAX_LENGTH - Number(splitsPair)
    runs.push(room.slice(0, length))
    start += length
  }
  return [...runs, text.slice(start)]
}
