// An error's hint is worded for the window too, so the command line adds the command or the flag to use.
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import { PROTOCOLS } from '#main/protocols/table.ts'
import type { ModelbayError } from '#shared/errors.ts'

const STEPS: Partial<Record<ModelbayError['code'], string>> = {
  MODEL_CONFIG_NOT_FOUND: 'See `modelbay list` and `modelbay route list`.',
  MODEL_CONFIG_VERIFICATION_REQUIRED: 'Run `modelbay verify NAME`.',
  MODEL_CONFIG_DISABLED: 'Run `modelbay enable NAME`.',
  MODEL_KEY_REQUIRED: 'Add --key-stdin, --key-env VARIABLE or --no-key.',
  MODEL_NO_DEFAULT: 'Add -m NAME, or run `modelbay default NAME`. `modelbay list` shows your models.',
  MODEL_PROTOCOL_UNSUPPORTED: `The protocols are ${PROTOCOLS.map(({ nickname }) => nickname).join(', ')}.`,
  PROVIDER_NOT_FOUND: 'See `modelbay provider list`.',
  WORKSPACE_NOT_FOUND: 'See `modelbay workspace list`.',
}

export function nextStep(error: ModelbayError, isDebugging: boolean): string | undefined {
  if (error.code === 'BACKUP_LOCKED' && !error.details.reason) return 'Add --passphrase-stdin.'
  if (error.details.reason === 'provider_has_models') return 'Add --force to delete them too.'
  const record = debugRecordOf(error)
  const hasMoreToShow = !isDebugging && record?.status && record.said
  return hasMoreToShow ? 'Add --debug to see what the endpoint said.' : STEPS[error.code]
}
