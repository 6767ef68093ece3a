import katex from 'katex'
import 'katex/dist/katex.min.css'
import type { ReactNode } from 'react'

/** A few macros can expand to millions of symbols. */
const DEFINES_MACRO = /\\(?:[egx]?def|let|futurelet|(?:new|renew|provide)command)(?![a-z])/i
/** In ems, for rules and spaces. */
const MAX_SIZE = 20

function htmlOf(tex: string, displayMode: boolean): string | undefined {
  if (DEFINES_MACRO.test(tex)) return undefined
  try {
    // Without `trust`, TeX can make no link, image or attribute.
    return katex.renderToString(tex, { displayMode, strict: false, trust: false, maxSize: MAX_SIZE })
  } catch {
    return undefined
  }
}

interface TypesetProps {
  tex: string
  displayed: boolean
  /** Stands for TeX that cannot be set. */
  fallback: ReactNode
}

export default function Typeset({ tex, displayed, fallback }: TypesetProps): ReactNode {
  const html = htmlOf(tex, displayed)
  if (!html) return fallback
  return (
    <span
      tabIndex={displayed ? 0 : undefined}
      className={displayed ? 'relative block overflow-x-auto overflow-y-hidden -outline-offset-2' : 'relative'}
      dangerouslySetInnerHTML={{ __html: html }}
    />
  )
}
