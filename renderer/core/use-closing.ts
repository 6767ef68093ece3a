import { useEffect, useRef } from 'react'

/** Gives a signal for a call that should end when its dialog closes. */
export function useClosing(): () => AbortSignal {
  const latest = useRef<AbortController>(null)
  useEffect(() => () => latest.current?.abort(), [])
  return () => (latest.current = new AbortController()).signal
}
