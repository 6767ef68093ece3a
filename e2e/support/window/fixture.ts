import { test as base, expect, type Page, type Response } from '@playwright/test'
import { type ContractServer, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { makeScratch, type Scratch } from '#e2e/support/scratch.ts'
import { type Host, launchElectron, runCommand, serveTo } from './hosts.ts'
import { Seed } from './seed.ts'

interface Fixtures {
  scratch: Scratch
  server: ContractServer
  /** The host's environment, besides the scratch one. */
  variables: Record<string, string>
  host: Host
  /** The window on an empty store. A console error, an exception or a CSP violation in it fails the test. */
  ui: Page
  seed: Seed
  /** The command line on the window's store, with the contract server's key in `TEST_KEY`. */
  modelbay: (...args: string[]) => Promise<unknown>
}

/** A browser logs each refusal by the core as an error, though the window expects and shows it. */
const REFUSAL = /^Failed to load resource: the server responded with a status of (409|422)/

/** A call may have expired, and any read can cross the removal of its workspace. */
async function mayBeGone(response: Response): Promise<boolean> {
  if (response.url().endsWith('/rpc/activity/call')) return true
  // A page that has been left no longer has the body.
  const body = await response.text().catch(() => undefined)
  return body === undefined ? response.url().includes('/rpc/') : body.includes('WORKSPACE_NOT_FOUND')
}

/** So that one preset finds its key in the environment. */
const PRESET_KEY = { DASHSCOPE_API_KEY: TEST_KEY }

/* oxlint-disable no-empty-pattern -- Playwright reads a fixture's needs from this pattern. */
const withWindow = base.extend<Fixtures>({
  async scratch({}, provide) {
    const scratch = await makeScratch()
    await provide(scratch)
    await scratch.remove()
  },
  async server({}, provide) {
    const server = await startContractServer()
    await provide(server)
    await server.close()
  },
  variables: ({}, provide) => provide(PRESET_KEY),
  async host({ page, scratch, variables }, provide) {
    const host = await serveTo(page, { ...scratch.env, ...variables })
    await provide(host)
    await host.close()
  },
  async ui({ host }, provide) {
    const { page } = host
    const faults: string[] = []
    page.on('pageerror', (error) => faults.push(String(error)))
    page.on('console', (message) => {
      const isNotFound = message.text().startsWith('Failed to load resource') && message.text().includes('404')
      if (message.type() === 'error' && !REFUSAL.test(message.text()) && !isNotFound) faults.push(message.text())
    })
    // The console does not say what was not found, so a 404 is judged by its response.
    page.on('response', async (response) => {
      if (response.status() === 404 && !(await mayBeGone(response))) faults.push(`404 from ${response.url()}`)
    })
    await page.addInitScript(() => {
      addEventListener('securitypolicyviolation', (event) => {
        throw new Error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI} in ${event.sourceFile}`)
      })
    })
    await host.load()
    await provide(page)
    // A request that a test is still relaying would fail once the host has closed.
    await page.unrouteAll({ behavior: 'ignoreErrors' })
    expect(faults).toEqual([])
  },
  seed: ({ scratch, server, ui }, provide) => provide(new Seed(scratch, server, ui)),
  modelbay: ({ scratch }, provide) => provide((...args) => runCommand(args, { ...scratch.env, TEST_KEY })),
})

const inElectron = withWindow.extend({
  async host({ scratch, variables }, provide) {
    const host = await launchElectron({ ...scratch.env, ...variables })
    await provide(host)
    await host.close()
  },
})

export const test = process.env.MODELBAY_E2E === 'electron' ? inElectron : withWindow
export { expect }
