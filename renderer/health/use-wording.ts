import { useTranslation } from 'react-i18next'
import { useProtocolLabel, useSettings } from '#renderer/core/queries.ts'
import { HealthWording } from '#shared/health-wording.ts'

export function useHealthWording(): HealthWording {
  return new HealthWording(useTranslation().i18n.language, useSettings(), useProtocolLabel())
}
