import type { App } from '#main/app.ts'

/** For work that an event starts and nobody awaits. */
export function inBackground(app: App, work: Promise<unknown>): void {
  work.catch((err: unknown) => app.log.error({ err }, 'The desktop could not follow an event'))
}
