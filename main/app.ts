import { Activity } from '#main/activity/activity.ts'
import { CallIntake } from '#main/activity/call-intake.ts'
import { CallLog } from '#main/activity/call-log.ts'
import { Backups } from '#main/backups/backups.ts'
import { Client } from '#main/client/client.ts'
import { Dispatcher } from '#main/client/dispatcher.ts'
import { Endpoints } from '#main/client/endpoints.ts'
import { KeptMends } from '#main/client/fitting/kept-mends.ts'
import { KeyPools } from '#main/client/key-pools.ts'
import { CircuitBreaker } from '#main/client/circuit-breaker.ts'
import { PdfTexts } from '#main/client/pdf/pdf-texts.ts'
import { ReplyWatch } from '#main/client/reply-watch.ts'
import { TaskTracker } from '#main/client/task-tracker.ts'
import type { Connections } from '#main/connections/connections.ts'
import { Demo } from '#main/demo/demo.ts'
import { Changes } from '#main/events/changes.ts'
import type { Finder } from '#main/finder/finder.ts'
import type { Capture } from '#main/gateway/capture/capture.ts'
import { Gateway } from '#main/gateway/gateway.ts'
import { Tokens } from '#main/gateway/tokens.ts'
import { Health } from '#main/health/health.ts'
import type { RunSuite } from '#main/health/retests.ts'
import { Inspections } from '#main/inspection/inspections.ts'
import { Jobs } from '#main/jobs/jobs.ts'
import { openLog } from '#main/log/logger.ts'
import { CatalogueCache } from '#main/models/facts/catalogue-cache.ts'
import { Fleet } from '#main/models/fleet.ts'
import { Models } from '#main/models/models.ts'
import { Resolver } from '#main/models/resolver.ts'
import { Roles } from '#main/models/roles.ts'
import { Routes } from '#main/models/routes.ts'
import { Workspaces } from '#main/models/workspaces.ts'
import type { Network } from '#main/net/network.ts'
import type { Platform } from '#main/platform.ts'
import { Playground } from '#main/playground/playground.ts'
import { QuickReplies } from '#main/playground/quick-replies.ts'
import { Balances } from '#main/providers/balances.ts'
import { Providers } from '#main/providers/providers.ts'
import { keychainOf } from '#main/secrets/keychain.ts'
import { Vault } from '#main/secrets/vault.ts'
import { NetworkSettings } from '#main/settings/network-settings.ts'
import { SettingsService } from '#main/settings/settings.ts'
import { openStore } from '#main/store/store.ts'
import { attributeToWindow } from '#main/store/tables/audit-log.ts'
import type { SuiteServices } from '#main/suites/services.ts'
import { Transfer } from '#main/transfer/transfer.ts'
import { Attempts } from '#main/verification/attempts.ts'
import { BulkTests } from '#main/verification/bulk-tests.ts'
import { VerificationRuns } from '#main/verification/runs.ts'
import { Verifier } from '#main/verification/verifier.ts'
import { shareKeychain } from '#main/worker/share-keychain.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import type { Progress } from '#shared/backups.ts'
import { isDemo } from '#shared/demo.ts'

/** The core, as every host sees it. */
export interface App {
  platform: Platform
  log: ReturnType<typeof openLog>
  changes: Changes
  vault: Vault
  settings: SettingsService
  networkSettings: NetworkSettings
  models: Models
  providers: Providers
  balances: Balances
  fleet: Fleet
  routes: Routes
  roles: Roles
  workspaces: Workspaces
  transfer: Transfer
  /** Loaded on first use. */
  finder: () => Promise<Finder>
  client: Client
  mends: KeptMends
  verifier: Verifier
  runs: VerificationRuns
  jobs: Jobs
  inspections: Inspections
  /** Loaded on first use, with the readers of suite files. */
  suites: () => Promise<SuiteServices>
  bulkTests: BulkTests
  replies: QuickReplies
  playground: Playground
  callLog: CallLog
  activity: Activity
  health: Health
  gateway: Gateway
  tokens: Tokens
  /** Loaded on first use, since most commands have nothing to do with it. */
  capture: () => Promise<Capture>
  /** Loaded on first use, with the parsers of agents' settings. */
  connections: () => Promise<Connections>
  backups: Backups
  demo: Demo
  /** For a long command: announces what other processes write, and moves the call log to its own thread. */
  followStore(): void
  /** For hosts that stay up: follows the store, watches the models' health, and runs the gateway. */
  watchStore(): void
  /** Cancels what is running, waits for it, and closes the store. */
  close(): Promise<void>
}

