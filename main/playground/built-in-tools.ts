import type { RunnableTool } from '#main/client/run-tools.ts'
import type { Setup } from '#shared/playground.ts'
import { calculate, CALCULATOR_SYNTAX } from './calculator.ts'

export const BUILT_IN: Record<Setup['built_in_tools'][number], RunnableTool> = {
  clock: {
    name: 'clock',
    description: 'Tells the current date and time.',
    parameters: {
      type: 'object',
      properties: {
        time_zone: { type: 'string', description: "An IANA name such as Asia/Tokyo. Leave it out for the user's own." },
      },
    },
    safe: true,
    async run({ time_zone }) {
      const timeZone = typeof time_zone === 'string' && time_zone !== '' ? time_zone : undefined
      const format = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeStyle: 'long', timeZone })
      const now = new Date()
      return `${format.format(now)} (${format.resolvedOptions().timeZone}; ${now.toISOString()})`
    },
  },
  calculator: {
    name: 'calculator',
    description: `Works out an arithmetic expression. It knows: ${CALCULATOR_SYNTAX}`,
    parameters: {
      type: 'object',
      properties: { expression: { type: 'string', description: 'For example (2 + 3) * sqrt(16)' } },
      required: ['expression'],
    },
    safe: true,
    async run({ expression }) {
      if (typeof expression !== 'string') throw new Error('"expression" must be a string.')
      const result = calculate(expression)
      // Written in full, a rounded result would pass for an exact one.
      return Math.abs(result) > Number.MAX_SAFE_INTEGER ? `about ${result.toExponential()}` : String(result)
    },
  },
}
