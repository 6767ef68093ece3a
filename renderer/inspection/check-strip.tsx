import { LoaderCircle } from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'
import type { CheckId, Finding } from '#shared/inspection.ts'
import { useWording } from './queries.ts'
import { LOOKS, VerdictIcon } from './verdict.tsx'

interface CheckStripProps {
  checks: readonly CheckId[]
  findings: Finding[]
  running?: CheckId | null
}

/** Every check at a glance. The text beside it says the same, so screen readers skip it. */
export function CheckStrip({ checks, findings, running }: CheckStripProps): ReactNode {
  const words = useWording()
  return (
    <div aria-hidden className="flex gap-0.5">
      {checks.map((id) => {
        const verdict = findings.find((finding) => finding.id === id)?.verdict
        return (
          <span
            key={id}
            title={`${words.title(id)} · ${words.say(verdict ?? 'notRun')}`}
            className={cx(
              'grid h-7 w-4.5 place-items-center rounded wide:w-5',
              verdict === 'fault' ? 'bg-bad *:text-surface' : 'border',
              verdict ? verdict !== 'fault' && LOOKS[verdict].box : 'border-dashed border-edge',
            )}
          >
            {verdict && <VerdictIcon verdict={verdict} size={12} />}
            {id === running && <LoaderCircle size={12} className="text-accent motion-safe:animate-spin" />}
          </span>
        )
      })}
    </div>
  )
}
