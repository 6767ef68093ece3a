import type { ReactNode } from 'react'

const takeFocus = (heading: HTMLElement | null): void => heading?.focus()

/** Takes the focus when its step appears, so that the keyboard and screen readers start there. */
export function StepHeading({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <div>
      <h1 ref={takeFocus} tabIndex={-1} className="text-xl font-semibold tracking-tight wrap-anywhere outline-none">
        {title}
      </h1>
      <p className="mt-1 text-muted">{text}</p>
    </div>
  )
}
