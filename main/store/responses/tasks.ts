// The worker thread's tasks for stored responses.
import { setTimeout as sleep } from 'node:timers/promises'
import type { TaskContext } from '#main/worker/serve-tasks.ts'
import { retryWhileBusy } from '../sqlite.ts'
import { ResponsesFile } from './responses-file.ts'
import type { Lookup, LookupResult, NewResponse, Owner } from './types.ts'

/** Long enough for a write that is waiting to take its turn. */
const PAUSE_MS = 20

/** Stays open until the thread ends, since the last connection to close rewrites the file. */
let opened: ResponsesFile | undefined

function use<Result>({ platform, signal }: TaskContext, work: (file: ResponsesFile) => Result): Promise<Result> {
  return retryWhileBusy(() => work((opened ??= new ResponsesFile(platform.home))), undefined, signal)
}

export function keep(
  { owner, response }: { owner: Owner; response: NewResponse },
  context: TaskContext,
): Promise<void> {
  return use(context, (file) => file.keep(owner, response))
}

export function find({ owner, lookup }: { owner: Owner; lookup: Lookup }, context: TaskContext): Promise<LookupResult> {
  return use(context, (file) => file.find(owner, lookup))
}

export function deleteCopy({ owner, id }: { owner: Owner; id: string }, context: TaskContext): Promise<void> {
  return use(context, (file) => file.deleteCopy(owner, id))
}

export function takeUnsettled(
  { owner, id }: { owner: Owner; id: string },
  context: TaskContext,
): Promise<number | undefined> {
  return use(context, (file) => file.takeUnsettled(owner, id))
}

export async function deleteExpired(_: undefined, context: TaskContext): Promise<void> {
  while ((await use(context, (file) => file.deleteExpired())) > 0)
    await sleep(PAUSE_MS, undefined, { signal: context.signal })
}
