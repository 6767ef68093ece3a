import type { Changes } from '#main/events/changes.ts'
import { portOf } from '#main/net/address.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { asModelbayError, type ModelbayError } from '#shared/errors.ts'
import type { GatewayState } from '#shared/gateway.ts'
import { settingsSchema } from '#shared/settings.ts'
import { extraAddressOf, leadsToGateway, localAddresses } from './addresses.ts'
import { sweepKeptTurns } from './continuity/sweep.ts'
import type { Meters } from './limits/meters.ts'
import type { startGateway } from './server.ts'
import { sweepExpired } from './sweep.ts'
import type { TemporaryAccess, TemporaryRequest } from './temporary-grant.ts'

type ServerParts = Parameters<typeof startGateway>[0]
type Parts = ServerParts & { meters: () => Promise<Meters> }
type Server = Awaited<ReturnType<typeof startGateway>>
type Choice = Pick<GatewayState, 'enabled' | 'port'>

const ANY_PORT = 0
/** A VPN's or Docker's address may appear only after Modelbay has started. */
const ADDRESS_RETRY_MS = 5000

type TemporaryGateway = Pick<Server, 'url' | 'close'> & Omit<TemporaryAccess, 'authenticate'>

/** Keeps the gateway's server in step with its settings. */
export class Gateway {
  readonly #parts: Parts
  readonly #settings: SettingsService
  readonly #changes: Changes
  readonly #ownPorts = new Set<number>()
  /** Holds in this process, in place of the settings, until the user configures the gateway. */
  #override: Choice | undefined
  #hostOverride: string | null | undefined
  #server: Server | undefined
  #failure: ModelbayError | undefined
  #hostFailure: ModelbayError | undefined
  #hostRetry: NodeJS.Timeout | undefined
  #turns: Promise<unknown> = Promise.resolve()
  #stopFollowing: (() => void) | undefined
  #stopSweeping: (() => void) | undefined
  #stopSweepingExpired: (() => Promise<void>) | undefined

  constructor(parts: Parts, settings: SettingsService, changes: Changes) {
    this.#parts = parts
    this.#settings = settings
    this.#changes = changes
  }

  async state(): Promise<GatewayState> {
    await this.#turns
    const url = this.#server?.url ?? null
    const { enabled, port } = await this.#choice()
    return {
      enabled,
      port: url ? portOf(new URL(url)) : port,
      url,
      error: this.#failure?.toJSON() ?? null,
      host: await this.#host(),
      host_url: this.#server?.extra?.url ?? null,
      host_error: this.#hostFailure?.toJSON() ?? null,
      addresses: localAddresses(),
    }
  }

