import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'

interface Format {
  day: (iso: string) => string
  moment: (iso: string) => string
  latency: (ms: number) => string
  size: (bytes: number) => string
}

export function useFormat(): Format {
  const { language } = useTranslation().i18n
  return useMemo(() => {
    const day = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' })
    const moment = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'short' })
    return {
      day: (iso) => day.format(new Date(iso)),
      moment: (iso) => moment.format(new Date(iso)),
      size: (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`),
      latency: (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`),
    }
  }, [language])
}
