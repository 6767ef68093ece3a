// The architecture, as lint rules: who may import what.
import type { OxlintOverride } from 'oxlint'

interface Ban {
  regex: string
  message: string
  importNames?: string[]
  allowTypeImports?: boolean
}

/** The modules of `main/`, top down. Each may import its own row and the rows below. */
const LAYERS = [
  ['hosts'],
  ['app.ts'],
  ['api', 'inspection', 'connections'],
  ['gateway'],
  ['health', 'finder'],
  ['verification', 'playground', 'suites', 'activity', 'transfer', 'backups', 'demo'],
  ['providers', 'jobs'],
  ['client'],
  ['models', 'settings'],
  ['protocols', 'pricing'],
  ['store', 'secrets', 'net', 'log', 'events', 'files', 'worker', 'platform.ts'],
]

const ELECTRON: Ban = { regex: '^electron(/|$)', message: 'Only main/hosts/desktop and preload know Electron.' }
const RAW_IPC: Ban = {
  regex: '^electron(/|$)',
  importNames: ['ipcMain', 'ipcRenderer'],
  message: 'Add to shared/contract.ts instead of using raw IPC.',
}
const SQL: Ban = { regex: '^(kysely|better-sqlite3)(/|$)|^#migrations/', message: 'SQL lives in the store alone.' }
const NODE: Ban = { regex: '^node:', message: 'This code also runs in the window, which has no Node.' }
const CORE: Ban = { regex: '^#main/', message: 'Only shared/ and locales/ can be imported from here.' }
const WINDOW: Ban = { regex: '^#renderer/', message: 'Nothing imports the renderer.' }
const TESTS: Ban = { regex: '^#e2e/', message: 'The product does not import its tests.' }

/** Bans relative paths that leave `folder`, from files at any depth in it. */
function confine(folder: string, bans: Ban[]): OxlintOverride[] {
  return [0, 1, 2, 3].map((depth) => restrict(`${folder}/${'*/'.repeat(depth)}*`, bans, depth))
}

function restrict(files: string, bans: Ban[], depth = 0): OxlintOverride {
  const escape = { regex: `^(\\./)?(\\.\\./){${depth + 1}}`, message: 'Import another module by its # name.' }
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns: [...bans, TESTS, escape] }] } }
}

function layersAbove(module: string): Ban[] {
  const row = LAYERS.findIndex((modules) => modules.includes(module))
  const prefix = module.endsWith('.ts') ? '(#main|\\.)' : '#main'
  return LAYERS.slice(0, row)
    .flat()
    .map((upper) => ({
      regex: `^${prefix}/${upper}(/|$)`,
      message: `Imports run only downward, and ${upper} is above ${module}.`,
      allowTypeImports: module === 'api' && upper === 'app.ts',
    }))
}

function coreModule(module: string): OxlintOverride[] {
  const bans = [...layersAbove(module), ELECTRON, WINDOW, ...(module === 'store' ? [] : [SQL])]
  return module.endsWith('.ts') ? [restrict(`main/${module}`, bans)] : confine(`main/${module}`, bans)
}

const UNPLACED: Ban = { regex: '.', message: 'Give this module a row in build/import-rules.ts.' }

/** Where several match a file, the last one holds. */
export const importRules: OxlintOverride[] = [
  restrict('main/**', [UNPLACED]),
  ...LAYERS.flat().flatMap(coreModule),
  // The worker thread's entry point loads features, as `app.ts` does.
  restrict('main/worker/tasks.ts', [...layersAbove('app.ts'), ELECTRON, WINDOW, SQL]),
  ...confine('main/hosts/desktop', [RAW_IPC, SQL, WINDOW]),
  restrict('main/hosts/desktop/ports.ts', [SQL, WINDOW]),
  ...confine('migrations', [...layersAbove('store'), ELECTRON, WINDOW]),
  ...confine('preload', [CORE, SQL, NODE, WINDOW]),
  ...confine('renderer', [CORE, SQL, NODE, ELECTRON]),
  ...confine('shared', [CORE, SQL, NODE, ELECTRON, WINDOW]),
]