  /**
   * A move to an unavailable port is refused, and changes nothing. Turning the gateway on is saved even where its
   * port is taken, and the state says why nothing listens.
   */
  async configure({ host, ...change }: Partial<Choice & Pick<GatewayState, 'host'>>): Promise<GatewayState> {
    const address = typeof host === 'string' ? extraAddressOf(host) : host
    const saving = this.#turns.then(async () => {
      if (change.enabled !== undefined || change.port !== undefined) await this.#save(change)
      if (address === undefined) return
      await this.#settings.update({ gateway_host: address })
      this.#hostOverride = undefined
    })
    this.#turns = saving.catch(() => {})
    await saving
    if (this.#stopFollowing) this.#catchUp()
    this.#changes.announce('gateway')
    return this.state()
  }

  /** For hosts that stay up. */
  follow(): void {
    // Kept turns expire also while the gateway is off.
    this.#stopSweeping ??= sweepKeptTurns(this.#parts.platform.home, this.#parts.log)
    this.#stopSweepingExpired ??= sweepExpired(this.#parts)
    this.#stopFollowing ??= this.#changes.subscribe(({ topic }) => {
      if (topic === 'settings' || topic === 'store') this.#catchUp()
    })
    this.#hostRetry ??= setInterval(() => this.#hostFailure && this.#catchUp(), ADDRESS_RETRY_MS).unref()
    this.#catchUp()
  }

  /** Turns it on for this process alone. Port 0 is any free one. What is not given is as in the settings. */
  async listenOn(port?: number, host?: string): Promise<void> {
    if (host !== undefined) this.#hostOverride = extraAddressOf(host)
    this.#override = { enabled: true, port: port ?? (await this.#choice()).port }
    this.follow()
    await this.#turns
    if (this.#failure) throw this.#failure
  }

  /** Starts a separate server on a free port, with one token that is never stored and falls back to `model`. */
  async openFor(request: TemporaryRequest): Promise<TemporaryGateway> {
    const { grantTemporarily } = await import('./temporary-grant.ts')
    const { authenticate, ...access } = await grantTemporarily(this.#parts, await this.#parts.meters(), request)
    this.#stopSweepingExpired ??= sweepExpired(this.#parts)
    const server = await this.#start({ ...this.#parts, authenticate, namesOrigin: undefined }, ANY_PORT)
    return { url: server.url, close: () => server.close(), ...access }
  }

  /** Whether a request to `url` would come back to Modelbay, in this process or in one that follows the settings. */
  async isAt(url: URL): Promise<boolean> {
    const port = portOf(url)
    const { gateway_enabled, gateway_port } = await this.#settings.get()
    const isChosen = gateway_enabled && gateway_port === port && !this.#failure
    return (isChosen || this.#ownPorts.has(port)) && leadsToGateway(url.hostname, await this.#host())
  }

  async close(): Promise<void> {
    this.#stopSweeping?.()
    this.#stopFollowing?.()
    clearInterval(this.#hostRetry)
    await this.#turns
    await Promise.all([this.#replaceServer(undefined), this.#stopSweepingExpired?.()])
  }

  async #choice(): Promise<Choice> {
    const { gateway_enabled, gateway_port } = await this.#settings.get()
    return this.#override ?? { enabled: gateway_enabled, port: gateway_port }
  }

  async #host(): Promise<string | null> {
    return this.#hostOverride === undefined ? (await this.#settings.get()).gateway_host : this.#hostOverride
  }

  #catchUp(): void {
    this.#turns = this.#turns
      .then(() => this.#apply())
      .then(() => this.#applyHost())
      .catch((err: unknown) => this.#parts.log.warn({ err }, 'The gateway could not follow its settings'))
  }

  async #save({ enabled, port }: Partial<Choice>): Promise<void> {
    const before = await this.#choice()
    const target = port ?? (await this.#settings.get()).gateway_port
    const staysOn = this.#stopFollowing && before.enabled && enabled !== false
    const isValid = settingsSchema.shape.gateway_port.safeParse(target).success
    const isMove = staysOn && isValid && target !== before.port && !this.#listensOn(target)
    const moved = isMove ? await this.#start(this.#parts, target) : undefined
    try {
      await this.#settings.update({ gateway_enabled: enabled ?? this.#override?.enabled, gateway_port: port })
    } catch (error) {
      await moved?.close()
      throw error
    }
    this.#override = undefined
    if (moved) await this.#replaceServer(moved)
  }

  /** A new port is opened before the old one is closed, so one that is taken leaves the working server as it is. */
  async #apply(): Promise<void> {
    const { enabled, port } = await this.#choice()
    const isInStep = enabled ? this.#listensOn(port) : !this.#server
    if (isInStep && !this.#failure) return
    try {
      if (!isInStep) await this.#replaceServer(enabled ? await this.#start(this.#parts, port) : undefined)
      this.#failure = undefined
    } catch (thrown) {
      this.#failure = asModelbayError(thrown)
    }
    this.#changes.announce('gateway')
  }

  async #applyHost(): Promise<void> {
    const host = await this.#host()
    const outcome = (): string => `${this.#server?.extra?.url} ${this.#hostFailure?.code}`
    const before = outcome()
    try {
      // Checked again, since the setting may have come from a backup.
      await this.#server?.listenAlsoOn(host && extraAddressOf(host))
      this.#hostFailure = undefined
    } catch (thrown) {
      this.#hostFailure = asModelbayError(thrown)
    }
    if (outcome() !== before) this.#changes.announce('gateway')
  }

  #listensOn(port: number): boolean {
    return this.#server !== undefined && (port === ANY_PORT || port === portOf(new URL(this.#server.url)))
  }

  async #start(parts: ServerParts, askedPort: number): Promise<Server> {
    const server = await (await import('./server.ts')).startGateway(parts, askedPort)
    const port = portOf(new URL(server.url))
    this.#ownPorts.add(port)
    const close = server.close.bind(server)
    return Object.assign(server, { close: () => close().finally(() => this.#ownPorts.delete(port)) })
  }

  async #replaceServer(next: Server | undefined): Promise<void> {
    const previous = this.#server
    this.#server = next
    await previous?.close()
  }
}
