import { LoaderCircle, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from './cx.ts'

// `good` is the usual state, so only its icon is coloured, and problems stand out.
const TONES = { good: '[&>svg]:text-good', bad: 'text-bad', warn: 'text-warn', busy: 'text-accent', idle: 'text-muted' }

export interface StatusLook {
  tone: keyof typeof TONES
  icon: LucideIcon
}

export const BUSY: StatusLook = { tone: 'busy', icon: LoaderCircle }

/** A state is always a colour, an icon and a word together. */
export function Status({ tone, icon: Icon, children }: StatusLook & { children: ReactNode }): ReactNode {
  return (
    <span className={cx('flex items-center gap-1.5', TONES[tone])}>
      <Icon size={14} className={cx(tone === 'busy' && 'motion-safe:animate-spin')} />
      <span className="truncate">{children}</span>
    </span>
  )
}

export function Badge({ accent = false, children }: { accent?: boolean; children: ReactNode }): ReactNode {
  const look = accent ? 'border-accent/30 bg-accent/8 text-accent' : 'border-edge text-muted'
  return <span className={cx('shrink-0 rounded border px-1 text-[11px]/4 font-medium', look)}>{children}</span>
}
