// Each kind of refusal, in the words of the servers that give it. Add a line here for each new wording.
import { describe, expect, test } from 'vitest'
import { wordPdf } from '#main/verification/word-pdf.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from '../gateway/wire.ts'
import { PNG, usePickyEndpoint } from './picky-endpoint.ts'

const picky = await usePickyEndpoint()
const { ask } = picky.gateway

const user = (content) => ({ role: 'user', content })
const assistant = (content) => ({ role: 'assistant', content })
const coded = (message, fields) => [400, { error: { message, type: 'invalid_request_error', ...fields } }]
const extra = (...loc) => [422, { detail: [{ type: 'extra_forbidden', loc, msg: 'Extra inputs are not permitted' }] }]
const claudeTool = (input_schema = { type: 'object', properties: {} }) => ({ tools: [{ name: 'look', input_schema }] })
const codexTool = (parameters) => ({ tools: [{ type: 'function', name: 'look', parameters }] })
const limitOver =
  (highest) =>
  ({ body }) =>
    body.max_tokens > highest
const earlier = (part) => [user([part]), assistant('Seen'), user('Go on')]
const IMAGE = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } }
const PDF = {
  type: 'document',
  source: { type: 'base64', media_type: 'application/pdf', data: wordPdf('Tide').toString('base64') },
}
const CALL = { type: 'function_call', call_id: 'c1', name: 'look', arguments: '{}' }
const RESULT = { type: 'function_call_output', call_id: 'c1', output: 'Done' }
const CHAT_CALL = {
  role: 'assistant',
  tool_calls: [{ id: 'c1', type: 'function', function: { name: 'look', arguments: '{}' } }],
}
const CHAT_RESULT = { role: 'tool', tool_call_id: 'c1', content: 'Done' }

