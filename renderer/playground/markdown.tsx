import type { Association, Code as CodeNode, FootnoteDefinition, FootnoteReference, Literal, Nodes, Root } from 'mdast'
import { createContext, lazy, memo, type ReactNode, Suspense, use, useState } from 'react'
import { useTranslation } from 'react-i18next'
import ReactMarkdown, { type Components, type ExtraProps, type Options } from 'react-markdown'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { LongText } from './long-text.tsx'
import { partsOf } from './markdown/math-syntax.ts'
import { PieceReader } from './markdown/pieces.ts'

type Element = NonNullable<ExtraProps['node']>

export function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return children
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}

/** Loading an image would tell its host what the model chose to put in the address. */
function ImageLink({ src, alt }: { src?: string; alt?: string }): ReactNode {
  const { t } = useTranslation()
  return <Link href={src}>{t('playground.imageNotLoaded', { name: alt || src })}</Link>
}

function TaskMark({ checked }: { checked?: boolean }): ReactNode {
  const { t } = useTranslation()
  return <input type="checkbox" disabled checked={checked} aria-label={t('playground.task')} />
}

/** A reply's headings rank below the page's own, whatever their size. */
const heading: Components['h1'] = ({ node, children }) => <h3 data-size={node?.tagName}>{children}</h3>

const Typeset = lazy(() => import('./markdown/typeset.tsx'))

/** It shows as it was written until it is complete and KaTeX has loaded, and where it is not valid TeX. */
const Formula = memo(function Formula({ source }: { source: string }): ReactNode {
  const { opener, tex, after } = partsOf(source)
  const written = source.slice(0, source.length - (after?.length ?? 0))
  if (after === undefined) return written
  return (
    <Suspense fallback={written}>
      <Typeset tex={tex} displayed={opener === '$$' || opener === '\\['} written={written} />
      {after}
    </Suspense>
  )
})

/** The block of code that is still arriving, if one is. */
const GrowingCode = createContext<Nodes | undefined>(undefined)

function CodeBlock({ node }: ExtraProps): ReactNode {
  const growingCode = use(GrowingCode)
  const code = node?.data as CodeNode
  const growing = code === growingCode
  if (code.lang === 'math' && !growing) return <Formula source={`$$${code.value}$$`} />
  return (
    <div>
      <Code source={code.value} language={code.lang ?? ''} growing={growing} />
    </div>
  )
}

function element(tagName: string, properties: Element['properties'], children: Element['children'] = []): Element {
  return { type: 'element', tagName, properties, children }
}

const footnoteMark = ({ label }: Association): Element => element('sup', {}, [{ type: 'text', value: `[${label}]` }])

/** A footnote keeps its label and its place, so that none is dropped or renumbered while a reply grows. */
const TO_HTML: Options['remarkRehypeOptions'] = {
  handlers: {
    code: (_, code: CodeNode) => ({ ...element('pre', {}), data: code }),
    formula: (_, { value }: Literal) => element('data', { value }),
    footnoteReference: (_, reference: FootnoteReference) => footnoteMark(reference),
    footnoteDefinition: (state, note: FootnoteDefinition) =>
      element('div', { role: 'note' }, [footnoteMark(note), element('div', {}, state.all(note))]),
  },
}

const COMPONENTS: Components = {
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, heading])),
  a: Link,
  img: ImageLink,
  input: TaskMark,
  pre: CodeBlock,
  data: ({ value }) => <Formula source={String(value)} />,
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto -outline-offset-2">
      <table>{children}</table>
    </div>
  ),
}

const lastLeafOf = (node: Nodes): Nodes => {
  const last = 'children' in node && node.children.at(-1)
  return last ? lastLeafOf(last) : node
}

const Piece = memo(function Piece({ tree, growing }: { tree: Root; growing: boolean }): ReactNode {
  const alreadyParsed = () => (): Root => tree
  return (
    <div className="prose">
      <GrowingCode value={growing ? lastLeafOf(tree) : undefined}>
        <ReactMarkdown remarkPlugins={[alreadyParsed]} remarkRehypeOptions={TO_HTML} components={COMPONENTS} />
      </GrowingCode>
    </div>
  )
})

const ColouredCode = lazy(() => import('./coloured-code.tsx'))
/** Colouring cannot be interrupted, and its cost can grow with the square of the length. */
const LONGEST_COLOURED = 6000

interface CodeProps {
  source: string
  language: string
  /** More may arrive, so it is not coloured yet. */
  growing: boolean
}

export const Code = memo(function Code({ source, language, growing }: CodeProps): ReactNode {
  const plain = <LongText text={source} />
  const coloured = language && !growing && source.length <= LONGEST_COLOURED
  const { t } = useTranslation()
  return (
    <div className="my-1 rounded-lg border bg-canvas text-ink">
      <div className="flex items-center justify-between border-b pl-3 text-xs text-muted">
        <span className="truncate">{language}</span>
        <CopyButton label={t('playground.copy.code')} text={source} />
      </div>
      <div role="code" className="px-3 py-2 font-mono text-[12.5px]/5">
        <Suspense fallback={plain}>{coloured ? <ColouredCode language={language} source={source} /> : plain}</Suspense>
      </div>
    </div>
  )
})

/** A model's text. Raw HTML shows as text, links lead only to the web, and images are never loaded. */
export const Markdown = memo(function Markdown({ text, growing }: { text: string; growing: boolean }): ReactNode {
  const [reader] = useState(() => new PieceReader())
  return (
    <div className="lazy-children">
      {reader.read(text).map((tree, index, { length }) => (
        <Piece key={index} tree={tree} growing={growing && index === length - 1} />
      ))}
    </div>
  )
})
