// Gathered from the providers' public documentation. None has been called live.
import type { Preset, PresetEndpoint } from '#shared/catalog.ts'
import { ModelbayError } from '#shared/errors.ts'

type Extras = Pick<PresetEndpoint, 'protocol_options' | 'headers'>

const speaking =
  (api_protocol: string) =>
  (base_url: string, extras?: Extras): PresetEndpoint => ({ api_protocol, base_url, ...extras })

const chat = speaking('openai_chat_completions')
const responses = speaking('openai_responses')
const messages = speaking('anthropic_messages')
const gemini = speaking('gemini_generate_content')
const both = (base_url: string, extras?: Extras): PresetEndpoint[] => [
  chat(base_url, extras),
  responses(base_url, extras),
]
const options = (protocol_options: Extras['protocol_options']): Extras => ({ protocol_options })

function hosted(
  id: string,
  name: string,
  key_variable: string | null,
  endpoints: PresetEndpoint[],
  aliases: string[] = [],
): Preset {
  return { id, name, aliases, local: false, key_variable, endpoints }
}

function local(id: string, name: string, endpoints: PresetEndpoint[], aliases: string[] = []): Preset {
  return { id, name, aliases, local: true, key_variable: null, endpoints }
}

const AZURE = 'https://<resource>.openai.azure.com/openai/v1'
const MODELBEST = 'https://llm-center.modelbest.cn/llm'

