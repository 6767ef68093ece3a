// Catches what cannot even be sent. The rules themselves are the core's, and its errors land on the same fields.
import { z } from 'zod'
import type wording from '#locales/en/form.json'
import { isNumberOrBlank } from '#renderer/core/number-in.ts'
import { MAX_KEYS } from '#shared/limits.ts'
import type { ProtocolInfo } from '#shared/catalog.ts'
import { USER_RATES } from '#shared/facts.ts'
import type { ModelView } from '#shared/models.ts'
import { TOKEN_FACTS } from './fact-values.ts'
import { placeholderIn } from './presets.ts'
import {
  chosenProtocol,
  type ConnectionValues,
  type FormValues,
  keyCount,
  lacksKey,
  optionValue,
  type SavedCredentials,
} from './values.ts'

/** A message is a key, worded when it is shown, so that it follows the language. */
export type Problem = keyof typeof wording.problem

type Refuse = (message: Problem, ...path: (string | number)[]) => void

export function schemaOf<Values>(check: (values: Values, refuse: Refuse) => void): z.ZodType<Values, Values> {
  return z
    .custom<Values>()
    .superRefine((values, context) =>
      check(values, (message, ...path) => context.addIssue({ code: 'custom', message, path })),
    )
}

export function checkConnection(values: ConnectionValues, refuse: Refuse, saved?: SavedCredentials): void {
  if (!values.base_url.trim()) refuse('base_url', 'base_url')
  if (placeholderIn(values.base_url)) refuse('placeholder', 'base_url')
  if (lacksKey(values, saved)) refuse(values.key_is_variable ? 'variable' : 'key', 'key')
  if (keyCount(values, saved) > MAX_KEYS) refuse('too_many_keys', 'key')
  const names = values.headers.map(({ name }) => name.trim().toLowerCase())
  for (const [index, { value, stored }] of values.headers.entries()) {
    const name = names[index]
    if (!name && value) refuse('header_name', 'headers', index, 'name')
    if (name && names.indexOf(name) < index) refuse('header_repeated', 'headers', index, 'name')
    if (name && !stored && !value.trim()) refuse('header_value', 'headers', index, 'value')
  }
}

export function formSchema(protocols: ProtocolInfo[], saved?: ModelView): z.ZodType<FormValues, FormValues> {
  return schemaOf<FormValues>((values, refuse) => {
    if (!values.provider) checkConnection(values, refuse, saved)
    for (const field of ['model', 'name'] as const) {
      if (!values[field].trim()) refuse(field, field)
    }
    for (const field of ['temperature', 'max_output_tokens'] as const) {
      if (values.kind === 'chat' && !isNumberOrBlank(values[field])) refuse('number', field)
    }
    for (const name of [...TOKEN_FACTS, ...USER_RATES]) {
      if (!isNumberOrBlank(values.facts[name])) refuse('number', 'facts', name)
    }
    const protocol = chosenProtocol(protocols, values)
    for (const { key, control } of protocol.options) {
      const text = values.options[protocol.id]?.[key]?.trim()
      if (text && optionValue(control, text) === undefined) {
        refuse(control.type === 'json' ? 'json' : 'number', 'options', protocol.id, key)
      }
    }
  })
}
