// The table of mends: what to change about a request that an endpoint has refused, so that it is worth sending again.
// A mend sets an option for one request, so each change is written once, wherever its option is applied.
import { PATTERN_KINDS } from '#main/protocols/options/common-options.ts'
import { objects, string } from '#main/protocols/reading/loose.ts'
import { anyOf } from '#main/protocols/reading/error-rules.ts'
import { fingerprintOf } from '#main/protocols/reshaping/attachments.ts'
import { effortOf } from '#main/protocols/reshaping/effort.ts'
import { valuesAt } from '#main/protocols/sending/paths.ts'
import { AGENT_ANSWER_TOKENS } from '#main/protocols/serving/adapter.ts'
import { REASONING_EFFORTS } from '#shared/neutral.ts'
import { ATTACHMENT_WORDS, refusedAttachments, unsupportedKinds } from './attachment-refusals.ts'
import {
  ABOUT_A_SCHEMA,
  namedBetas,
  ownSettingsNamed,
  refusedValues,
  scopeOfFields,
  scopeOfValues,
  setsThinking,
  unknownFields,
  UNSUPPORTED,
} from './field-refusals.ts'
import { highestLimit, roomLeft } from './named-limit.ts'
import type { Inspected, MendRow, Refusal } from './refusal.ts'

const ANY = /^/
const LIMIT = /\bmax[_ ]?(?:new|output|completion)?[_ ]?tokens|(?:output|completion|maximum) tokens/i
const THINKING = /thinking|reason(?:ing|er)|思考/i
const BETA = /\bbetas?\b/i

const limitOf = ({ body, format }: Inspected): number => Number(valuesAt(body, ...format.fields.limit)[0]) || 0
const schemasOf = ({ body, format }: Inspected): unknown[] => valuesAt(body, ...format.fields.tool_schemas)
const toolTypesOf = ({ body }: Inspected): string[] => [...new Set(objects(body.tools).map(({ type }) => string(type)))]
const unlessUndefined = <Value>(value: Value | undefined): Value[] => (value === undefined ? [] : [value])

/** The efforts that a refusal names, other than the one that was sent. */
const otherEffortsIn = ({ said, body, format }: Refusal): string[] =>
  REASONING_EFFORTS.filter((effort) => effort !== effortOf(body, format) && new RegExp(`\\b${effort}\\b`).test(said))

/** A scope of every request that passes the test. */
const where =
  (test: (request: Inspected) => unknown) =>
  (request: Inspected): '' | undefined =>
    test(request) ? '' : undefined
const whereAnswered = where(({ body, format }) =>
  format.turnsOf(body).some((turn) => format.roleOf(turn) === 'assistant'),
)

/** A row whose whole change is to turn on the flag of its name. */
const turnOn = (name: string, refusal: RegExp, rest?: Partial<MendRow>): MendRow => ({
  name,
  option: name,
  refusal,
  values: [true],
  ...rest,
})

