import { lazy, memo, type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { cx } from '#renderer/ui/cx.ts'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { LongText } from './long-text.tsx'
import { piecesOf } from './pieces.ts'

/** Nesting that no writer means, and that would overflow the parser's stack. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){24}|[*_]{200}/m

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

const PLUGINS = [remarkGfm]
const COMPONENTS: Components = {
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, heading])),
  a: Link,
  img: ImageLink,
  input: TaskMark,
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto -outline-offset-2">
      <table>{children}</table>
    </div>
  ),
}

const Prose = memo(function Prose({ source }: { source: string }): ReactNode {
  if (TOO_DEEP.test(source)) return <LongText text={source} />
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {source}
      </ReactMarkdown>
    </div>
  )
})

const ColouredCode = lazy(() => import('./coloured-code.tsx'))
/** Colouring cannot be interrupted, and its cost can grow with the square of the length. */
const LONGEST_COLOURED = 6000

interface CodeProps {
  source: string
  language: string
  indented?: boolean
  /** More may arrive, so it is not coloured yet. */
  growing: boolean
}

export const Code = memo(function Code({ source, language, indented, growing }: CodeProps): ReactNode {
  const plain = <LongText text={source} />
  const coloured = language && !growing && source.length <= LONGEST_COLOURED
  const { t } = useTranslation()
  return (
    <div className={cx('my-2 rounded-lg border bg-canvas', indented && 'ml-6')}>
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
  return (
    <div className="lazy-children">
      {piecesOf(text).map((piece, index, { length }) =>
        piece.type === 'code' ? (
          <Code key={index} {...piece} growing={growing && index === length - 1} />
        ) : (
          <Prose key={index} source={piece.source} />
        ),
      )}
    </div>
  )
})
