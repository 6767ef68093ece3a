import { type ReactNode, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { LongText } from '#renderer/playground/long-text.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import type { Captured, CapturedReply, CapturedRequest } from '#shared/capture.ts'
import { parseExactJson } from '#shared/json.ts'

/** Indenting something deeply nested multiplies its size. */
const MAX_INDENTED_LENGTH = 8_000_000

function indented(text: string): string {
  try {
    const pretty = JSON.stringify(parseExactJson(text), null, 2) ?? text
    return pretty.length > MAX_INDENTED_LENGTH ? text : pretty
  } catch {
    return text
  }
}

function RawMessage({ message }: { message: CapturedRequest | CapturedReply }): ReactNode {
  const { t } = useTranslation()
  const { headers, body } = message
  const text = useMemo(() => indented(body.text), [body.text])
  return (
    <div className="space-y-1 font-mono text-xs/5">
      <Fold className="wrap-anywhere" summary={'url' in message ? `POST ${message.url}` : `HTTP ${message.status}`}>
        <LongText
          text={Object.entries(headers)
            .map(([name, value]) => `${name}: ${value}`)
            .join('\n')}
        />
      </Fold>
      {body.is_cut && <p className="font-sans text-warn">{t('capture.cut')}</p>}
      <LongText text={text} />
    </div>
  )
}

/** Gives the picker and the chosen body apart, since they go in a pane's head and in its scrolling part. */
export function useRawBodies({ client, requests }: Captured): { picker: ReactNode; body: ReactNode } {
  const { t } = useTranslation()
  const [chosen, choose] = useState(0)
  const choices = [
    { label: t('capture.raw.client'), message: client.request },
    ...requests.flatMap(({ request, reply }, at) => [
      { label: t('capture.raw.request', { nth: at + 1 }), message: request },
      { label: t('capture.raw.reply', { nth: at + 1 }), message: reply },
    ]),
    { label: t('capture.raw.answer'), message: client.reply },
  ]
  const message = choices[chosen]?.message
  return {
    picker: (
      <>
        <Select
          quiet
          aria-label={t('capture.raw.choose')}
          className="min-w-0"
          value={chosen}
          onChange={(event) => choose(Number(event.target.value))}
        >
          {choices.map(({ label }, at) => (
            <option key={at} value={at}>
              {label}
            </option>
          ))}
        </Select>
        <CopyButton label={t('capture.raw.copy')} text={message?.body.text ?? ''} />
      </>
    ),
    body: message ? <RawMessage message={message} /> : <p className="text-muted">{t('capture.raw.none')}</p>,
  }
}
