import type { HourlyHealth } from '#main/store/call-log/health.ts'
import type { Operation, OperationName, OperationResult } from '#main/store/call-log/operations.ts'
import type { Store } from '#main/store/store.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { ActivityFilter, CallDetail, Overview, Totals } from '#shared/activity.ts'
import type { Group, Grouping, Spend } from '#shared/spend.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import type { CallLog } from './call-log.ts'

type InWorkspace = { workspace: string }

/** The part of `CallIntake` that readers need: it delays repeated refusals, and stores quoted text separately. */
interface Intake {
  flush(): void
  withQuotes(call: CallDetail): Promise<CallDetail>
}

/** Reads the call log. Every answer includes the calls that this process has recorded so far. */
export class Activity {
  readonly #store: Store
  readonly #callLog: CallLog
  readonly #intake: Intake | undefined

  constructor(store: Store, callLog: CallLog, intake?: Intake) {
    this.#intake = intake
    this.#store = store
    this.#callLog = callLog
  }

  overview(filter: ActivityFilter): Promise<Overview> {
    return this.#read('overview', filter)
  }

  groups(filter: ActivityFilter & { by: Grouping }): Promise<Group<Totals>[]> {
    return this.#read('groups', filter)
  }

  /** Since local midnight, in all workspaces. */
  async spendToday(): Promise<Spend> {
    await this.#callLog.flush()
    return this.#store.calls.run('spendToday', { now: Date.now() })
  }

  /** Newest first. */
  calls(filter: ActivityFilter & { cursor?: string; limit?: number }): Promise<OperationResult<'calls'>> {
    return this.#read('calls', filter)
  }

  /** The calls that any process has written since an earlier answer's `mark`, oldest first. */
  callsAfter(filter: ActivityFilter & { mark: number }): Promise<OperationResult<'callsAfter'>> {
    return this.#read('callsAfter', filter)
  }

  async call(input: InWorkspace & { call_id: string }): Promise<CallDetail> {
    this.#intake?.flush()
    const call = await this.#read('call', input)
    if (!call) throw new ModelbayError('CALL_NOT_FOUND')
    return this.#intake?.withQuotes(call) ?? call
  }

  choices({ workspace }: InWorkspace): Promise<OperationResult<'choices'>> {
    return this.#read('choices', { workspace })
  }

  health({ workspace }: InWorkspace): Promise<HourlyHealth> {
    return this.#read('health', { workspace })
  }

  /** The file appears whole or not at all. */
  exportCsv(filter: ActivityFilter & ExportTarget, signal?: AbortSignal): Promise<OperationResult<'exportCsv'>> {
    return this.#read('exportCsv', filter, signal)
  }

  async #read<Name extends OperationName>(
    name: Name,
    filter: Omit<Operation<Name>['input'], 'now'> & InWorkspace,
    signal?: AbortSignal,
  ): Promise<OperationResult<Name>> {
    await this.#callLog.flush()
    await this.#store.read((db) => requireWorkspace(db, filter.workspace))
    return this.#store.calls.run(name, { ...filter, now: Date.now() }, signal)
  }
}