/** What is refused; the client's and the model's protocol; the request; when it is refused; what the log says; the words. */
const KINDS = [
  [
    'stop',
    MESSAGES,
    CHAT,
    { stop_sequences: ['END'] },
    /"stop"/,
    'stop',
    [
      [400, { code: 'Client specified an invalid argument', error: 'Argument not supported on this model: stop' }],
      'Model grok-4-fast-reasoning does not support parameter stop.',
      coded("Unsupported parameter: 'stop' is not supported with this model.", {
        param: 'stop',
        code: 'unsupported_parameter',
      }),
      "This model doesn't support the stopSequences field. Remove stopSequences and try again.",
      'Stop sequences are not supported by this model',
      'You cannot use `stop` with this model',
      'stop is not supported for reasoning models',
      "'stop' : maximum number of items is 4",
      '不支持的参数：stop',
      extra('body', 'stop'),
    ],
  ],
  [
    'a penalty',
    CHAT,
    CHAT,
    { presence_penalty: 0.5, temperature: 1 },
    /presence/,
    'presence_penalty',
    [
      'Model grok-4 does not support parameter presencePenalty.',
      'Penalty is not enabled for this model',
      "litellm.UnsupportedParamsError: anthropic does not support parameters: ['presence_penalty'], for model=m.",
    ],
  ],
  [
    'an unknown field',
    CHAT,
    CHAT,
    { novelty: 1, user: 'me' },
    /novelty/,
    'novelty',
    [
      'Unrecognized request argument supplied: novelty',
      coded("Unknown parameter: 'novelty'.", { param: 'novelty' }),
      "property 'novelty' is unsupported, did you mean 'user'?",
      'Invalid JSON payload received. Unknown name "novelty": Cannot find field.',
      'json: unknown field "novelty"',
      'Failed to deserialize the JSON body: unknown field `novelty`, expected one of `model`, `user`',
      "Extra inputs are not permitted, field: 'novelty', value: 1",
      "[{'type': 'extra_forbidden', 'loc': ('body', 'novelty'), 'msg': 'Extra inputs are not permitted', 'input': 1}]",
      "Additional properties are not allowed ('novelty' was unexpected)",
      "create() got an unexpected keyword argument 'novelty'",
      "Unrecognized key(s) in object: 'novelty'",
      'Validation: Unsupported parameter(s): `novelty`',
      [500, { error: { message: 'Unsupported parameter: novelty (request id: 2026021416)', type: 'new_api_error' } }],
      extra('body', 'novelty'),
    ],
  ],
  [
    'store',
    CHAT,
    CHAT,
    { store: false },
    /store/,
    'store',
    ['Invalid JSON payload received. Unknown name "store": Cannot find field.'],
  ],
  [
    "a message's field",
    CHAT,
    CHAT,
    { user: 'me', messages: [user('Hi'), { ...assistant('Yes'), reasoning_content: 'Hm' }, user('On')] },
    /reasoning_content/,
    'messages.reasoning_content',
    [
      "'messages.1' : for 'role:assistant' the following must be satisfied[('messages.1' : property 'reasoning_content' is unsupported)]",
      "messages.1.assistant.reasoning_content: property 'messages.1.assistant.reasoning_content' is unsupported",
      extra('body', 'messages', 1, 'assistant', 'reasoning_content'),
    ],
  ],
  [
    'a nested field',
    MESSAGES,
    MESSAGES,
    { system: [{ type: 'text', text: 'Rules', cache_control: { type: 'ephemeral', scope: 'global' } }] },
    /scope/,
    'system.cache_control.scope',
    ['system.0.cache_control.ephemeral.scope: Extra inputs are not permitted'],
  ],
  [
    "a tool's field",
    MESSAGES,
    MESSAGES,
    { tools: [{ name: 'look', input_schema: { type: 'object' }, defer_loading: true }] },
    /defer/,
    'tools.defer_loading',
    ['tools.0.custom.defer_loading: Extra inputs are not permitted'],
  ],
  [
    'top_k',
    MESSAGES,
    GEMINI,
    { top_k: 900 },
    /topK/,
    'generationConfig.topK',
    [
      'Unable to submit request because it has a topK value of 900 but the supported range is from 1 (inclusive) to 65 (exclusive).',
      'Invalid JSON payload received. Unknown name "top_k" at \'generation_config\': Cannot find field.',
    ],
  ],
  [
    'the temperature',
    CHAT,
    CHAT,
    { temperature: 0.2 },
    /temperature/,
    'temperature',
    [
      "Unsupported value: 'temperature' does not support 0.2 with this model. Only the default (1) value is supported.",
      'invalid temperature: only 1 is allowed for this model',
      '`temperature` is deprecated for this model.',
    ],
  ],
  [
    'the limit',
    MESSAGES,
    RESPONSES,
    {},
    /max_output/,
    'max_output_tokens',
    [[400, { detail: 'Unsupported parameter: max_output_tokens' }]],
  ],
  [
    "the limit's name",
    MESSAGES,
    CHAT,
    {},
    /max_tokens/,
    'token_field',
    ["Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."],
  ],
  [
    'no limit',
    CHAT,
    CHAT,
    {},
    ({ body }) => !body.max_tokens,
    'max_output_tokens',
    ['max_tokens: Field required', "Missing required parameter: 'max_tokens'."],
  ],
  [
    'include',
    CHAT,
    RESPONSES,
    { reasoning_effort: 'low' },
    /include/,
    'include',
    [
      coded('Encrypted content is not supported with this model.', { param: 'include' }),
      'Encrypted content is not supported with this model.',
      'Argument not supported: include',
      "Invalid value: 'reasoning.encrypted_content' for include[0]",
    ],
  ],
  [
    'a summary',
    CHAT,
    RESPONSES,
    { reasoning_effort: 'low' },
    /summary/,
    'reasoning.summary',
    [
      coded('Your organization must be verified to generate reasoning summaries.', { param: 'reasoning.summary' }),
      'Your organization must be verified to generate reasoning summaries.',
      "Unsupported parameter: 'reasoning.summary' is not supported with the 'gpt-5.3-codex-spark' model.",
      'json: unknown field "summary"',
    ],
  ],
  [
    'an effort',
    RESPONSES,
    CHAT,
    { reasoning: { effort: 'high' } },
    /effort/,
    'reasoning_effort',
    [
      'Model grok-4 does not support parameter reasoningEffort.',
      '"llama3.2" does not support thinking',
      '`reasoning_effort` must be one of `none` or `default`',
      'reasoning_effort is not enabled for this model',
    ],
  ],
  [
    'thinking',
    MESSAGES,
    MESSAGES,
    { thinking: { type: 'adaptive' } },
    /thinking/,
    'thinking',
    [
      "thinking: Input tag 'adaptive' found using 'type' does not match any of the expected tags: 'disabled', 'enabled'",
      'adaptive thinking is not supported on this model',
      'thinking type should be enabled or disabled',
    ],
  ],
  [
    'a thinking budget',
    RESPONSES,
    MESSAGES,
    { reasoning: { effort: 'high' } },
    /budget/,
    'thinking_style',
    [
      '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort".',
    ],
  ],
  [
    'no instructions',
    CHAT,
    RESPONSES,
    {},
    ({ body }) => !body.instructions,
    'always_instructions',
    [
      [400, { detail: 'Instructions are required' }],
      "Missing required parameter: 'instructions'.",
      [422, { detail: [{ type: 'missing', loc: ['body', 'instructions'], msg: 'Field required' }] }],
    ],
  ],
  [
    'storing',
    RESPONSES,
    RESPONSES,
    {},
    ({ body }) => body.store !== false,
    'never_store',
    [[400, { detail: 'Store must be set to false' }]],
  ],
  [
    'a whole reply',
    CHAT,
    CHAT,
    {},
    ({ body }) => !body.stream,
    'stream_only',
    [
      'parameter.enable_thinking must be set to false for non-streaming calls',
      'Requests with max_tokens > 4096 must have stream=true',
    ],
  ],
  [
    'a high limit',
    MESSAGES,
    CHAT,
    { max_tokens: 32_000 },
    limitOver(8192),
    'max_output_tokens',
    [
      'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
      'Range of max_tokens should be [1, 8192]',
      '`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window` for this model',
      'max_tokens参数非法：限制数值范围[1,8192]',
      'The maximum tokens you requested exceeds the model limit of 8192. Try again with a maximum tokens value that is lower than 8192.',
      'max_tokens=32000 cannot be greater than max_model_len=8192. Please request fewer output tokens.',
    ],
  ],
  [
    'a limit that crowds the prompt out',
    MESSAGES,
    CHAT,
    { max_tokens: 32_000 },
    limitOver(22_760),
    'max_output_tokens',
    [
      "This model's maximum context length is 40960 tokens. However, you requested 50200 tokens (18200 in the messages, 32000 in the completion). Please reduce the length of the messages or completion.",
      "This model's maximum context length is 40960 tokens. However, you requested 32000 output tokens and your prompt contains at least 8961 input tokens, for a total of at least 40961 tokens. (parameter=input_tokens, value=8961)",
      "This model's maximum context length is 40960 tokens. However, you requested 32000 output tokens and your prompt contains 72000 characters (more than 35840 characters, which is the upper bound for 8960 input tokens).",
      "You passed 18200 input tokens and requested 32000 output tokens. However, the model's context length is only 40960 tokens, resulting in a maximum input length of 8960 tokens.",
      "Requested token count exceeds the model's maximum context length of 40960 tokens. You requested a total of 50200 tokens: 18200 tokens from the input messages and 32000 tokens for the completion.",
      "This endpoint's maximum context length is 40,960 tokens. However, you requested about 50200 tokens (9000 of text input, 9200 of tool input, 32000 in the output).",
      'input length and `max_tokens` exceed context limit: 18200 + 32000 > 40960, decrease input length or `max_tokens` and try again',
      'Invalid request: Your request exceeded model token limit: 40960 (requested: 50200)',
      'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 40960. Given: 18200 `inputs` tokens and 32000 `max_new_tokens`',
      'max_tokens is 32000, but only 22760 tokens remain',
      'max_tokens 32000 exceeds the context length of 30000',
      'The sum of prompt tokens (18200) and max_tokens (32000) exceeds the context length (40960)',
      'max_tokens (32000) plus the prompt (18200 tokens) is more than the 40960-token context window',
    ],
  ],
  [
    'a forced tool beside thinking',
    MESSAGES,
    CHAT,
    { ...claudeTool(), tool_choice: { type: 'any' } },
    ({ body }) => body.tool_choice === 'required' && !body.thinking,
    'thinking_off',
    [
      'Thinking mode does not support this tool_choice',
      'In thinking mode, tool_choice must be auto or none',
      "tool_choice 'required' is incompatible with thinking enabled",
      'InternalError.Algo.InvalidParameter: The tool_choice parameter does not support being set to required or object in thinking mode',
      'Thinking may not be enabled when tool_choice forces tool use.',
    ],
  ],
  [
    'a forced tool',
    MESSAGES,
    CHAT,
    { ...claudeTool(), tool_choice: { type: 'tool', name: 'look' } },
    ({ body }) => typeof body.tool_choice === 'object',
    'forced_tool_in_words',
    [
      'deepseek-reasoner does not support this tool_choice',
      'tool_choice forces tool use is not compatible with this model.',
      "Invalid tool_choice type: 'object'. Supported string values: none, auto, required",
      'Tool choice must be auto',
      [404, { error: { message: "No endpoints found that support the provided 'tool_choice' value." } }],
    ],
  ],
  [
    'tools beside an effort',
    MESSAGES,
    CHAT,
    claudeTool(),
    ({ body }) => body.reasoning_effort !== 'none',
    'tools_effort',
    [
      "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
      'Function tools with reasoning_effort are not supported for m in /v1/chat/completions. Please use /v1/responses instead.',
      'reasoning_effort must be "none" when tools are present',
    ],
  ],
  [
    'a schema without a type',
    RESPONSES,
    CHAT,
    codexTool({ anyOf: [{ properties: { a: {} } }] }),
    ({ body }) => !body.tools[0].function.parameters.type,
    'tool_schemas',
    [
      'tools.function.parameters.type is required and must be "object"',
      'The value at toolConfig.tools.7.toolSpec.inputSchema.json.type must be one of the following: object.',
      'tools.0.custom.input_schema.type: Field required',
      'tool parameter root must be an object type',
      'functionDeclaration parameters schema should be of type OBJECT',
    ],
  ],
  [
    'branches at the top of a schema',
    RESPONSES,
    RESPONSES,
    codexTool({ oneOf: [{ properties: { a: {} } }] }),
    ({ body }) => body.tools[0].parameters.oneOf,
    'tool_schemas',
    [
      "Invalid schema for function 'look': schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.",
      "tools.function.parameters is not a valid moonshot flavored json schema, details: <At path 'root': when using anyOf, type should be defined in anyOf items instead of the parent schema>",
      'tools.0.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level',
    ],
  ],
  [
    'a pattern',
    MESSAGES,
    RESPONSES,
    claudeTool({ type: 'object', properties: { to: { type: 'array', items: { pattern: '^(?=.*@)\\d+$' } } } }),
    /"pattern"/,
    'describe_patterns',
    [
      'Invalid JSON schema: regex lookaround is not supported. Found at $.properties.to.items.pattern.',
      "Invalid schema for function 'look': '^(?=.*@)\\\\d+$' is not a 'regex'.",
      "Invalid schema for function 'look': In context=('properties', 'to', 'items'), 'pattern' is not permitted.",
      [500, { error: { message: "JSON schema conversion failed:\nPattern must start with '^' and end with '$'" } }],
      'Failed to initialize samplers: failed to parse grammar',
      'error parsing regexp: invalid or unsupported Perl syntax: `(?=`',
    ],
  ],
  [
    'encrypted reasoning',
    RESPONSES,
    RESPONSES,
    {
      input: [
        user('Hi'),
        { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'elsewhere' },
        assistant('Yes'),
        user('On'),
      ],
    },
    /elsewhere/,
    'drop_reasoning',
    [
      'The encrypted content for item rs_1 could not be verified. Reason: Encrypted content organization_id did not match the target organization.',
      [400, { code: 'invalid-argument', error: 'Could not decrypt the provided encrypted_content.' }],
      [
        404,
        { error: { message: "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false." } },
      ],
      "Invalid 'input[1].content': array too long. Expected an array with maximum length 0, but got an array with length 1 instead.",
      'input[1]: unknown variant `reasoning`, expected `message` or `function_call`',
    ],
  ],
  [
    'signed thinking',
    MESSAGES,
    MESSAGES,
    {
      messages: [
        user('Hi'),
        assistant([
          { type: 'thinking', thinking: 'Hm', signature: 'elsewhere' },
          { type: 'text', text: 'Yes' },
        ]),
        user('On'),
      ],
    },
    /elsewhere/,
    'drop_reasoning',
    [
      'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
      'messages.1.content.0: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.',
    ],
  ],
  [
    'a signed thought',
    GEMINI,
    GEMINI,
    {
      contents: [
        { role: 'user', parts: [{ text: 'Hi' }] },
        { role: 'model', parts: [{ text: 'Yes', thoughtSignature: 'elsewhere' }] },
        { role: 'user', parts: [{ text: 'On' }] },
      ],
    },
    /elsewhere/,
    'drop_reasoning',
    ['Corrupted thought signature.', 'Unable to submit request because Thought signature is not valid.'],
  ],
  [
    'a last turn of the assistant',
    CHAT,
    CHAT,
    { messages: [user('Hi'), assistant('Well')] },
    ({ body }) => body.messages.at(-1).role !== 'user',
    'user_turn_last',
    [
      'Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant',
      'Requests ending with a model turn are not supported.',
      'Please ensure that single turn requests end with a user role or the role field is empty.',
      'The last message of deepseek-reasoner must be a user message, or an assistant message with prefix mode on',
      'Assistant response prefill is incompatible with enable_thinking.',
      'Cannot set add_generation_prompt to True when the last message is from the assistant.',
      'messages 最后一条消息的 role 必须是 user',
    ],
  ],
  [
    'a notice before a result',
    CHAT,
    CHAT,
    { messages: [user('Hi'), CHAT_CALL, { role: 'system', content: 'Notice' }, CHAT_RESULT] },
    ({ body }) => body.messages[2].role !== 'tool',
    'results_after_calls',
    [
      "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.",
      "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'",
      'invalid params, tool call result does not follow tool call (2013)',
      "Unexpected role 'tool' after role 'system'",
      'Not the same number of function calls and responses',
      'messages.2: `tool_use` ids were found without `tool_result` blocks immediately after: c1.',
      'Please ensure that function response turn comes immediately after a function call turn.',
    ],
  ],
  [
    'a developer message',
    RESPONSES,
    RESPONSES,
    { instructions: 'Rules', input: [{ role: 'developer', content: 'More' }, user('Hi')] },
    /developer/,
    'system_first',
    [
      'Unexpected message role.',
      [500, { error: { message: 'Jinja Exception: System message must be at the beginning.' } }],
      'messages[1].role: unknown variant `developer`, expected one of `system`, `user`, `assistant`, `tool`',
      "developer is not one of ['system', 'assistant', 'user', 'tool', 'function']",
    ],
  ],
  [
    'a namespace',
    RESPONSES,
    RESPONSES,
    {
      tools: [{ type: 'namespace', name: 'sea', tools: [{ type: 'function', name: 'look' }] }],
      input: [user('Hi'), CALL, RESULT],
    },
    /namespace/,
    'flat_tools',
    [
      "'type' of tool must be 'function'",
      'tool type namespace not supported',
      'malformed request: failed to parse JSON for /v1/responses: unknown tool type',
      [
        422,
        {
          error:
            'Failed to deserialize the JSON body into the target type: tools[0].type: unknown variant `namespace`, expected one of `function`, `web_search`',
        },
      ],
      [
        422,
        { detail: [{ type: 'literal_error', loc: ['body', 'tools', 0, 'type'], msg: "Input should be 'function'" }] },
      ],
      'Only function tools are supported',
    ],
  ],
  [
    'an image',
    CHAT,
    CHAT,
    { messages: earlier(IMAGE) },
    /image_url/,
    'image',
    [
      'Invalid content type. image_url is only supported by certain models.',
      'this model does not support image input',
      'qwen3-8b is not a multimodal model',
      'At most 0 image(s) may be provided in one prompt.',
      'Image inputs are not supported by this model.',
      'Model does not support images. Please use a model that does.',
      'The model is not a VLM (Vision Language Model). Please use text-only prompts.',
      'messages[0].content must be a string',
      "messages.content.type 参数非法，取值范围 ['text']",
      'Could not process image',
      'messages.0.content.0.image.source.base64: image exceeds 5 MB maximum',
      '当前模型不支持图片输入',
      [404, { error: { message: 'No endpoints found that support image input' } }],
      [
        500,
        {
          error: {
            message: 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj',
          },
        },
      ],
      [500, { error: { message: 'this model is missing data required for image input' } }],
    ],
  ],
  [
    'a PDF',
    MESSAGES,
    CHAT,
    { messages: [user([PDF])] },
    /"file"/,
    'pdf',
    [
      "Unsupported chat content part type: 'file'. Supported types: audio_url, image_url, text.",
      'Unknown part type: file',
      'invalid message format',
      'unsupported content[].type',
      "Invalid 'content': 'content' objects must have a 'type' field that is either 'text' or 'image_url'.",
      "Invalid value: 'file'. Supported values are: 'text', 'image_url' and 'input_audio'.",
      'This model does not support file content types.',
      'A maximum of 100 PDF pages may be provided.',
      "messages.0.content.0.type : value is not one of the allowed values ['text','image_url']",
      'Failed to deserialize the JSON body into the target type: messages[0]: data did not match any variant of untagged enum Content',
    ],
  ],
  [
    'JSON mode',
    CHAT,
    CHAT,
    { response_format: { type: 'json_object' } },
    /response_format/,
    'json_mode',
    ['This response_format type is unavailable now', "'response_format.type' must be 'json_schema' or 'text'"],
  ],
]

