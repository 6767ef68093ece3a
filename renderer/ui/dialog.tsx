import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from './button.tsx'
import { cx } from './cx.ts'
import { returnFocus } from './focus.ts'

const SHAPES = {
  sheet: 'inset-y-2 right-2 w-140',
  wideSheet: 'inset-y-2 right-2 w-[clamp(40rem,55vw,60rem)]',
  box: 'inset-x-0 top-[12vh] mx-auto max-h-[80vh] w-140',
  alert: 'inset-x-0 top-[24vh] mx-auto max-h-[72vh] w-104',
}

/** What had the focus before each dialog, nearest first, since one dialog can give way to another. */
const OPENERS = new WeakMap<Element, Element[]>()

function openersNow(): Element[] {
  const focused = document.activeElement ?? document.body
  return [focused, ...(OPENERS.get(focused.closest('[aria-modal]') ?? focused) ?? [])]
}

interface DialogProps {
  title: string
  shape: keyof typeof SHAPES
  /** For a form, where a stray click outside must not lose what was typed. */
  holdsInput?: boolean
  onClose: () => void
  children: ReactNode
}

/** Open for as long as it is rendered. */
export function Dialog({ title, shape, holdsInput = false, onClose, children }: DialogProps): ReactNode {
  const { t } = useTranslation()
  const [openers] = useState(openersNow)
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Radix's own overlay injects a style element, which the content security policy forbids. */}
        <div className="fixed inset-0 z-30 bg-scrim" />
        <Radix.Content
          ref={(content) => {
            if (content) OPENERS.set(content, openers)
          }}
          role={shape === 'alert' ? 'alertdialog' : 'dialog'}
          aria-modal
          aria-describedby={undefined}
          onInteractOutside={(event) => holdsInput && event.preventDefault()}
          onCloseAutoFocus={(event) => returnFocus(event, openers)}
          className={cx(
            'fixed z-30 flex max-w-[calc(100vw-1rem)] flex-col rounded-xl border bg-surface shadow-2xl outline-none',
            'motion-safe:animate-appear',
            SHAPES[shape],
          )}
        >
          <Radix.Title className="h-12 shrink-0 truncate border-b pr-12 pl-5 text-[14px]/12 font-semibold">
            {title}
          </Radix.Title>
          {children}
          <Button
            variant="ghost"
            icon={X}
            aria-label={t('common.close')}
            onClick={onClose}
            className="absolute top-2 right-2"
          />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}
