// The two checks that cost nothing: whether replies name another model than before, and whether a prompt was cut.
import type { Changes } from '#main/events/changes.ts'
import type { Logger } from '#main/log/logger.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { insertAlert, type News } from '#main/store/tables/alerts.ts'
import { findModel } from '#main/store/tables/model-configs.ts'
import { readWatched, saveWatched, type Watched } from '#main/store/tables/watched-models.ts'
import type { RequestRecord, Warning } from '#shared/activity.ts'
import type { LocalServer } from '#shared/health.ts'
import { isPromptCut } from './prompt-cut.ts'

/** Ids under which a host picks a model for each request. */
const ROUTER = /(?<![a-z])(?:auto|router)(?![a-z])|^openrouter\/[^/]+$|@preset\//i
/** Beyond this many, an endpoint's names evidently vary, and more alerts would say nothing new. */
const MAX_NAMES = 4
const MAX_SPELLINGS = 32
/** A new longest prompt is stored only if it is longer by this factor, which keeps writes rare. */
const GROWTH = 1.25
const SHORT_PROMPT_TOKENS = 1000

const SERVERS: [LocalServer, RegExp][] = [
  ['ollama', /^ollama |:11434\b/],
  ['lmstudio', /^lmstudio |:1234\b/],
  ['llamacpp', /^llamacpp /],
]

/** Compares each reply with what this process remembers, and turns to the store only for something new. */
export class ReplyWatch {
  readonly #store: Store
  readonly #changes: Changes
  readonly #log: Logger
  /** Here `names` has every spelling that was met. */
  #known = new Map<string, Watched>()
  #loading: Promise<void> | undefined
  #writing: Promise<void> = Promise.resolve()

  constructor(store: Store, changes: Changes, log: Logger) {
    this.#store = store
    this.#changes = changes
    this.#log = log
  }

  /** Reads once what earlier processes saw. A failure to read it does not fail the call. */
  load(): Promise<void> {
    return (this.#loading ??= this.#store.read(readWatched).then(
      (stored) => void (this.#known = stored),
      () => {},
    ))
  }

  /** For a request that has succeeded. */
  warningOf(snapshot: ModelSnapshot, trace: Trace): Warning | null {
    trace.is_prompt_cut ??= isPromptCut(trace, this.#knownOf(snapshot).longest_read * GROWTH)
    return trace.is_prompt_cut ? 'prompt_cut' : null
  }

  /** It neither waits nor throws. */
  observe(snapshot: ModelSnapshot, request: RequestRecord): void {
    const known = this.#knownOf(snapshot)
    const { reported_model: name, input_tokens, warnings } = request
    const isNewName = name !== null && known.names.length < MAX_SPELLINGS && !known.names.includes(name)
    const isLonger = (input_tokens ?? 0) > Math.max(SHORT_PROMPT_TOKENS, known.longest_read * GROWTH)
    if (!isNewName && !isLonger && (known.has_cut || !warnings)) return
    if (isNewName) known.names.push(name)
    if (isLonger) known.longest_read = input_tokens ?? 0
    known.has_cut ||= warnings !== null
    this.#writing = this.#writing
      .then(() => this.#keep(snapshot, request))
      .catch((error: unknown) => {
        // The next reply tries again.
        this.#known.delete(snapshot.id)
        this.#log.warn({ error }, 'What a reply showed could not be stored')
      })
  }

  close(): Promise<void> {
    return this.#writing
  }

  #knownOf(snapshot: ModelSnapshot): Watched {
    const before = this.#known.get(snapshot.id)
    const known = current(before, snapshot)
    if (known !== before) this.#known.set(snapshot.id, known)
    return known
  }

  /** Decides under the write lock, so that of several processes only one raises an alert. */
  async #keep(snapshot: ModelSnapshot, request: RequestRecord): Promise<void> {
    const { isSameModel, namesAModel } = await import('#main/pricing/model-names.ts')
    const { id, tenant_id } = snapshot
    const raised = await this.#store.write(async (db) => {
      const model = await findModel(db, tenant_id, { id })
      // It was deleted or edited while the request ran.
      if (model?.model !== snapshot.model || model.base_url !== snapshot.base_url) return []
      const watched = current((await readWatched(db, id)).get(id), model)
      const about = { model_id: id, model_name: model.name }
      const alerts: News[] = []

      const to = request.reported_model
      // An id that names no model may be a router's, so it gets one alert at most.
      const room = ROUTER.test(model.model) ? 0 : namesAModel(model.model) ? MAX_NAMES : 2
      if (to && watched.names.length < room && !watched.names.some((name) => isSameModel(name, to))) {
        const from = watched.names.at(-1)
        if (from) alerts.push({ kind: 'model_changed', ...about, from, to })
        watched.names.push(to)
      }

      const read_tokens = request.input_tokens ?? 0
      if (request.warnings && !watched.has_cut) {
        alerts.push({ kind: 'prompt_cut', ...about, read_tokens, server: serverOf(model) })
        watched.has_cut = true
      }
      await saveWatched(db, id, { ...watched, longest_read: Math.max(watched.longest_read, read_tokens) })
      for (const news of alerts) await insertAlert(db, tenant_id, Date.now(), news)
      return alerts
    })
    if (raised.length > 0) this.#changes.announce('health')
  }
}

function current(watched: Watched | undefined, { base_url, model }: Pick<Watched, 'base_url' | 'model'>): Watched {
  if (watched?.base_url === base_url && watched.model === model) return watched
  return { base_url, model, names: [], longest_read: 0, has_cut: false }
}

function serverOf({ provider_preset, base_url }: ModelConfig): LocalServer | null {
  return SERVERS.find(([, sign]) => sign.test(`${provider_preset} ${base_url}`))?.[0] ?? null
}
