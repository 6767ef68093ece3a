// Uses a Modelbay from outside, as its users do.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { type ContractServer, GREETING, MODEL_ID } from '#e2e/support/contract-server/index.ts'
import type { Scratch } from '#e2e/support/scratch.ts'
import { demand, outputOf } from './gate.ts'

/** A program, and the arguments that come before Modelbay's own. */
export type Command = [string, ...string[]]

/** The desktop app as a command line. On Windows, Electron refuses arguments after a URL unless `--` has come first. */
export function desktopCommand(...executable: Command): Command {
  return [...executable, '--']
}

export interface Endpoint {
  protocol: string
  base_url: string
  model: string
  key: string
}

export class Modelbay {
  readonly #command: Command
  readonly #options: { cwd: string; env: NodeJS.ProcessEnv; timeout: number }

  constructor(command: Command, scratch: Scratch) {
    this.#command = command
    this.#options = { cwd: scratch.home, env: { ...process.env, ...scratch.env }, timeout: 600_000 }
  }

  run(args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
    const [program, ...leading] = this.#command
    return outputOf(program, [...leading, ...args], { ...this.#options, env: { ...this.#options.env, ...env } })
  }

  /** Fails unless the text, stream and JSON probes all pass. */
  async addAndVerify(name: string, { protocol, base_url, model, key }: Endpoint): Promise<void> {
    const flags = ['--protocol', protocol, '--base-url', base_url, '--model', model, '--key-env', 'ENDPOINT_KEY']
    await this.run(['add', name, ...flags], { ENDPOINT_KEY: key })
    await this.run(['verify', name, '--activate'])
  }

  setUpAt(server: ContractServer): Promise<void> {
    const protocol = 'anthropic_messages'
    const endpoint = { protocol, base_url: server.baseUrl(protocol), model: MODEL_ID, key: String(server.key) }
    return this.addAndVerify('contract', endpoint)
  }

  async checkAnswers(): Promise<void> {
    const reply = await this.run(['ask', 'Say hello.'])
    demand(reply.trim() === GREETING, `\`modelbay ask\` printed ${JSON.stringify(reply)}, not the server's reply.`)
  }

  async checkServesWindow(): Promise<void> {
    const [program, ...leading] = this.#command
    const child = spawn(program, [...leading, 'serve', '--json'], {
      ...this.#options,
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    const closed = once(child, 'close')
    try {
      const { value: line = '{}' } = await createInterface(child.stdout)[Symbol.asyncIterator]().next()
      const { admin_url } = JSON.parse(line) as { admin_url?: string }
      demand(admin_url, '`modelbay serve` printed no address.')
      const page = await (await fetch(admin_url)).text()
      const assets = [...page.matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, path]) => String(path))
      demand(assets.length > 0, 'The served page loads no script.')
      for (const path of assets) {
        const { ok, headers } = await fetch(new URL(path, admin_url))
        demand(ok && /javascript|css/.test(headers.get('content-type') ?? ''), `The window's ${path} is not served.`)
      }
    } finally {
      child.kill()
      await closed
    }
  }
}
