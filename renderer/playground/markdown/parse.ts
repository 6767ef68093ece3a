import type { Root } from 'mdast'
import remarkCjkFriendly from 'remark-cjk-friendly'
import remarkGfm from 'remark-gfm'
import remarkParse from 'remark-parse'
import { unified } from 'unified'
import { mathNodes, mathSyntax } from './math-syntax.ts'

/** Nesting that no writer means, and that would overflow the stack. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){24}|[*_]{200}/m

const usual = unified()
  .data({ micromarkExtensions: [mathSyntax], fromMarkdownExtensions: [mathNodes] })
  .use(remarkParse)
  // One tilde is a range, as in "3~5 days".
  .use(remarkGfm, { singleTilde: false })
  .use(remarkCjkFriendly)

const flat = unified()
  .data({ micromarkExtensions: [{ disable: { null: ['blockQuote', 'list', 'attention'] } }] })
  .use(remarkParse)

export function parse(markdown: string): Root {
  return (TOO_DEEP.test(markdown) ? flat : usual).parse(markdown)
}
