// Where capture is on. It is a file beside the store, so that no backup holds it and no restore turns capture on.
import { randomUUID } from 'node:crypto'
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Store } from '../store.ts'
import { saveSetting } from '../tables/settings.ts'

const SWITCHES_FILE = 'capture.json'

const switchesSchema = z.array(z.tuple([z.string(), z.object({ until: z.number(), token: z.string().nullable() })]))

export type CaptureSwitch = z.infer<typeof switchesSchema>[number][1]

/** By workspace. Where the file is missing or damaged, capture is off. */
export function readSwitches(home: string): Map<string, CaptureSwitch> {
  try {
    return new Map(switchesSchema.parse(JSON.parse(readFileSync(join(home, SWITCHES_FILE), 'utf8'))))
  } catch {
    return new Map()
  }
}

/** The store's lock keeps other processes out meanwhile, and the change of its version tells them to read again. */
export function changeSwitches(
  store: Store,
  home: string,
  change: (switches: Map<string, CaptureSwitch>) => void,
): Promise<void> {
  return store.write(async (db) => {
    await saveSetting(db, 'capture_revision', randomUUID())
    const switches = readSwitches(home)
    change(switches)
    const path = join(home, SWITCHES_FILE)
    writeFileSync(`${path}.next`, JSON.stringify([...switches]), { mode: 0o600 })
    renameSync(`${path}.next`, path)
  })
}
