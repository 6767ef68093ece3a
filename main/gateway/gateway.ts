import type { Changes } from '#main/events/changes.ts'
import { isLoopback, portOf } from '#main/net/address.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { GatewayState } from '#shared/gateway.ts'
import { sweepKeptTurns } from './continuity/sweep.ts'
import type { startGateway } from './server.ts'
import { type Grant, hashOf, newSecret } from './tokens.ts'

type ServerParts = Parameters<typeof startGateway>[0]
type Server = Awaited<ReturnType<typeof startGateway>>
type Choice = Pick<GatewayState, 'enabled' | 'port'>

interface Guest extends Omit<Grant, 'fallback'> {
  /** A model's or a route's name. Without one, the workspace's default. */
  model: string | undefined
}

/** Keeps the gateway's server in step with its settings. */
export class Gateway {
  readonly #parts: ServerParts
  readonly #settings: SettingsService
  readonly #changes: Changes
  readonly #ownPorts = new Set<number>()
  /** Holds in this process, in place of the settings, until the user configures the gateway. */
  #override: Choice | undefined
  #listening: { server: Server; askedPort: number } | undefined
  #failure: ModelbayError | undefined
  #turns: Promise<unknown> = Promise.resolve()
  #stopFollowing: (() => void) | undefined
  #stopSweeping: (() => void) | undefined

  constructor(parts: ServerParts, settings: SettingsService, changes: Changes) {
    this.#parts = parts
    this.#settings = settings
    this.#changes = changes
  }

  async state(): Promise<GatewayState> {
    await this.#turns
    const url = this.#listening?.server.url ?? null
    const { enabled, port } = await this.#choice()
    return { enabled, port: url ? portOf(new URL(url)) : port, url, error: this.#failure?.toJSON() ?? null }
  }

  /** A port that cannot be had is saved all the same, and the state says why nothing listens. */
  async configure({ enabled, port }: Partial<Choice>): Promise<GatewayState> {
    await this.#settings.update({ gateway_enabled: enabled ?? this.#override?.enabled, gateway_port: port })
    this.#override = undefined
    if (this.#stopFollowing) this.#catchUp()
    this.#changes.announce('gateway')
    return this.state()
  }

  /** For hosts that stay up. */
  follow(): void {
    // Kept turns expire also while the gateway is off.
    this.#stopSweeping ??= sweepKeptTurns(this.#parts.platform.home, this.#parts.log)
    this.#stopFollowing ??= this.#changes.subscribe(({ topic }) => {
      if (topic === 'settings' || topic === 'store') this.#catchUp()
    })
    this.#catchUp()
  }

  /** Turns it on for this process alone. Port 0 is any free one. */
  async listenOn(port: number): Promise<void> {
    this.#override = { enabled: true, port }
    this.follow()
    await this.#turns
    if (this.#failure) throw this.#failure
  }

  /** A server apart, on a free port, for one new token that is never stored and falls back to the guest's model. */
  async openFor({ name, workspace, model: named }: Guest): Promise<Server & { token: string; model: string }> {
    const ref = named === undefined || named === 'default' ? undefined : { name: named }
    const [first] = await this.#parts.dispatcher.resolve({ workspace, model: ref }, 'chat')
    if (!first) throw new ModelbayError('MODEL_CONFIG_DISABLED')
    const model = ref?.name.normalize() ?? first.name
    const route = (await this.#parts.routes.list(workspace)).find((candidate) => candidate.name === model)
    const grant: Grant = { name, workspace, fallback: { id: (route ?? first).id } }
    const token = newSecret()
    const hash = hashOf(token)
    const authenticate = (secret: string): Grant | undefined => (hashOf(secret) === hash ? grant : undefined)
    return { ...(await this.#start({ ...this.#parts, authenticate }, 0)), token, model }
  }

  /** Whether a request to `url` would come back to Modelbay, in this process or in one that follows the settings. */
  async isAt(url: URL): Promise<boolean> {
    const port = portOf(url)
    const { gateway_enabled, gateway_port } = await this.#settings.get()
    const isChosen = gateway_enabled && gateway_port === port && !this.#failure
    return (isChosen || this.#ownPorts.has(port)) && isLoopback(url.hostname)
  }

  async close(): Promise<void> {
    this.#stopSweeping?.()
    this.#stopFollowing?.()
    await this.#turns
    await this.#stop()
  }

  async #choice(): Promise<Choice> {
    const { gateway_enabled, gateway_port } = await this.#settings.get()
    return this.#override ?? { enabled: gateway_enabled, port: gateway_port }
  }

  #catchUp(): void {
    this.#turns = this.#turns
      .then(() => this.#apply())
      .catch((err: unknown) => this.#parts.log.warn({ err }, 'The gateway could not follow its settings'))
  }

  async #apply(): Promise<void> {
    const { enabled, port } = await this.#choice()
    if (enabled ? this.#listening?.askedPort === port : !this.#listening && !this.#failure) return
    await this.#stop()
    try {
      if (enabled) this.#listening = { server: await this.#start(this.#parts, port), askedPort: port }
      this.#failure = undefined
    } catch (thrown) {
      this.#failure = asModelbayError(thrown)
    }
    this.#changes.announce('gateway')
  }

  async #start(parts: ServerParts, askedPort: number): Promise<Server> {
    const server = await (await import('./server.ts')).startGateway(parts, askedPort)
    const port = portOf(new URL(server.url))
    this.#ownPorts.add(port)
    return { url: server.url, close: () => server.close().finally(() => this.#ownPorts.delete(port)) }
  }

  async #stop(): Promise<void> {
    const server = this.#listening?.server
    this.#listening = undefined
    await server?.close()
  }
}