describe.each(KINDS)('%s', (_, from, to, fields, when, logged, wordings) => {
  test.each(wordings.map((words) => [words]))('is mended after %j', async (words) => {
    picky.refuse(when, words)
    const response = await ask(from, picky.models[to], { fields })
    expect(response.status, await response.text()).toBe(200)
    expect(await picky.adjusted()).toContain(logged)
    expect(picky.sent.length).toBeLessThanOrEqual(3)
    // Nothing else that the client sent is lost.
    const lost = Object.keys(picky.sent[0].body).filter((name) => !(name in picky.sent.at(-1).body))
    expect(lost.length).toBeLessThanOrEqual(1)
  })
})

test.each([
  "This model's maximum context length is 40960 tokens. However, you requested 72500 tokens (40500 in the messages, 32000 in the completion).",
  'prompt is too long: 204911 tokens > 200000 maximum',
  "The input (61709 tokens) is longer than the model's context length (40960 tokens).",
  'Input length (160062 tokens) exceeds the maximum allowed length (59862 tokens).',
  'The decoder prompt (length 70001) is longer than the maximum model length of 65536.',
  'Input prompt (2664 tokens) is too long and exceeds limit of 2048',
  'Input validation error: `inputs` must have less than 4096 tokens. Given: 9000',
  'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 32768. Given: 40000 `inputs` tokens and 32000 `max_new_tokens`',
  'prompt token count of 140000 exceeds the limit of 128000',
  'Prompt contains 140000 tokens and 0 draft tokens, too large for model with 131072 maximum context length',
  'prompt too long; exceeded max context length by 900 tokens',
  'Prompt exceeds max length',
  'Input is too long for requested model.',
  'Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 290000 tokens.',
  'Input length 140000 exceeds the maximum allowed input length of 131040 tokens.',
  'Total tokens of image and text exceed max message tokens.',
  'Context size has been exceeded.',
  'model_context_window_exceeded',
  'Please reduce the length of the messages or completion. Current length is 70000 while limit is 65536',
  'prompt has 9000 tokens, but the configured context size is 8192 tokens',
  "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
  'Unable to submit request because the input token count is 1100233 but model only supports up to 1048576.',
  'number of input tokens (140000) has exceeded max_prompt_tokens (131072) limit.',
  'the input length exceeds the context length',
  'Requested tokens (9000) exceed context window of 8192',
])('"%s" is an overflow, at once', async (words) => {
  picky.refuse(() => true, words)
  const response = await ask(MESSAGES, picky.models[CHAT], { fields: { max_tokens: 32_000, temperature: 0.5 } })
  expect([response.status, await response.text(), picky.sent.length]).toEqual([
    400,
    expect.stringContaining('prompt is too long'),
    1,
  ])
})

