import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useChoices } from '#renderer/routes/use-choices.ts'
import type { ModelKind } from '#shared/models.ts'
import { ROLE_NAMES, roleNamed, ROLES } from '#shared/roles.ts'

const ALL_KINDS = ['chat', 'embedding'] as const

export function ChoiceOptions({ kind }: { kind?: ModelKind }): ReactNode {
  return useChoices(kind).map(({ name, label }) => (
    <option key={name} value={name}>
      {label}
    </option>
  ))
}

interface TargetOptionsProps {
  /** It is offered even while it is out of service. */
  present: string
  kinds?: readonly ModelKind[]
}

/** What a token's fallback or map may lead to: a role, a model or a route. */
export function TargetOptions({ present, kinds = ALL_KINDS }: TargetOptionsProps): ReactNode {
  const { t } = useTranslation()
  const embedders = useChoices('embedding')
  const isListed = [...useChoices(), ...embedders].some(({ name }) => name === present)
  return (
    <>
      {kinds.includes('chat') &&
        ROLES.map((role) => (
          <option key={role} value={ROLE_NAMES[role]}>
            {t(`gateway.roles.${role}.option`)}
          </option>
        ))}
      {present && !isListed && !roleNamed(present) && <option>{present}</option>}
      {kinds.includes('chat') && <ChoiceOptions />}
      {kinds.includes('embedding') && embedders.length > 0 && (
        <optgroup label={t('gateway.maps.embedding')}>
          <ChoiceOptions kind="embedding" />
        </optgroup>
      )}
    </>
  )
}