const LIMITS: MendRow[] = [
  {
    name: 'limit_crowds_prompt',
    option: 'max_output_tokens',
    refusal: /token/i,
    answers_overflow: true,
    values: (refusal) => unlessUndefined(roomLeft(refusal.said, limitOf(refusal))),
    keep: 'never',
    in_test: 'apply',
  },
  {
    name: 'limit_too_high',
    option: 'max_output_tokens',
    refusal: LIMIT,
    values: (refusal) => unlessUndefined(highestLimit(refusal.said, limitOf(refusal))),
    // Without a limit of its own, the request was refused for the one that `limit_required` gave it.
    scope: (request, highest) => (limitOf(request) > Number(highest) ? '' : limitOf(request) ? undefined : 'no limit'),
    in_test: 'apply',
  },
  {
    name: 'limit_required',
    option: 'max_output_tokens',
    refusal: /max_\w*tokens\W{0,3}\s(?:is |field )?(?:required|missing)|(?:missing|required)\b.{0,30}max_\w*tokens/is,
    values: (refusal) => (limitOf(refusal) ? [] : [AGENT_ANSWER_TOKENS]),
    scope: (request) => (limitOf(request) ? undefined : 'no limit'),
  },
  {
    name: 'token_field',
    option: 'token_field',
    refusal: /max_(?:completion_)?tokens/,
    // Renaming the field does not help where its value is the trouble.
    unless: /too (large|high|low|small)|(less|greater) than|at (most|least)|between|range|exceed|was reached|positive/i,
    values({ said, body, own, sender }) {
      const fields = ['max_tokens', 'max_completion_tokens']
      const [sent = '', other = ''] = body.max_tokens === undefined ? fields.toReversed() : fields
      if (!said.includes(sent)) return []
      // Where the default has been chosen by name, the other has probably been tried.
      const isWorthTrying = own.token_field !== 'max_tokens' && (sender === 'test' || UNSUPPORTED.test(said))
      return said.includes(other) || isWorthTrying ? [other] : []
    },
    scope: ({ body }, field) =>
      (body.max_tokens ?? body.max_completion_tokens) && !body[String(field)] ? '' : undefined,
  },
]