test.each([
  'This group only allows Claude Code clients',
  'This endpoint only accepts requests from Claude Code CLI',
  'This credential is only authorized for use with Claude Code and cannot be used for other API requests.',
  'Kimi For Coding is currently only available for Coding Agents such as Kimi CLI',
  'This account only allows Codex official clients',
  'Your client is not authorized to use this API key',
  '该分组仅限 Claude Code 客户端使用',
])('"%s" is not taken for a weak key', async (message) => {
  picky.refuse(() => true, [403, { error: { message, type: 'permission_error' } }])
  expect(await (await ask(CHAT, picky.models[MESSAGES])).text()).toContain('serves only certain apps')
})

describe('a refusal that no mend answers reaches the client at once, as it came', () => {
  const fields = {
    messages: [{ role: 'system', content: 'Rules' }, ...earlier(IMAGE), CHAT_CALL, CHAT_RESULT],
    tools: [
      {
        type: 'function',
        function: {
          name: 'view_image',
          parameters: { type: 'object', properties: { pattern: { type: 'string', pattern: '^a' }, temperature: {} } },
        },
      },
    ],
    tool_choice: 'required',
    response_format: { type: 'json_schema', json_schema: { name: 'a', strict: true, schema: { type: 'object' } } },
    temperature: 0.5,
    max_tokens: 4000,
    reasoning_effort: 'low',
    stop: ['END'],
    user: 'me',
    n: 2,
    store: true,
    logprobs: true,
    novelty: 'x',
  }
  test.each([
    'Bad request',
    'novelty must be a number',
    "Invalid type for 'temperature': expected a decimal, but got a string instead.",
    'max_tokens must be at least 5000',
    "Unsupported parameter: 'n'",
    "Unknown parameter: 'store'.",
    'logprobs is not supported with this model',
    "Unsupported parameter: 'tools'",
    "Unknown parameter: 'absent'.",
    'Each user message must have content',
    'Your account is not allowed to use this; stop and contact support',
    "Invalid schema for function 'view_image': In context=('properties', 'temperature'), schema must have a 'type' key.",
    "Invalid schema for function 'view_image': In context=('properties', 'pattern'), array schema missing items.",
    "Invalid schema for response_format 'a': 'additionalProperties' is required to be supplied and to be false.",
    "Invalid 'tools[0].function.name': string does not match pattern. Expected a string that matches the pattern '^[a-z]+$'.",
    "Invalid value for 'tool_choice': no function named 'x' was specified in the 'tools' parameter.",
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.",
    'The conversation must end with a user message.',
    'Invalid `signature` in `thinking` block',
    'registry.example/library/tiny does not support tools',
    'messages.2: all messages must have non-empty content except for the optional final assistant message',
    'messages: text content blocks must be non-empty',
  ])('%s', async (words) => {
    picky.refuse(() => true, words)
    const response = await ask(CHAT, picky.models[CHAT], { fields })
    expect([response.status, (await response.json()).error.message]).toEqual([400, words])
    expect(picky.sent.map(({ body }) => body)).toEqual([expect.objectContaining(fields)])
  })

  test.each(['Internal error', 'File "serve.py", line 9: CUDA out of memory at temperature 90C'])(
    'a 500 that says %s',
    async (message) => {
      picky.refuse(() => true, [500, { error: { message } }])
      expect([(await ask(CHAT, picky.models[CHAT], { fields })).status, picky.sent.length]).toEqual([502, 1])
    },
  )
})
