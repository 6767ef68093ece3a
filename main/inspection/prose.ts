// Ordinary English of our own, different each time. Its words are common enough to be one token each in the usual
// tokenizers, so its length in tokens is known without one.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises'

const words = (list: string): string[] => list.split(' ')

const KINDS = {
  person: words(
    'teacher doctor driver farmer student writer worker player neighbor friend mother father child manager artist guest',
  ),
  trait: words('old young small large quiet happy busy new simple strong warm cold green long short heavy'),
  thing: words('book letter table window door box bag map picture chair boat car key plan song ticket'),
  place: words(
    'house school market station river garden road bridge office kitchen village city park hotel farm library',
  ),
  did: words('found took left brought opened moved kept sold bought made saw wanted carried used lost showed'),
  near: words('near behind outside inside beside at by past'),
  time: words('morning evening night week winter summer spring year'),
}

const PATTERNS = [
  'The trait person did the thing near the place.',
  'In the time, a person did the trait thing near the place.',
  'A person did the thing, and the person did the trait thing.',
  'The place was trait that time, so the person did a thing.',
  'Every time the person did the thing near the trait place.',
  'When the person did the thing, the place was still trait.',
].map((pattern) => pattern.split(/([a-z]+)/i))

const SENTENCES_PER_PARAGRAPH = 6
/** Writing this many paragraphs takes a millisecond or two. */
const PARAGRAPHS_PER_PAUSE = 40

export interface Prose {
  paragraphs: string[]
  /** One for each word and each sign. */
  tokens: number
}

const pick = <Item>(items: readonly Item[]): Item => items[Math.floor(Math.random() * items.length)] as Item

function sentence(): string {
  return pick(PATTERNS)
    .map((part) => (Object.hasOwn(KINDS, part) ? pick(KINDS[part as keyof typeof KINDS]) : part))
    .join('')
    .replace(/\b([Aa]) (?=[aeiou])/g, '$1n ')
}

export function countTokens(text: string): number {
  return text.match(/\w+|[^\w\s]/g)?.length ?? 0
}

/** At least this many tokens, and less than a sentence more. It yields as it writes, so as not to stall streams. */
export async function prose(at_least: number): Promise<Prose> {
  const written: Prose = { paragraphs: [], tokens: 0 }
  while (written.tokens < at_least) {
    const sentences: string[] = []
    while (sentences.length < SENTENCES_PER_PARAGRAPH && written.tokens < at_least) {
      const next = sentence()
      sentences.push(next)
      written.tokens += countTokens(next)
    }
    if (written.paragraphs.push(sentences.join(' ')) % PARAGRAPHS_PER_PAUSE === 0) await yieldToEventLoop()
  }
  return written
}
