import * as fc from 'fast-check'
import type { Association, List, Nodes, Root } from 'mdast'
import { expect, test } from 'vitest'
import { LAST_WINDOW } from './cut.ts'
import { parse } from './parse.ts'
import { PieceReader } from './pieces.ts'

const piecesOf = (text: string) => new PieceReader().read(text)

/** Each word, formula and block of code, with all that it lies in: item numbers, columns, emphasis and link targets. */
function meaningOf(tree: Root): string[] {
  const all = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(all) : [])]
  const definitions = all(tree).filter((node) => node.type === 'definition')
  function walk(node: Nodes, path: string): string[] {
    if (node.type === 'definition') return []
    if (node.type === 'text') return (node.value.match(/\S+/g) ?? []).map((word) => `${path} ${word}`)
    const { position: _, children = [], start, spread: __, ...own } = node as Partial<Omit<List, 'type'> & Association>
    const target = definitions.find(({ identifier }) => identifier === own.identifier)?.url
    const here = `${path}/${Object.values({ ...own, target })
      .filter(Boolean)
      .map(String)
      .join()}`
    if (children.length === 0) return [here]
    const place = (index: number) => (own.ordered ? start! + index : node.type === 'tableRow' ? index : '')
    // Every piece of a table repeats its head.
    const inner: Nodes[] = node.type === 'table' ? children.slice(1) : children
    return inner.flatMap((child, index) => walk(child, here + place(index)))
  }
  return walk(tree, '')
}

const BLOCKS = [
  'Plain words. '.repeat(25),
  'Some **bold words** and a [link][Ref], `code`, $x_1$. '.repeat(70),
  'A note[^1], [ref] and [other][], but not [this] or[^2].',
  '[ref]: https://example.com/first',
  '[REF]: https://example.com/second "Title"',
  '> [other]: https://example.com/quoted',
  '[^1]: The note.\n\n    Its second paragraph.',
  '# Heading',
  'Heading\n===',
  '---',
  '```js\nlet a\n\n[ref]: https://example.com/code\n```',
  `  ~~~~md\n${'   line\n\n~~~\n'.repeat(150)}~~~~`,
  '- ```sh\n  ls\n\n  pwd\n  ```\n- next',
  `1. Run\n\n   \`\`\`\n${'   line\n\n'.repeat(200)}   \`\`\`\n\n   and look`,
  '1. again and again and again\n'.repeat(70),
  '- outer\n  - inner *item*\n\n    more\n'.repeat(50),
  '> quoted\nlazy\n> ```\n> code\n> ```',
  `| a | b |\n|:--|--:|\n${'| one cell | [ref] |\n'.repeat(90)}`,
  '<!-- a\n\nb -->',
  '\\[\na\n=\n\n- b\n\\]',
  '$$\\begin{aligned}\nx\n\\end{aligned}$$',
  '3~5 days or 7~9, $5 and $10, **提示：**请看',
]

const documents = fc
  .array(fc.tuple(fc.constantFrom(...BLOCKS), fc.constantFrom('\n\n', '\n\n', '\n', '\r\n\r\n')), {
    minLength: 4,
    maxLength: 12,
  })
  .map((blocks) => blocks.flat().join(''))

test('pieces mean what the whole does, however the text arrived', async () => {
  await fc.assert(
    fc.property(documents, fc.array(fc.nat(), { maxLength: 4 }), (text, stops) => {
      const reader = new PieceReader()
      for (const stop of stops.map((one) => one % text.length).toSorted((a, b) => a - b))
        reader.read(text.slice(0, stop))
      expect(reader.read(text).flatMap(meaningOf)).toEqual(meaningOf(parse(text.replaceAll('\r', ''))))
    }),
    { seed: 1, numRuns: 60, endOnFailure: true },
  )
})

test.each(['word ', '😀', '- item\n', '> quote\n', '>', '*', '[', '| a |\n|-|\n'])(
  'a long run of %j comes in small pieces, which more text leaves alone',
  (part) => {
    const reader = new PieceReader()
    const text = part.repeat(26_000 / part.length)
    const finished = reader.read(text).slice(0, -1)
    const pieces = reader.read(`${text} more`)
    expect(finished.length).toBeGreaterThan(1)
    expect(finished.filter((piece, index) => piece !== pieces[index])).toEqual([])
    expect(pieces.filter(({ position }) => position!.end.offset! > LAST_WINDOW)).toEqual([])
  },
)

test('code in a list item stays code beyond the longest piece', () => {
  const lines = piecesOf(`1. Run\n   \`\`\`sh\n${'   # ls\n'.repeat(2000)}   \`\`\``)
    .flatMap(meaningOf)
    .slice(1)
  expect(lines).toEqual(Array(2).fill(expect.stringMatching(/listItem\/code,sh,(# ls\n?)+$/)))
  expect(lines.join('').match(/# ls/g)).toHaveLength(2000)
})

test('another text is read afresh', () => {
  const reader = new PieceReader()
  reader.read('Old.\n\n'.repeat(600))
  expect(reader.read('New').flatMap(meaningOf)).toEqual(['/root/paragraph New'])
})

test.each([
  '3~5 days, or 7~9 days',
  '$5 and $10',
  '$5-$10, or $20/$30',
  'US$5 or 10$, and 5 $ or 6 $',
  '价格$5，优惠后$3',
  '$5 each (in $)',
  '$HOME/$USER',
  'Prices run from $$ to $$$',
])('%s stays text', (text) => {
  expect(parse(text).children).toMatchObject([{ children: [{ type: 'text', value: text }] }])
})

test.each([
  '\\[ E = mc^2 \\]',
  '\\(a_1 * b_2 * c\\)',
  '$x$',
  '$2x + 1$',
  '$ \\alpha $',
  '$\\$5$',
  '$$a \\\\ b$$',
  '\\[\na\n=\nb \\\\[2pt]\n- c\n\\]',
  '$$\\begin{aligned}\na\n\\end{aligned}$$',
])('%j is a formula, in a list item too', (formula) => {
  const found = meaningOf(parse(`- So:\n  ${formula.replaceAll('\n', '\n  ')}\n\nDone`))
  expect(found.map((one) => one.replaceAll(/^.*?(?=formula,|So|Done)/g, ''))).toEqual([
    'So:',
    `formula,${formula}`,
    'Done',
  ])
})

test('code and escapes are no formulas', () => {
  expect(meaningOf(parse('`$x$` \\[1\\] \\$y\\$ $5 `a$`')).join()).not.toContain('formula')
})
