// Whatever moves the focus late, after a timer or an answer from the core, may find the user busy elsewhere.

export function isTyping(): boolean {
  return document.activeElement?.matches('input, textarea') ?? false
}

/** Radix reports a closed dialog or menu a moment later. The first of `places` that is left gets a focus that was lost. */
export function returnFocus(closed: Event, places: (Element | null)[]): void {
  closed.preventDefault()
  if (document.activeElement !== document.body) return
  const place = [...places, document.querySelector('main')].find((one) => one?.isConnected && one !== document.body)
  if (place instanceof HTMLElement) place.focus({ preventScroll: true })
}
