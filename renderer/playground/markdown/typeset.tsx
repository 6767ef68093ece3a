import katex from 'katex'
import 'katex/dist/katex.min.css'
import type { ReactNode } from 'react'

/** A few macros can expand to millions of symbols. */
const DEFINES_MACRO = /\\(?:[egx]?def|let|futurelet|(?:new|renew|provide)command)(?![a-z])/i
/** KaTeX refuses these by dropping what they hold. */
const UNTRUSTED = /\\(?:href|url|includegraphics|html[A-Z])/
/** In ems, for rules and spaces. */
const MAX_SIZE = 20

interface TypesetProps {
  tex: string
  displayed: boolean
  /** Stands for TeX that cannot be set. */
  written: string
}

export default function Typeset({ tex, displayed, written }: TypesetProps): ReactNode {
  function draw(element: HTMLElement | null): void {
    if (!element) return
    try {
      // Without `trust`, TeX can make no link, image or attribute.
      katex.render(tex, element, {
        displayMode: displayed,
        strict: false,
        trust: false,
        maxSize: MAX_SIZE,
      })
    } catch {
      element.textContent = written
    }
  }
  if (DEFINES_MACRO.test(tex) || UNTRUSTED.test(tex)) return written
  return (
    <span
      ref={draw}
      tabIndex={displayed ? 0 : undefined}
      className={displayed ? 'relative block overflow-x-auto overflow-y-hidden -outline-offset-2' : 'relative'}
    />
  )
}
