import { app as electron } from 'electron'
import en from '#locales/en/desktop.json' with { type: 'json' }
import zh from '#locales/zh-CN/desktop.json' with { type: 'json' }
import zhErrors from '#locales/zh-CN/errors.json' with { type: 'json' }
import { reasons as zhReasons } from '#locales/zh-CN/reasons/index.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import { moneyFormat } from '#shared/money.ts'
import type { Settings } from '#shared/settings.ts'
import type { Spend } from '#shared/spend.ts'

export type Words = typeof en

function isChinese(language: Settings['language']): boolean {
  return (language === 'system' ? electron.getLocale() : language).startsWith('zh')
}

export function languageOf({ language }: Settings): 'en' | 'zh-CN' {
  return isChinese(language) ? 'zh-CN' : 'en'
}

export function wordsIn(language: Settings['language']): Words {
  return isChinese(language) ? zh : en
}

export function fill(sentence: string, params: ErrorInfo['params']): string {
  return sentence.replaceAll(/{{(\w+)}}/g, (_, name: string) => String(params[name]))
}

export function wordSpend(
  { requests, cost_usd, estimated_cost_usd, unpriced_requests }: Spend,
  settings: Settings,
): string {
  const { tray } = wordsIn(settings.language)
  if (cost_usd === null) return requests === 0 ? tray.noCalls : tray.spendUnknown
  const language = languageOf(settings)
  return fill(unpriced_requests > 0 ? tray.spendInPart : tray.spend, {
    amount: `${estimated_cost_usd ? '≈' : ''}${moneyFormat(settings, language)(cost_usd)}`,
    unpriced: unpriced_requests.toLocaleString(language),
  })
}

/** By default in the system's language, for when the store that holds the setting could not be opened. */
export function wordFailure(
  { code, message, hint, reason, params }: ErrorInfo,
  language: Settings['language'] = 'system',
): { message: string; detail: string } {
  if (!isChinese(language)) return { message, detail: `${hint}\n\n${code}` }
  const reasons: Record<string, string | undefined> = zhReasons
  const sentence = (reason && reasons[reason]) ?? zhErrors[code].hint
  return { message: zhErrors[code].message, detail: `${fill(sentence, params)}\n\n${code}` }
}