const HISTORY: MendRow[] = [
  turnOn(
    'reasoning_on_every_turn',
    /missing .?reasoning_content|reasoning_content.{0,60}(missing|passed back|required)/i,
    {
      scope: whereAnswered,
    },
  ),
  {
    name: 'stale_reasoning',
    option: 'refused_reasoning',
    refusal: anyOf(
      /(?:invalid|corrupt|expired|bad|stale|mismatch).{0,40}(?:signature|encrypted)|invalid .?data.? in .?redacted_thinking/,
      /(?:signature|encrypted[_ ]content).{0,120}(?:invalid|not valid|corrupt|expired|not be (?:verified|decrypted|parsed)|fail|mismatch|not match|required|empty)/,
      /(?:not|n't|unable to|failed to) (?:be )?(?:decrypt|verify)|bound to a different|not created in this conversation/,
      /thinking.{0,80}cannot be modified|\brs_\w+.{0,60}(?:not found|without its required)|without its required .?reasoning/,
      /input\[\d+\]\.content.{0,80}maximum length 0|签名.{0,6}(?:无效|错误|失败)/,
    ),
    values({ body, format }) {
      const signatures = new Set<string>()
      format.withoutReasoning(body, (signature) => !signatures.add(fingerprintOf(signature)))
      return [[...signatures]]
    },
    keep: 'memory',
    in_test: 'never',
  },
  turnOn(
    'drop_reasoning',
    /(?:unknown variant|input tag|(?:unknown|unsupported|invalid) (?:\w+ ){0,2}type\W{0,3}) ?.(?:reasoning|(?:redacted_)?thinking)['"`]/i,
  ),
  turnOn('short_tool_ids', /tool.call.id.{0,120}length of 9/is, { scope: whereAnswered }),
  turnOn('assistant_after_tools', /role .user. after role .tool./i, { scope: whereAnswered }),
  turnOn(
    'user_turn_last',
    anyOf(
      /prefill|(?:must|should|has to|needs to) end (?:with|on|in)|(?:end(?:s|ing)?) (?:with|on|in) (?:an? |the )?.?(?:model|assistant|user)/,
      /(?:last|final|trailing) (?:\w+ )?(?:role|message|turn|item).{0,80}(?:user|assistant)|assistant messages? (?:at|in) the (?:end|final|last)/,
      /最后.{0,20}(?:user|用户|assistant)/,
    ),
    {
      // These are faults of one reply to be continued, at an endpoint that does continue replies.
      unless: /whitespace|start with|non-empty/i,
      // Some refuse it only beside thinking or JSON mode.
      scope: ({ body, format }) => [valuesAt(body, ...format.fields.thinking), Boolean(format.jsonOf(body))],
    },
  ),
  // The pattern can be this broad, since the row changes only a history that does have a message in that place.
  turnOn(
    'results_after_calls',
    /(?:tool|function)[_ ]?(?:call|use|result|output|message|response)|role .tool|工具(?:调用|结果)/i,
  ),
  turnOn(
    'system_first',
    anyOf(
      /system (?:message|prompt|role|turn)s?.{0,60}(?:beginning|first|start)|only (?:one|a single) system|unexpected (?:message )?role/,
      /(?:variant|role|value)\W{1,4}(?:developer|system)\b|\bdeveloper\W{0,3} (?:role )?is not|\brole\W.{0,40}(?:should|must) be.{0,40}user/,
    ),
  ),
]

const TOOL_TYPE = anyOf(
  /tools?\W{1,2}\d+\W{1,2}type|tool[_ ]type|type\W? of tool|\b(?:namespace|custom_tool_call|tool_search|additional_tools)/,
  /\bcustom\b|only .?function.? tools|tools?\b.{0,60}(?:unknown variant|should be .function)|untagged enum (?:ModelInput|\w*Tool)/,
)
const PATTERN =
  /\bregexp?\b|regular expression|\bpatterns?\b|look-?(?:around|ahead|behind)|schema conversion|(?:parse|compile) grammar|正则/i
/** A value that fails the vendor's own pattern, or a tool's parameter that happens to have this name. */
const OTHER_PATTERN =
  /(?:not|must|should) match (?:the )?(?:\w+ )?(?:pattern|regex|regular)|properties\W{1,4}pattern\b(?!\W{1,4}pattern)/i

const TOOLS: MendRow[] = [
  {
    name: 'tools_effort',
    option: 'tools_effort',
    refusal: /^(?=.*\b(?:tools?|tool_choice|function call\w*)\b)(?=.*effort)/is,
    unless: ABOUT_A_SCHEMA,
    values(refusal) {
      const named = otherEffortsIn(refusal)
      // An effort that was sent and refused is left out by a later row.
      return named.length > 0 ? named : effortOf(refusal.body, refusal.format) ? [] : ['none']
    },
    overrides: setsThinking,
    scope: ({ body, format }) => (format.forcedTool(body) ? 'beside a forced tool' : ''),
  },
  {
    name: 'forced_tool',
    option: 'forced_tools',
    refusal: anyOf(
      /tool[_ ]?choice|forc(?:e[ds]?|ing) (?:\w+ )?(?:tool|function)|function.?calling.?(?:mode|config)|\bANY mode/,
      THINKING,
    ),
    // The client has named a tool that it does not offer, or has offered none.
    unless:
      /not (?:be )?found|(?:not|n't) (?:exist|match)|unknown (?:tool|function)|no (?:tool|function)s? (?:named|with|were|are)|tools\W{0,2} (?:must be|are) (?:set|specified|provided)/i,
    values(refusal) {
      const { said, options, sender } = refusal
      if (options.forced_tools === 'without_thinking') return ['prompt']
      if (!/tool|function/i.test(said)) return []
      const mayStopThinking = THINKING.test(said) && (sender === 'test' || !setsThinking(refusal))
      return mayStopThinking ? ['without_thinking', 'prompt'] : ['prompt']
    },
    // Some servers take "any tool", but not a tool by name.
    scope(request) {
      const forced = request.format.forcedTool(request.body)
      return forced ? [typeof forced, valuesAt(request.body, ...request.format.fields.thinking)] : undefined
    },
  },
  {
    name: 'pattern_syntax',
    option: 'describe_patterns',
    refusal: PATTERN,
    unless: OTHER_PATTERN,
    values: ({ said }) =>
      [...(/look/i.test(said) ? ['lookaround'] : []), ...PATTERN_KINDS.filter((kind) => kind !== 'all')].map((kind) => [
        kind,
      ]),
  },
  {
    name: 'any_pattern',
    option: 'describe_patterns',
    refusal: PATTERN,
    unless: OTHER_PATTERN,
    values: [['all']],
    scope: schemasOf,
  },
  {
    name: 'schema_type',
    option: 'tool_schemas',
    refusal:
      /^(?=.*(?:schema|parameter))(?=.*(?:\b(?:one|any|all)_?of\b|\bobject\b|\.type\b|\b(?:top.level|root)\b))/is,
    values: ({ options }) => (options.tool_schemas === 'flat' ? [] : ['typed', 'flat']),
  },
  turnOn('flat_tools', TOOL_TYPE, { unless: ABOUT_A_SCHEMA, is_lossless: true }),
  {
    name: 'hosted_tool',
    option: 'omit_tools',
    refusal: anyOf(TOOL_TYPE, /\btools?\b/),
    unless: ABOUT_A_SCHEMA,
    values(refusal) {
      const hosted = toolTypesOf(refusal).filter((type) =>
        /^(?!(?:function|custom|namespace)$)[\w.:-]{1,100}$/.test(type),
      )
      const named = hosted.filter((type) => refusal.said.includes(type))
      return named.length > 0 ? [named] : TOOL_TYPE.test(refusal.said) ? [hosted] : []
    },
    overrides: ({ own }) => own.hosted_tools !== undefined,
    scope: (request) => objects(request.body.tools).filter(({ type }) => type !== 'function' && type !== 'namespace'),
  },
  turnOn(
    'no_web_search',
    anyOf(
      TOOL_TYPE,
      /(?:web|google|browser).?search|search (?:grounding|tool|as tool)|grounding|联网|built-in tools|server.?side.?tool/,
      /tool use with function calling|multiple tools are supported only|context circulation|missing field .input_schema|\.input_schema: field required/,
    ),
    {
      // The search itself is there, and the complaint is about one of its settings or an earlier search.
      unless: /user_location|_domains|max_uses|search_(?:call|tool_result|context_size)/,
      // Older Gemini models search, but not beside functions.
      scope: ({ body }) => (objects(body.tools).length > 1 ? 'beside other tools' : undefined),
    },
  ),
]

const JSON_MODE =
  /\b(?:response_?(?:format|json_?schema|schema|mime_?type)|json[_ ]?(?:object|schema|mode)|text\W{1,3}format|output_(?:config|format)|structured[_ ]output)/i
const jsonOf = ({ body, format }: Inspected): unknown => format.jsonOf(body)

const MODES: MendRow[] = [
  {
    name: 'json_mode',
    option: 'json_mode',
    refusal: JSON_MODE,
    unless: /output_config\.effort|for function/,
    // A client of the endpoint's own protocol can correct its schema, and would lose the guarantee that it asked for.
    values: ({ said, sender }) => (sender === 'passed_on' && /invalid (?:json )?schema/i.test(said) ? [] : ['prompt']),
    scope: jsonOf,
    in_test: 'apply',
  },
  turnOn(
    'stream_only',
    anyOf(
      /only (supports?|allows?|accepts?|available (in|with|for)) stream|only streams|stream(ing)?( mode| requests?| output)? only/,
      /stream\W{0,3} (must|has to|needs to) be (set to )?\W?true|must have stream\W{1,3}true|streaming is required|non-?stream|(仅|只)(支持|能|允许).{0,6}流式|非流式/,
    ),
    { scope: where(({ stream }) => !stream) },
  ),
  {
    name: 'stream_usage',
    option: 'stream_usage',
    refusal: /stream_?options|include_usage/i,
    values: ({ stream }) => (stream ? [false] : []),
    scope: ({ body }) => body.stream_options,
  },
  turnOn(
    'always_instructions',
    /instructions\W{0,3}\s(?:\w+ )?(?:is |are )?(?:required|missing|must|cannot be empty)|(?:missing|required)\b.{0,30}\binstructions/is,
  ),
  turnOn('never_store', /\bstore\b.{0,30}\b(?:must|has to|set)\b.{0,20}false/i),
]

const REASONING: MendRow[] = [
  {
    name: 'thinking_needs_history',
    option: 'omit',
    refusal: /(?:thinking|reasoning_content).{0,80}(?:passed back|is missing)|must start with a thinking/i,
    values: ({ format }) => [format.fields.thinking],
    overrides: setsThinking,
    keep: 'never',
    in_test: 'never',
  },
  {
    name: 'effort_level',
    option: 'accepted_efforts',
    refusal: anyOf(/effort|unknown variant|(?:supported|accepted|valid) values/, THINKING),
    values(refusal) {
      const { said, body, format, own, sender } = refusal
      const sent = effortOf(body, format)
      const isAboutIt = /effort|thinking/i.test(said) || said.includes(sent ?? '')
      if (!sent || !isAboutIt || (sent === own.reasoning_effort && sender !== 'test')) return []
      const listed = otherEffortsIn(refusal)
      if (listed.some((effort) => effort !== 'none')) return [listed]
      return sent === own.reasoning_effort
        ? []
        : unlessUndefined(own.reasoning_effort).map((effort) => [string(effort)])
    },
    scope: ({ body, format }) => effortOf(body, format),
  },
  {
    name: 'thinking_style',
    option: 'thinking_style',
    refusal:
      /thinking[._ ]?(?:type|level|budget|config)|adaptive|budget_tokens|output_config\.effort|budget \d+ is invalid/i,
    values({ said, protocol, options, own }) {
      const { control } = protocol.options.thinking_style ?? {}
      const [usual = '', other = ''] = control?.type === 'choice' ? control.values : []
      if (options.thinking_style === other) return [usual]
      // Where the default has been chosen by name, the other has probably been tried.
      return own.thinking_style === usual && !said.toLowerCase().includes(other) ? [] : [other]
    },
    scope: ({ body, format }) => valuesAt(body, ...format.fields.thinking)[0],
  },
]

const FIELDS: MendRow[] = [
  { name: 'named_beta', option: 'omit', refusal: ANY, values: (refusal) => [namedBetas(refusal)] },
  {
    name: 'any_beta',
    option: 'omit',
    refusal: BETA,
    unless: /requires?|must (?:be )?(?:set|include)|missing/i,
    values: (refusal) => [namedBetas(refusal, true)],
    scope: ({ headers }) => headers,
  },
  {
    name: 'own_setting',
    option: 'unset',
    refusal: ANY,
    unless: ABOUT_A_SCHEMA,
    values: ownSettingsNamed,
    only_in_test: true,
  },
  { name: 'unknown_field', option: 'omit', refusal: UNSUPPORTED, values: unknownFields, scope: scopeOfFields },
  {
    name: 'refused_value',
    option: 'omit',
    refusal: ANY,
    unless: ABOUT_A_SCHEMA,
    values: refusedValues,
    scope: scopeOfValues,
  },
]

const UNSUPPORTED_ATTACHMENT: MendRow = {
  name: 'unsupported_attachment',
  option: 'unsupported_input',
  refusal: ATTACHMENT_WORDS,
  unless: ABOUT_A_SCHEMA,
  values: unsupportedKinds,
  in_test: 'never',
}

const REFUSED_ATTACHMENT: MendRow = {
  ...UNSUPPORTED_ATTACHMENT,
  name: 'refused_attachment',
  option: 'refused_attachments',
  values: refusedAttachments,
  keep: 'memory',
}

/** The first row that answers a refusal and changes the request is used, so rows with narrow patterns come first. */
export const MENDS: readonly MendRow[] = [
  ...LIMITS,
  ...HISTORY,
  UNSUPPORTED_ATTACHMENT,
  ...MODES,
  ...TOOLS,
  ...REASONING,
  ...FIELDS,
  REFUSED_ATTACHMENT,
]
