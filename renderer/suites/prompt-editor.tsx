import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Chip } from '#renderer/ui/chip.tsx'
import { Textarea } from '#renderer/ui/controls.tsx'
import type { PromptMessage, SuitePrompt } from '#shared/suite-file.ts'

/** What a suite with no prompts sends. */
const PLAIN_PROMPT = '{{prompt}}'

interface PromptEditorProps {
  prompts: SuitePrompt[]
  onChange: (prompts: SuitePrompt[]) => void
}

export function PromptEditor({ prompts: given, onChange }: PromptEditorProps): ReactNode {
  const { t } = useTranslation()
  const prompts = given.length > 0 ? given : [PLAIN_PROMPT]
  return (
    <section aria-label={t('suites.edit.prompts')} className="space-y-2">
      <div className="flex items-center gap-3">
        <h2 className="font-semibold">{t('suites.edit.prompts')}</h2>
        <p className="flex-1 text-xs text-muted">{t('suites.edit.promptsHelp', { example: '{{name}}' })}</p>
        <Button icon={Plus} onClick={() => onChange([...prompts, prompts.at(-1) ?? PLAIN_PROMPT])}>
          {t('suites.edit.addPrompt')}
        </Button>
      </div>
      {prompts.map((prompt, index) => (
        <div key={index} className="flex gap-1 rounded-xl border bg-canvas p-2">
          <Messages prompt={prompt} n={index + 1} onChange={(next) => onChange(prompts.with(index, next))} />
          {prompts.length > 1 && (
            <Button
              variant="ghost"
              icon={X}
              aria-label={t('suites.edit.removePrompt', { n: index + 1 })}
              onClick={() => onChange(prompts.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
    </section>
  )
}

interface MessagesProps {
  prompt: SuitePrompt
  n: number
  onChange: (prompt: SuitePrompt) => void
}

function Messages({ prompt, n, onChange }: MessagesProps): ReactNode {
  const { t } = useTranslation()
  const messages: PromptMessage[] = typeof prompt === 'string' ? [{ role: 'user', content: prompt }] : prompt
  const change = (index: number, message: PromptMessage): void =>
    onChange(typeof prompt === 'string' ? message.content : prompt.with(index, message))
  const hasSystem = messages.some(({ role }) => role === 'system')
  return (
    <div className="grid min-w-0 flex-1 grid-cols-[4.5rem_minmax(0,1fr)_auto] items-start gap-y-1.5">
      {messages.map(({ role, content }, index) => (
        <div key={index} className="col-span-3 grid grid-cols-subgrid items-start">
          <span className="py-2 pl-2 text-xs text-muted">{t(`suites.role.${role}`)}</span>
          <Textarea
            aria-label={t('suites.edit.message', { n, role: t(`suites.role.${role}`) })}
            value={content}
            onChange={({ target }) => change(index, { role, content: target.value })}
            className="field-sizing-content max-h-48 resize-none"
          />
          <div className="mt-1 ml-2 empty:hidden">
            {role === 'system' && messages.length > 1 && (
              <Chip onClick={() => onChange(messages.toSpliced(index, 1))}>{t('suites.edit.removeSystem')}</Chip>
            )}
            {!hasSystem && index === 0 && (
              <Chip onClick={() => onChange([{ role: 'system', content: '' }, ...messages])}>
                {t('suites.edit.addSystem')}
              </Chip>
            )}
          </div>
        </div>
      ))}
    </div>
  )
}
