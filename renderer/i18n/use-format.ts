import { useTranslation } from 'react-i18next'
import { formatDuration } from '#shared/duration.ts'

interface Format {
  day: (iso: string) => string
  moment: (iso: string) => string
  latency: (ms: number) => string
  size: (bytes: number) => string
}

function formatIn(language: string): Format {
  const day = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' })
  const moment = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'short' })
  return {
    day: (iso) => day.format(new Date(iso)),
    moment: (iso) => moment.format(new Date(iso)),
    size: (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`),
    latency: formatDuration,
  }
}

/** Shared, because a date format is slow to build and every cell of a table asks for one. */
const FORMATS = new Map<string, Format>()

export function useFormat(): Format {
  const { language } = useTranslation().i18n
  const format = FORMATS.get(language) ?? formatIn(language)
  FORMATS.set(language, format)
  return format
}
