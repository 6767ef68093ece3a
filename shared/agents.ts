// The coding agents, and how each is pointed at a gateway: for `run`, for `connect`, and for the Gateway page's snippets.
import type { AgentId } from './agent-ids.ts'
import { geminiCliModelName } from './gemini-model-name.ts'
import type { JsonObject } from './json.ts'
import type { Capacity } from './model-capacity.ts'
import { ROLE_NAMES } from './roles.ts'

export { AGENT_IDS, type AgentId } from './agent-ids.ts'

export interface AgentTarget extends Capacity {
  /** The gateway's bare origin. */
  url: string
  token: string
  /** A model's, a route's or a role's name. */
  model: string
}

/** The path of a key, and its value. Without a value, the key is removed. */
export type Setting = [path: string[], value: unknown]

export interface SettingsFile {
  format: 'json' | 'toml' | 'dotenv'
  /** Where it may be, given the user's home folder. The first that exists counts, or else the first. */
  paths(home: string, env: Record<string, string | undefined>): string[]
  /** What makes the agent use the target, with nothing in its environment. */
  values(target: AgentTarget): Setting[]
}

export interface Agent {
  title: string
  npm_package: string
  /** What it speaks to the gateway. */
  protocol: 'anthropic_messages' | 'openai_responses' | 'openai_chat_completions' | 'gemini_generate_content'
  /** Patterns for the names that it asks for by itself in cheap side calls. */
  helper_names: string[]
  /** Patterns for its vendor's other names. */
  vendor_names: string[]
  /** Its own variables for the model's limits. What the user has set there beats what Modelbay knows. */
  limit_variables?: Partial<Record<keyof Capacity, string>>
  env(target: AgentTarget): Record<string, string>
  /** Never the token, since every user of a computer can read arguments. */
  args(target: AgentTarget): string[]
  settings: SettingsFile[]
}

/** Where agents and copied code read their access token. */
export const TOKEN_VARIABLE = 'MODELBAY_TOKEN'

/** The gateway's id among an agent's providers. */
const PROVIDER = 'modelbay'
const FAST = ROLE_NAMES.fast

/** What agents ask for, of a model that they do not know. */
const USUAL_OUTPUT = 32_000

/**
 * Agents ask for their whole limit every time, and many servers count that against the window. So a limit that is
 * nearly the window itself, as open models have, must not be passed on as it is.
 */
function outputLimit(max_output: number, context_window = 0): number {
  return Math.min(max_output, Math.max(USUAL_OUTPUT, Math.floor(context_window / 3)))
}

function under(path: string[], values: JsonObject): Setting[] {
  return Object.entries(values).map(([key, value]) => [[...path, key], value])
}

function removed(path: string[], keys: string[]): Setting[] {
  return keys.map((key) => [[...path, key], undefined])
}

/** Claude Code's variables that would choose another credential, endpoint or helper model. */
export const CLAUDE_RIVAL_VARIABLES = [
  'ANTHROPIC_CUSTOM_HEADERS',
  'ANTHROPIC_SMALL_FAST_MODEL',
  'ANTHROPIC_UNIX_SOCKET',
  'CLAUDE_CODE_OAUTH_TOKEN',
  ...['BEDROCK', 'VERTEX', 'FOUNDRY', 'MANTLE', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD', 'GATEWAY'].map(
    (service) => `CLAUDE_CODE_USE_${service}`,
  ),
]

