// A verdict is always a shape and a word as well as a colour.
import {
  CircleCheck,
  CircleHelp,
  CircleMinus,
  type LucideIcon,
  OctagonX,
  ShieldAlert,
  ShieldCheck,
  ShieldQuestion,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'
import type { Verdict } from '#shared/inspection.ts'
import type { Headline, Value } from '#shared/report-wording.ts'
import { joinSentences } from '#shared/sentences.ts'

interface Look {
  icon: LucideIcon
  /** For a headline. */
  emblem: LucideIcon
  text: string
  box: string
  solid: string
}

export const LOOKS: Record<Verdict, Look> = {
  ok: { icon: CircleCheck, emblem: ShieldCheck, text: 'text-good', box: 'border-good/25 bg-good/6', solid: 'bg-good' },
  fault: { icon: OctagonX, emblem: ShieldAlert, text: 'text-bad', box: 'border-bad/25 bg-bad/6', solid: 'bg-bad' },
  unknown: {
    icon: CircleHelp,
    emblem: ShieldQuestion,
    text: 'text-warn',
    box: 'border-warn/25 bg-warn/6',
    solid: 'bg-warn',
  },
  unsupported: { icon: CircleMinus, emblem: ShieldQuestion, text: 'text-muted', box: 'bg-canvas', solid: 'bg-muted' },
}

export function VerdictIcon({
  verdict,
  size = 14,
  className,
}: {
  verdict: Verdict
  size?: number
  className?: string
}): ReactNode {
  const { icon: Icon, text } = LOOKS[verdict]
  return <Icon size={size} className={cx(text, className)} />
}

export function MarkedValue({ verdict, text }: Value): ReactNode {
  return (
    <span className={cx('inline-flex gap-1.5 align-top wrap-anywhere', verdict === 'fault' && 'font-medium text-bad')}>
      {verdict && <VerdictIcon verdict={verdict} className="mt-0.75" />}
      {text}
    </span>
  )
}

/** The overall verdict at the top of a page, with `children` at its right. */
export function HeadlineBanner({ verdict, title, lines, children }: Headline & { children?: ReactNode }): ReactNode {
  const { emblem: Emblem, text, box, solid } = LOOKS[verdict]
  return (
    <div className={cx('flex items-center gap-4 rounded-xl border px-5 py-4', box)}>
      <span className={cx('grid size-12 shrink-0 place-items-center rounded-xl text-surface shadow-xs', solid)}>
        <Emblem size={26} />
      </span>
      <div className="min-w-0 flex-1 wrap-anywhere">
        <h2 className={cx('text-[22px]/7 font-semibold tracking-tight', text)}>{title}</h2>
        <p className="mt-0.5">{joinSentences(...lines)}</p>
      </div>
      {children}
    </div>
  )
}
