// `.env` files, as the dotenv package reads them: it passes over any line that is not an assignment.
import { append, cut, type Format, splice } from './format.ts'

const ASSIGNMENT =
  /^([ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*)(?:((['"`])(?:\\\4|(?!\4)[^])*?\4)(?=[ \t]*(?:#|$))|([^#\r\n]*))/gm

interface Assignment {
  name: string
  value: string
  start: number
  valueStart: number
  end: number
}

function assignmentsIn(text: string): Assignment[] {
  return Array.from(text.matchAll(ASSIGNMENT), ({ 1: lead = '', 2: name = '', 3: quoted, 5: bare = '', index }) => ({
    name,
    value: quoted ? quoted.slice(1, -1) : bare.trimEnd(),
    start: index,
    valueStart: index + lead.length,
    end: index + lead.length + (quoted ?? bare.trimEnd()).length,
  }))
}

function serialize(value: string): string {
  const quote = /^[\w.,:/@+=-]+$/.test(value) ? '' : (['"', "'", '`'].find((mark) => !value.includes(mark)) ?? '')
  return quote + value + quote
}

export const dotenv: Format = {
  read: (text) => Object.fromEntries(assignmentsIn(text).map(({ name, value }) => [name, value])),
  set(text, [key], value) {
    const old = assignmentsIn(text).findLast(({ name }) => name === key)
    const serialized = serialize(String(value))
    return old ? splice(text, old.valueStart, old.end, serialized) : append(text, [`${key}=${serialized}`])
  },
  remove: (text, [key]) =>
    assignmentsIn(text)
      .filter(({ name }) => name === key)
      .reduceRight((rest, { start, end }) => cut(rest, start, end), text),
}