const claude: Agent = {
  title: 'Claude Code',
  npm_package: '@anthropic-ai/claude-code',
  protocol: 'anthropic_messages',
  helper_names: ['*haiku*'],
  vendor_names: ['claude-*'],
  limit_variables: { context_window: 'CLAUDE_CODE_MAX_CONTEXT_TOKENS', max_output: 'CLAUDE_CODE_MAX_OUTPUT_TOKENS' },
  env: ({ url, token, model, context_window, max_output }) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: token,
    ANTHROPIC_MODEL: model,
    ANTHROPIC_DEFAULT_HAIKU_MODEL: FAST,
    // This line of its system prompt varies, which defeats prefix caches.
    CLAUDE_CODE_ATTRIBUTION_HEADER: 'false',
    ...(context_window && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(context_window) }),
    ...(max_output && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(outputLimit(max_output, context_window)) }),
  }),
  args: () => [],
  settings: [
    {
      format: 'json',
      paths: (home, env) => [`${env.CLAUDE_CONFIG_DIR || `${home}/.claude`}/settings.json`],
      values: (target) => [
        // The empty key hides one in the environment, which would be sent beside the token.
        ...under(['env'], { ...claude.env(target), ANTHROPIC_API_KEY: '' }),
        ...removed(['env'], CLAUDE_RIVAL_VARIABLES),
        ...removed([], ['apiKeyHelper']),
      ],
    },
  ],
}

function codexSettings({ url, model, context_window }: AgentTarget, credential: JsonObject): Setting[] {
  return [
    ...under([], { model, model_provider: PROVIDER, ...(context_window && { model_context_window: context_window }) }),
    ...under(['model_providers', PROVIDER], {
      name: 'Modelbay',
      base_url: `${url}/v1`,
      wire_api: 'responses',
      ...credential,
    }),
  ]
}

const codex: Agent = {
  title: 'Codex',
  npm_package: '@openai/codex',
  protocol: 'openai_responses',
  helper_names: ['gpt-*-mini*', 'gpt-*-nano*'],
  vendor_names: ['gpt-*', 'codex-*'],
  env: ({ token }) => ({ [TOKEN_VARIABLE]: token }),
  // The values are TOML, which spells these strings and numbers as JSON does.
  args: (target) =>
    codexSettings(target, { env_key: TOKEN_VARIABLE }).flatMap(([path, value]) => [
      '-c',
      `${path.join('.')}=${JSON.stringify(value)}`,
    ]),
  settings: [
    {
      format: 'toml',
      paths: (home, env) => [`${env.CODEX_HOME || `${home}/.codex`}/config.toml`],
      values: (target) => [
        ...codexSettings(target, { experimental_bearer_token: target.token, env_key: undefined }),
        // A chosen profile has a model and a provider of its own.
        ...removed([], ['profile']),
      ],
    },
  ],
}

/** Gemini CLI takes this only from `.gemini/settings.json`, as `security.auth.selectedType`. */
export const GEMINI_AUTH_TYPE = 'gemini-api-key'

const gemini: Agent = {
  title: 'Gemini CLI',
  npm_package: '@google/gemini-cli',
  protocol: 'gemini_generate_content',
  helper_names: ['gemini-*flash*'],
  vendor_names: ['gemini-*'],
  env: ({ url, token, model }) => ({
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: token,
    GEMINI_MODEL: geminiCliModelName(model),
  }),
  args: () => [],
  settings: [
    {
      format: 'json',
      paths: (home, env) => [`${env.GEMINI_CLI_HOME || home}/.gemini/settings.json`],
      values: () => under(['security', 'auth'], { selectedType: GEMINI_AUTH_TYPE }),
    },
    // Not `~/.env`: in an untrusted folder it would read the key from there without the URL, and send it to Google.
    {
      format: 'dotenv',
      paths: (home, env) => [`${env.GEMINI_CLI_HOME || home}/.gemini/.env`],
      values: (target) => under([], gemini.env(target)),
    },
  ],
}

function openCodeProvider({ url, token, model, context_window, max_output }: AgentTarget): JsonObject {
  // It compacts at the window less the output limit, and takes 0 for an unknown window.
  const output = Math.min(max_output ?? USUAL_OUTPUT, Math.ceil((context_window ?? Infinity) / 3))
  const abilities = {
    limit: { context: context_window ?? 0, output },
    modalities: { input: ['text', 'image'], output: ['text'] },
  }
  return {
    npm: '@ai-sdk/openai-compatible',
    name: 'Modelbay',
    options: { baseURL: `${url}/v1`, apiKey: token },
    models: { [FAST]: {}, [model]: abilities },
  }
}