/** The only wiring. `onProgress` follows the backup that precedes a migration. */
export async function createApp(platform: Platform, onProgress?: (progress: Progress) => void): Promise<App> {
  const log = openLog(platform.home)
  const store = await openStore(platform.home, log, { onProgress })
  const changes = new Changes()
  const keychainForVault = shareKeychain(keychainOf(platform))
  const vault = new Vault(store, platform, keychainForVault())
  const worker = new WorkerThread(platform, keychainForVault)
  const catalogue = new CatalogueCache(store)
  const resolver = new Resolver(store, catalogue)
  const demo = new Demo()
  const running = new TaskTracker()

  const networkSettings = new NetworkSettings(store, vault, changes)
  let network: Promise<Network> | undefined
  // Most commands send nothing, and should not pay for loading an HTTP client.
  const loadNetwork = (): Promise<Network> =>
    (network ??= import('#main/net/network.ts').then(
      ({ Network }) =>
        new Network(
          platform,
          () => networkSettings.policy(),
          (url) => gateway.isAt(url),
        ),
    ))
  const endpoints = new Endpoints({
    vault,
    network: loadNetwork,
    locate: (base_url) => (isDemo(base_url) ? demo.locate(base_url) : base_url),
  })
  const settings = new SettingsService(store, changes)
  const models = new Models(store, vault, changes, platform.env, catalogue)
  const routes = new Routes(store, changes)
  const pools = new KeyPools(() => changes.announce('keys'))
  const callLog = new CallLog({ store, changes, settings, platform, log })
  const intake = new CallIntake({ callLog, vault, home: platform.home, log })
  const mends = new KeptMends(store, changes)
  const watch = new ReplyWatch(store, changes, log)
  const callParts = { watch, resolver, endpoints, pdfs: new PdfTexts(worker), settings, callLog: intake }
  const dispatcher = new Dispatcher({ ...callParts, pools, breaker: new CircuitBreaker(), kept: mends })
  const client = new Client({ dispatcher, resolver, endpoints, running, settings })
  const verifierParts = { resolver, endpoints, pools, running, settings, callLog: intake }
  const verifier = new Verifier({ ...verifierParts, attempts: new Attempts(store, changes) })
  const runs = new VerificationRuns(verifier, models, changes)
  const jobs = new Jobs(changes)
  const providers = new Providers({ store, vault, changes, pools, env: platform.env, catalogue })
  // Asking a keychain can raise a prompt, so that waits for a host that stays up, or for a command that needs the key.
  if (!(await vault.isInKeychain())) await providers.mergeMigrated()
  const activity = new Activity(store, callLog, intake)
  const backups = new Backups(platform, changes)
  const retester = new Verifier({ ...verifierParts, attempts: new Attempts(store, changes, 'schedule') })
  let suites: Promise<SuiteServices> | undefined
  const loadSuites = (): Promise<SuiteServices> =>
    (suites ??= import('#main/suites/services.ts').then(({ createSuiteServices }) =>
      createSuiteServices({ store, changes, client, dispatcher, jobs, log }, platform),
    ))
  const runSuite: RunSuite = async (model, signal) => (await loadSuites()).schedules.run(model, signal)
  const health = new Health({ store, changes, settings, verifier: retester, runSuite, callLog, platform, log })
  const playground = new Playground({ store, client, models, routes, changes, network: loadNetwork })
  const tokens = new Tokens(store, changes, platform.home)
  let capture: Promise<Capture> | undefined
  const loadCapture = (): Promise<Capture> =>
    (capture ??= import('#main/gateway/capture/capture.ts').then(
      ({ Capture }) => new Capture({ store, vault, changes, playground, platform, log }),
    ))
  const gatewayParts = {
    dispatcher,
    endpoints,
    models,
    routes,
    vault,
    platform,
    log,
    authenticate: tokens.authenticate,
    namesOrigin: tokens.namesOrigin,
    meters: tokens.meters,
  }
  const gateway: Gateway = new Gateway({ ...gatewayParts, capture: loadCapture }, settings, changes)
  const bulkTests = new BulkTests({ store, changes, jobs, verifier, runs })
  let finder: Promise<Finder> | undefined
  async function loadFinder(): Promise<Finder> {
    const { Finder } = await import('#main/finder/finder.ts')
    const parts = { store, vault, changes, platform, worker, models, bulkTests, network: await loadNetwork() }
    return new Finder({ ...parts, isOwnGateway: (url) => gateway.isAt(url) })
  }

  let stopWatching: (() => void) | undefined
  function followStore(): void {
    callLog.useWorkerThread()
    catalogue.useWorkerThread(worker)
    stopWatching ??= store.watch((topic) => changes.announce(topic))
  }
  return {
    platform,
    log,
    changes,
    vault,
    settings,
    networkSettings,
    models,
    providers,
    balances: new Balances({ store, resolver, endpoints, running }),
    fleet: new Fleet(store, vault, changes, catalogue),
    routes,
    roles: new Roles({ store, changes, models, routes }),
    workspaces: new Workspaces(store, changes, async (name) => (await loadCapture()).forget(name)),
    transfer: new Transfer({ store, vault, changes, platform, worker }),
    finder: () => (finder ??= loadFinder()),
    client,
    mends,
    verifier,
    runs,
    jobs,
    inspections: new Inspections({ ...callParts, store, changes, jobs, log, gateway: gatewayParts }),
    suites: loadSuites,
    bulkTests,
    replies: new QuickReplies(client, changes),
    playground,
    callLog,
    activity,
    health,
    gateway,
    tokens,
    capture: loadCapture,
    async connections() {
      const { Connections } = await import('#main/connections/connections.ts')
      return new Connections({ store, vault, changes, tokens, gateway, dispatcher, platform })
    },
    backups,
    demo,
    followStore,
    watchStore() {
      if (stopWatching) return
      attributeToWindow()
      followStore()
      void providers.mergeMigrated()
      // A restore can bring a store that has just been migrated.
      changes.subscribe(({ topic }) => void (topic === 'store' && providers.mergeMigrated()))
      intake.keepSweeping()
      health.start()
      gateway.follow()
    },
    async close() {
      stopWatching?.()
      await Promise.all([gateway.close(), health.close(), jobs.close(), running.cancelAll()])
      if (vault.isUnlocked) await providers.mergeMigrated()
      await (await suites)?.close()
      await (await capture)?.close()
      await playground.close()
      await Promise.all([worker.close(), backups.close()])
      await mends.close()
      await watch.close()
      await tokens.close()
      await intake.close()
      await callLog.close()
      await (await network)?.close()
      await demo.close()
      await store.close()
      await log.flush()
    },
  }
}
