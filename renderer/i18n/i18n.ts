import { createInstance } from 'i18next'
import { initReactI18next } from 'react-i18next'
import type { Settings } from '#shared/settings.ts'
import { en } from './en.ts'
import { zh } from './zh.ts'

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en }
  }
}

function languageFor(choice: Settings['language']): string {
  if (choice !== 'system') return choice
  return navigator.language.startsWith('zh') ? 'zh-CN' : 'en'
}

/** Both languages write numbers alike. */
const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 10 })

function withSeparators(value: unknown): string {
  return typeof value === 'number' ? NUMBER.format(value) : String(value)
}

const i18n = createInstance().use(initReactI18next)

i18n.on('languageChanged', (language) => {
  document.documentElement.lang = language
})

void i18n.init({
  lng: languageFor('system'),
  resources: { en: { translation: en }, 'zh-CN': { translation: zh } },
  // React escapes what it renders, so this hook is free to give every number its separators.
  interpolation: { useRawValueToEscape: true, escape: withSeparators },
})

/** Applies the language, and follows changes of the system's language until the returned function is called. */
export function followLanguage(choice: Settings['language']): () => void {
  const apply = (): void => void i18n.changeLanguage(languageFor(choice))
  apply()
  addEventListener('languagechange', apply)
  return () => removeEventListener('languagechange', apply)
}