function openCodeModels(model: string): { model: string; small_model: string } {
  return { model: `${PROVIDER}/${model}`, small_model: `${PROVIDER}/${FAST}` }
}

/** OpenCode's built-in agents, each of which may have a model of its own, and the setting that it otherwise follows. */
export const OPENCODE_AGENTS = {
  build: 'model',
  plan: 'model',
  general: 'model',
  explore: 'model',
  compaction: 'model',
  title: 'small_model',
  summary: 'small_model',
}

const opencode: Agent = {
  title: 'OpenCode',
  npm_package: 'opencode-ai',
  protocol: 'openai_chat_completions',
  helper_names: [],
  vendor_names: [],
  env: (target) => ({
    [TOKEN_VARIABLE]: target.token,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      ...openCodeModels(target.model),
      provider: { [PROVIDER]: openCodeProvider({ ...target, token: `{env:${TOKEN_VARIABLE}}` }) },
      enabled_providers: [PROVIDER],
    }),
  }),
  args: () => [],
  settings: [
    {
      format: 'json',
      paths: (home, env) =>
        ['opencode.jsonc', 'opencode.json', 'config.json'].map(
          (name) => `${env.XDG_CONFIG_HOME || `${home}/.config`}/opencode/${name}`,
        ),
      values: (target) => [
        ...under([], openCodeModels(target.model)),
        [['provider', PROVIDER], openCodeProvider(target)],
        ...Object.keys(OPENCODE_AGENTS).flatMap((name) => removed(['agent', name], ['model'])),
        // Such a list would leave the gateway out.
        ...removed([], ['enabled_providers']),
      ],
    },
  ],
}

/** Qwen Code takes a window and a helper model only from a provider's entries, which name a variable for the key. */
export function qwenSettings({ url, model, context_window, max_output }: AgentTarget): Setting[] {
  const entry = { baseUrl: `${url}/v1`, envKey: TOKEN_VARIABLE }
  const generationConfig = {
    modalities: { image: true },
    ...(context_window && { contextWindowSize: context_window }),
    ...(max_output && { samplingParams: { max_tokens: outputLimit(max_output, context_window) } }),
  }
  const helpers = model === FAST ? [] : [{ id: FAST, ...entry }]
  return [
    [
      ['modelProviders', PROVIDER],
      [{ id: model, ...entry, generationConfig }, ...helpers],
    ],
    [['providerProtocol', PROVIDER], 'openai'],
    [['security', 'auth', 'selectedType'], 'openai'],
    // The URL tells this entry from another provider's with the same id.
    ...under(['model'], { name: model, baseUrl: entry.baseUrl }),
    [['fastModel'], FAST],
  ]
}

const qwen: Agent = {
  title: 'Qwen Code',
  npm_package: '@qwen-code/qwen-code',
  protocol: 'openai_chat_completions',
  helper_names: [],
  vendor_names: [],
  limit_variables: { max_output: 'QWEN_CODE_MAX_OUTPUT_TOKENS' },
  env: ({ url, token }) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: token }),
  args: ({ model }) => ['--auth-type', 'openai', `--model=${model}`],
  settings: [
    {
      format: 'json',
      paths: (home, env) => [`${(env.QWEN_HOME || '~/.qwen').replace(/^~(?=$|[/\\])/, () => home)}/settings.json`],
      values: (target) => [
        ...qwenSettings(target),
        // Its `proxy` setting would otherwise take the calls, and the token with them.
        ...under(['env'], { [TOKEN_VARIABLE]: target.token, NO_PROXY: new URL(target.url).hostname }),
      ],
    },
  ],
}

export const AGENTS: Record<AgentId, Agent> = { claude, codex, gemini, opencode, qwen }