export const PRESETS: readonly Preset[] = [
  hosted(
    'openai',
    'OpenAI',
    'OPENAI_API_KEY',
    [
      responses('https://api.openai.com/v1'),
      chat('https://api.openai.com/v1', options({ token_field: 'max_completion_tokens' })),
    ],
    ['gpt', 'chatgpt'],
  ),
  hosted(
    'anthropic',
    'Anthropic',
    'ANTHROPIC_API_KEY',
    [messages('https://api.anthropic.com', options({ thinking_style: 'adaptive' }))],
    ['claude'],
  ),
  hosted(
    'gemini',
    'Google Gemini',
    'GEMINI_API_KEY',
    [gemini('https://generativelanguage.googleapis.com')],
    ['google'],
  ),
  hosted(
    'azure',
    'Azure OpenAI',
    'AZURE_OPENAI_API_KEY',
    [
      responses(AZURE, options({ auth_header: 'api-key' })),
      chat(AZURE, options({ auth_header: 'api-key', token_field: 'max_completion_tokens' })),
    ],
    ['azure-openai', 'microsoft'],
  ),
  hosted('openrouter', 'OpenRouter', 'OPENROUTER_API_KEY', [
    ...both('https://openrouter.ai/api/v1'),
    messages('https://openrouter.ai/api'),
  ]),
  hosted(
    'deepseek',
    'DeepSeek',
    'DEEPSEEK_API_KEY',
    [
      chat('https://api.deepseek.com', options({ reasoning_on_every_turn: true })),
      messages('https://api.deepseek.com/anthropic'),
    ],
    ['深度求索'],
  ),
  hosted(
    'qwen',
    'Qwen (DashScope)',
    'DASHSCOPE_API_KEY',
    [
      ...both('https://dashscope.aliyuncs.com/compatible-mode/v1', { headers: { 'X-DashScope-SSE': 'enable' } }),
      messages('https://dashscope.aliyuncs.com/apps/anthropic'),
    ],
    ['tongyi', 'dashscope', 'alibaba', '通义千问', '百炼'],
  ),
  hosted(
    'zhipu',
    'Zhipu GLM',
    'ZHIPU_API_KEY',
    [chat('https://open.bigmodel.cn/api/paas/v4'), messages('https://open.bigmodel.cn/api/anthropic')],
    ['glm', 'bigmodel', '智谱'],
  ),
  hosted(
    'zai',
    'Z.AI',
    'ZHIPU_API_KEY',
    [chat('https://api.z.ai/api/paas/v4'), messages('https://api.z.ai/api/anthropic')],
    ['z.ai', 'glm'],
  ),
  hosted(
    'moonshot',
    'Moonshot',
    'MOONSHOT_API_KEY',
    [
      chat('https://api.moonshot.ai/v1'),
      chat('https://api.moonshot.cn/v1'),
      messages('https://api.moonshot.cn/anthropic'),
    ],
    ['kimi', '月之暗面'],
  ),
  hosted(
    'modelbest',
    'ModelBest LLM Center',
    null,
    [chat(`${MODELBEST}/v1`), messages(MODELBEST), gemini(MODELBEST, options({ auth_header: 'both' }))],
    ['面壁'],
  ),
  hosted(
    'volcengine',
    'Volcengine Ark',
    'ARK_API_KEY',
    [chat('https://ark.cn-beijing.volces.com/api/v3')],
    ['ark', 'doubao', '火山方舟', '豆包'],
  ),
  hosted('minimax', 'MiniMax', 'MINIMAX_API_KEY', [
    chat('https://api.minimax.io/v1'),
    messages('https://api.minimax.io/anthropic'),
  ]),
  hosted(
    'siliconflow',
    'SiliconFlow',
    'SILICONFLOW_API_KEY',
    [chat('https://api.siliconflow.cn/v1'), chat('https://api.siliconflow.com/v1')],
    ['硅基流动'],
  ),
  hosted('xai', 'xAI', 'XAI_API_KEY', [responses('https://api.x.ai/v1'), chat('https://api.x.ai/v1')], ['grok']),
  hosted('groq', 'Groq', 'GROQ_API_KEY', [chat('https://api.groq.com/openai/v1')]),
  hosted('mistral', 'Mistral', 'MISTRAL_API_KEY', [
    chat(
      'https://api.mistral.ai/v1',
      options({ stream_usage: false, short_tool_ids: true, assistant_after_tools: true }),
    ),
  ]),
  hosted('together', 'Together', 'TOGETHER_API_KEY', [chat('https://api.together.ai/v1')], ['together_ai']),
  hosted(
    'fireworks',
    'Fireworks',
    'FIREWORKS_API_KEY',
    [chat('https://api.fireworks.ai/inference/v1')],
    ['fireworks_ai'],
  ),
  hosted('cerebras', 'Cerebras', 'CEREBRAS_API_KEY', [chat('https://api.cerebras.ai/v1')]),
  hosted(
    'nvidia',
    'NVIDIA NIM',
    'NVIDIA_API_KEY',
    [chat('https://integrate.api.nvidia.com/v1')],
    ['nim', 'nvidia_nim'],
  ),
  local('ollama', 'Ollama', both('http://localhost:11434/v1')),
  local('lmstudio', 'LM Studio', both('http://127.0.0.1:1234/v1', options({ json_mode: 'prompt' })), [
    'lm-studio',
    'lm_studio',
  ]),
  local('vllm', 'vLLM', [chat('http://localhost:8000/v1')]),
  local(
    'llamacpp',
    'llama.cpp',
    [...both('http://localhost:8080/v1'), messages('http://localhost:8080')],
    ['llama.cpp', 'llama-cpp'],
  ),
]

/** By id or alias, in any case. */
export function findPreset(name: string): Preset | undefined {
  const wanted = name.toLowerCase()
  return PRESETS.find(({ id }) => id === wanted) ?? PRESETS.find(({ aliases }) => aliases.includes(wanted))
}

/** A preset with its endpoint for a protocol, or its usual one. */
export function presetEndpoint(name: string, api_protocol?: string): { preset: Preset; endpoint: PresetEndpoint } {
  const preset = findPreset(name)
  const endpoint = preset?.endpoints.find((one) => api_protocol === undefined || one.api_protocol === api_protocol)
  if (preset && endpoint) return { preset, endpoint }
  const known = preset ? new Set(preset.endpoints.map((one) => one.api_protocol)) : PRESETS.map(({ id }) => id)
  const field = preset ? 'api_protocol' : 'preset'
  throw new ModelbayError('MODEL_CONFIG_INVALID', {
    field,
    reason: 'not_one_of',
    params: { known: [...known].join(', ') },
  })
}
