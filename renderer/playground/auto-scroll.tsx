import { ArrowDown } from 'lucide-react'
import { type ReactNode, type Ref, useImperativeHandle, useLayoutEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'

const NEAR_END_PX = 24

export interface AutoScrollHandle {
  toEnd: () => void
}

interface AutoScrollProps {
  ref?: Ref<AutoScrollHandle>
  label: string
  className?: string
  children: ReactNode
}

/** Keeps the end of growing content in view, until the reader scrolls up. */
export function AutoScroll({ ref, label, className, children }: AutoScrollProps): ReactNode {
  const { t } = useTranslation()
  const viewport = useRef<HTMLDivElement>(null)
  const content = useRef<HTMLDivElement>(null)
  const last = useRef({ top: 0, following: true })
  const [away, setAway] = useState(false)

  function toEnd(): void {
    last.current.following = true
    viewport.current?.scrollTo({ top: viewport.current.scrollHeight })
  }
  useImperativeHandle(ref, () => ({ toEnd }))

  useLayoutEffect(() => {
    const box = viewport.current
    if (!box || !content.current) return undefined
    const track = (): void => {
      const { scrollTop: top, scrollHeight, clientHeight } = box
      const gap = scrollHeight - clientHeight - top
      const following = top < last.current.top ? gap < 2 : last.current.following || gap < NEAR_END_PX
      last.current = { top, following }
      setAway(!following)
    }
    const observer = new ResizeObserver(() => {
      if (!last.current.following) return
      box.scrollTop = box.scrollHeight
      last.current.top = box.scrollTop
    })
    observer.observe(box)
    observer.observe(content.current)
    box.addEventListener('scroll', track)
    return () => {
      observer.disconnect()
      box.removeEventListener('scroll', track)
    }
  }, [])

  return (
    <div className={cx('relative flex min-h-0 grow flex-col', className)}>
      <div
        ref={viewport}
        role="group"
        aria-label={label}
        tabIndex={0}
        className={cx('relative grow overflow-y-auto -outline-offset-2', !away && '[overflow-anchor:none]')}
      >
        <div ref={content}>{children}</div>
      </div>
      {away && (
        <Button
          icon={ArrowDown}
          aria-label={t('playground.toEnd')}
          onClick={toEnd}
          className="absolute inset-x-0 bottom-2 mx-auto"
        />
      )}
    </div>
  )
}
