import { useMutation } from '@tanstack/react-query'
import { CircleCheck } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { ModelKind } from '#shared/models.ts'
import { matcherOf, type NameMap } from '#shared/name-maps.ts'
import { TargetOptions } from './choice-options.tsx'
import { useTokens } from './queries.ts'

interface MapNameProps {
  token: string
  askedFor: string
  /** Of the model that the call needed. */
  kind: ModelKind
}

/** Adds a map for an unknown name that a token asked for. Hidden if the token is gone, or no model could answer. */
export function MapNameButton({ token: name, askedFor, kind }: MapNameProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const token = useTokens().find((each) => each.name === name)
  const offered = useChoices(kind).find(
    (choice) =>
      token?.models?.some((listed) => listed === choice.name || (choice.is_default && listed === 'default')) ?? true,
  )
  const [chosen, setChosen] = useState<string>()
  const target = chosen ?? (offered?.is_default ? 'default' : offered?.name)
  const save = useMutation({ mutationFn: (maps: NameMap[]) => api.gateway.editToken({ workspace, name, maps }) })
  if (!token || !target) return null

  const mapped = token.maps.find(({ pattern }) => matcherOf(pattern)(askedFor))
  if (mapped) {
    return (
      <p role="status" className="flex gap-1.5">
        <CircleCheck size={14} className="mt-0.75 text-good" />
        {t(mapped.target === 'default' ? 'gateway.maps.mappedToDefault' : 'gateway.maps.mapped', {
          token: name,
          target: mapped.target,
        })}
      </p>
    )
  }
  return (
    <div className="space-y-2">
      <div className="grid grid-cols-[minmax(0,18rem)_auto] justify-start gap-2">
        <Select
          aria-label={t('gateway.maps.choose')}
          value={target}
          onChange={(event) => setChosen(event.target.value)}
        >
          <TargetOptions present={target} kinds={[kind]} />
        </Select>
        <Button
          variant="primary"
          disabledReason={save.isPending && t('common.working')}
          onClick={() => save.mutate([...token.maps, { pattern: askedFor, target }])}
        >
          {t('gateway.maps.submit')}
        </Button>
      </div>
      <ErrorNotice error={save.error} />
    </div>
  )
}
