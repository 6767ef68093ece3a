import { CircleAlert, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from './cx.ts'

const TONES = {
  info: { icon: Info, box: 'bg-canvas', mark: 'text-muted' },
  warn: { icon: TriangleAlert, box: 'border-warn/25 bg-warn/6', mark: 'text-warn' },
  bad: { icon: CircleAlert, box: 'border-bad/25 bg-bad/6', mark: 'text-bad' },
}

interface NoticeProps {
  tone: keyof typeof TONES
  title?: string
  action?: ReactNode
  children: ReactNode
}

export function Notice({ tone, title, action, children }: NoticeProps): ReactNode {
  const { icon: Icon, box, mark } = TONES[tone]
  return (
    <div role={tone === 'bad' ? 'alert' : 'status'} className={cx('flex gap-2.5 rounded-lg border px-3 py-2', box)}>
      <Icon size={14} className={cx('mt-0.75', mark)} />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className="font-medium">{title}</p>}
        <div className={cx(title && 'text-muted')}>{children}</div>
      </div>
      {action && <div className="self-center">{action}</div>}
    </div>
  )
}
