import { memo, type ReactNode } from 'react'
import { runsOf } from './runs.ts'

/** Plain text of any length. Only the runs that are in view are laid out. */
export const LongText = memo(function LongText({ text }: { text: string }): ReactNode {
  return (
    <div className="lazy-children wrap-anywhere whitespace-pre-wrap">
      {runsOf(text).map((run, index) => (
        <div key={index}>{run}</div>
      ))}
    </div>
  )
})
