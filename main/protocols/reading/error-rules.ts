// Rules that map error messages and statuses to error codes. The first match wins, so narrow rules come first.
import type { ErrorCode } from '#shared/error-codes.ts'
import type { ErrorReason } from '#shared/errors.ts'

export interface Classification {
  code: ErrorCode
  reason?: ErrorReason
}

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i')

export const MESSAGE_RULES: (Classification & { pattern: RegExp })[] = [
  // A refused field may have any name, such as `rate_limit` or `content_filter`.
  {
    code: 'MODEL_INVALID_REQUEST',
    pattern: anyOf(
      /(unknown|unsupported|unrecognized)[_ ](request )?(parameter|argument|field)|unknown name \W/,
      /extra_forbidden|extra inputs are not permitted/,
      // OpenAI says this with a 404, of reasoning that it has not stored.
      /items are not persisted when/,
    ),
  },
  // OpenRouter says this with a 404, though the model exists.
  { code: 'MODEL_FEATURE_UNSUPPORTED', pattern: /no endpoints found that support/i },
  {
    code: 'MODEL_PERMISSION_DENIED',
    reason: 'region',
    pattern: anyOf(
      /unsupported_country|\b(country|region|territory|location) (is )?not supported/,
      /(not |un)(available|supported) (in|from) your (country|region|location)|unsupported (countr|region|location)/,
      /(国家|地区|区域).{0,12}(不支持|不可用|无法)|不支持.{0,12}(国家|地区)/,
    ),
  },
  // Limits per minute whose wording also speaks of quotas, billing or size.
  {
    code: 'MODEL_RATE_LIMITED',
    pattern: anyOf(/Throttling(\.|Exception)|Allocated quota exceeded|(tokens|requests) per min/),
  },
  {
    code: 'MODEL_QUOTA_EXHAUSTED',
    pattern: anyOf(
      /insufficient[_ ](\w+[_ ])?(quota|balance|credit|funds)|(balance|credits?|funds)(?![a-z]).{0,40}(insufficient|too low|depleted|exhausted|not[_ ]enough)/,
      /\b(out of|no|not enough|requires more|have any|used all available) (credits?|balance|funds)\b(?! card)|exceeded_current_quota|quota_not_enough|quota is not enough/,
      /billing_(error|hard_limit|not_active)|arrearage|overdue|payment required|spend(ing)? (limit|cap)/,
      /budget_?exceeded|budget has been exceeded|exceeded_?budget|specified (\w+ )?API usage limits|usage_limit_reached/,
      /(token|user|key|free tier)('s)? quota (is |has been )?(exhausted|used up)|FreeTierOnly/,
      /余额不足|余额已|额度不足|额度已用[尽完]|额度已耗尽|额度失败|欠费|请充值|无可用资源包|套餐已(到期|过期)|(额度|配额|余额)(已经?)?(用[尽完]|耗尽|不够)|配额不足|每月使用上限/,
    ),
  },
  // Gemini words an ordinary rate limit exactly as OpenAI words an empty balance.
  { code: 'MODEL_RATE_LIMITED', pattern: /RESOURCE_EXHAUSTED/ },
  { code: 'MODEL_QUOTA_EXHAUSTED', pattern: /exceeded your current quota/i },
  {
    code: 'MODEL_PERMISSION_DENIED',
    reason: 'one_client_only',
    pattern: anyOf(
      /\b(only|restricted to|limited to|exclusively)\b[^.\n]{0,50}(?<![\w-])(claude[ _-]?code|codex|gemini cli|coding (agents?|tools?)|(official|authori[sz]ed|approved|specific) (\w+ )?clients?)\b(?!-)/,
      /(?<!-)(claude[ _-]?code|codex)( cli| clients?)?[ _-]only|client_validation_error|client (is )?not (authori[sz]ed|allowed)|(unauthori[sz]ed|unsupported) client\b/,
      /(仅|只)(限|允许|支持|能|供|可).{0,20}(claude ?code|(?<!-)codex|客户端)|请勿在 ?claude ?code.{0,8}之外|客户端.{0,6}(不被允许|未授权|受限)/,
    ),
  },
  {
    code: 'MODEL_AUTHENTICATION_FAILED',
    pattern: anyOf(
      /API_KEY_INVALID|authentication_error|UNAUTHENTICATED|(invalid|incorrect|missing)[_ ]?(x-)?api[_ -]?key/,
      /api[_ -]?key (is |has )?(not valid|invalid|expired|missing)|invalid (access )?token(?= ?($|[\n.(,]|provided))|login fail/,
      /api[_ -]?key was reported as leaked|Authentication ?(Token|参数)/,
      /无效的?\s?(令牌|密钥|api ?key)|(令牌|密钥|api ?key)\s?(无效|已过期|不正确|错误|验证失败|已被?禁用|状态不可用|不存在)|(身份验证|认证)失败|鉴权失败|未提供令牌/,
    ),
  },
  { code: 'MODEL_RATE_LIMITED', reason: 'overloaded', pattern: /overloaded_error/ },
  {
    code: 'MODEL_RATE_LIMITED',
    pattern: anyOf(
      /(?<![a-z])rate[_ -]?limit|too[_ ]many[_ ](concurrent )?requests|concurrency limit|tier capacity exceeded/,
      /请求(过于频繁|频率|数限制)|频率(过高|限制)|速率限制|并发.{0,6}(过高|上限|超)|负载已饱和|限流|流量限制|访问量过大|请求太(频繁|快)|调用次数限额/,
    ),
  },
  {
    code: 'MODEL_CONTEXT_TOO_LONG',
    pattern: anyOf(
      /context_length_exceeded|exceed_context_size|maximum context length|(prompt|input|all messages) is too long/,
      /ContextWindowExceeded|too many (input )?tokens|context window exceeds limit|(greater|longer) than the (model's )?context length/,
      /exceeds? (the )?(\w+('s)? ){0,2}context (window|length|size|limit)|context (window|length) (is )?exceeded|maximum prompt length/,
      /input token count.{0,40}exceeds|exceeded model token limit|range of input length|reduce the length of the (messages|prompt)/,
      /context (length|window|size) (is|of) only|context (the )?overflow|context (size|limit) (has been |is |was )?(exceeded|reached)|(context_window|context limit)_exceeded/,
      /\b(prompt|input|conversation|messages)( \([^)]{1,30}\))? (is |are )?too (long|many tokens)|exceeded (the )?(max(imum)? )?context|too long for (this|the|requested) model/,
      /\b(prompt|input) (?!should|must|param|max_|image|file|audio)[^.\n]{0,40}(exceeds?|longer than|larger than|greater than)[^.\n]{0,50}(tokens|model length|max_model_len|input length|max(imum)? length|configured limit)/,
      /prompt token count.{0,20}exceeds|input token count is \d+ but|max_prompt_tokens_exceeded|tokens \+ .?max_new_tokens|.inputs. must have less than|configured context size|reduce the length of (the|your) input|current length is \d+ while limit/,
      /total (number of |message )?(tokens?|token size).{0,60}exceeds? (the )?(max|model|context)|exceeds? max message tokens|(larger|more) than (the )?(\w+('s)? ){0,2}context (window|length|size)/,
      /(上下文|输入(?!参数)|prompt).{0,12}(超长|过长|超[出过](?!范围))|超[出过].{0,12}上下文/,
    ),
  },
  {
    code: 'MODEL_CONTENT_BLOCKED',
    pattern: anyOf(
      /content[_ ](filter|policy|management policy|exists risk)|data_?inspection_?failed|sensitive[_ ]?(words|content)/,
      /flagged (as|by|for)|敏感(内容|词|信息)|内容(审核|违规|不合规)/,
    ),
  },
  {
    code: 'MODEL_ENDPOINT_NOT_FOUND',
    reason: 'unknown_model',
    pattern: anyOf(
      /model_?not_?found|DeploymentNotFound|(unknown|invalid|no such|unsupported)[_ ]model(?![_ ]?(param|option|config|input|output|response|setting))|model_decommissioned|not a valid model|no available (channel|distributor)|no endpoints found for/,
      /\bmodels?\b(?: id| name)?(?:[ :/]+[^\s,]{0,119}[^\s,:])? (?:is |was |does )?not (exist|found)|not_found_error\nmodel:/,
      /无可用(的)?渠道|模型[ -~：“”「」]{0,80}(不存在|未找到|已下线)|(不存在|未知|无效|不支持)的模型(?!参数)|(找不到|未找到)该?模型/,
    ),
  },
  {
    code: 'MODEL_ENDPOINT_NOT_FOUND',
    pattern: anyOf(
      /unexpected endpoint|(invalid|unknown( request)?)[_ ]url|404[_ ](page )?not[_ ]found|(no such|unknown) (route|path)|(接口|路径)不存在/,
    ),
  },
]

const STATUS_RULES: Record<number, Classification> = {
  401: { code: 'MODEL_AUTHENTICATION_FAILED' },
  402: { code: 'MODEL_QUOTA_EXHAUSTED' },
  403: { code: 'MODEL_PERMISSION_DENIED' },
  404: { code: 'MODEL_ENDPOINT_NOT_FOUND' },
  405: { code: 'MODEL_ENDPOINT_NOT_FOUND' },
  407: { code: 'MODEL_CONNECTION_FAILED', reason: 'proxy' },
  408: { code: 'MODEL_TIMEOUT' },
  429: { code: 'MODEL_RATE_LIMITED' },
  529: { code: 'MODEL_RATE_LIMITED', reason: 'overloaded' },
}

export function classifyStatus(status: number): Classification {
  if (status >= 300 && status < 400) return { code: 'MODEL_ENDPOINT_NOT_FOUND', reason: 'redirect' }
  return (
    STATUS_RULES[status] ?? { code: status >= 400 && status < 500 ? 'MODEL_INVALID_REQUEST' : 'MODEL_UPSTREAM_ERROR' }
  )
}

/** Guesses the status of an error that arrived with a 200. These patterns are too broad to override a real status. */
export const IMPLIED_STATUSES: [pattern: RegExp, status: number][] = [
  [/unauthori[sz]ed|not authorized|未授权|未登录/i, 401],
  [/permission[_ ]?(error|denied)|forbidden|access[_ ]?denied|无权|没有权限|权限不足/i, 403],
  [/not_found/i, 404],
  [
    /invalid_?(request|argument|param|prompt|value)|unsupported_(param|value)|bad[_ ]?request|参数(有误|错误|非法|无效)/i,
    400,
  ],
]
