import { describe, expect, test } from 'vitest'
import { encodeBody, encodeFrames, PROTOCOL_IDS, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { frame, framesUntil, useWire } from '#e2e/support/wire.ts'
import { textOf } from '#shared/neutral.ts'

const { call } = useWire()

/** By code and reason: what endpoints say, and under which status. These words decide wherever they sit. */
const WORDINGS = {
  AUTHENTICATION_FAILED: [
    [400, 'API key not valid. Please pass a valid API key.'],
    [403, 'Your API key was reported as leaked.'],
    [500, '无效的令牌 (request id: 1)'],
    [400, 'Authentication Token 已过期'],
  ],
  'PERMISSION_DENIED region': [
    [400, 'User location is not supported for the API use.'],
    [403, 'Country, region, or territory not supported'],
    [500, '当前地区不支持该服务'],
  ],
  'ENDPOINT_NOT_FOUND unknown_model': [
    [400, 'Model Not Exist'],
    [400, 'The model `gpt-9` does not exist'],
    [500, 'model "llama9:8b" not found, try pulling it first'],
    [400, 'models/gemini-9 is not found for API version v1beta'],
    [503, '当前分组 default 下对于模型 gpt-9 无可用渠道'],
    [400, '模型不存在，请检查模型代码'],
  ],
  ENDPOINT_NOT_FOUND: [[400, 'Unexpected endpoint or method. (POST /chat/completions)']],
  RATE_LIMITED: [
    [400, 'ThrottlingException: Too many tokens, please wait'],
    [413, 'Request too large on tokens per minute (TPM). See billing.'],
    [500, '该 API 已触发流量限制'],
    [500, '当前分组上游负载已饱和'],
  ],
  'RATE_LIMITED overloaded': [[500, 'overloaded_error']],
  QUOTA_EXHAUSTED: [
    [400, 'You have reached your specified API usage limits.'],
    [400, 'Budget has been exceeded! Current cost: 11'],
    [401, '该令牌额度已用尽'],
    [403, 'BILLING_BALANCE_NOT_ENOUGH'],
    [429, 'You exceeded your current quota, please check your plan'],
    [429, '您的套餐已到期'],
    [500, 'insufficient balance'],
  ],
  CONTEXT_TOO_LONG: [
    [400, 'prompt is too long: 210000 tokens > 200000 maximum'],
    [400, 'The total length of all messages is too long.'],
    [400, 'too many tokens: size limit exceeded'],
    [503, "Requested token count exceeds the model's maximum context length"],
    [400, 'Prompt 超长'],
  ],
  CONTENT_BLOCKED: [
    [400, 'Content Exists Risk'],
    [500, '输入可能包含不安全或敏感内容'],
  ],
  FEATURE_UNSUPPORTED: [[404, 'No endpoints found that support image input']],
  INVALID_REQUEST: [[500, "Unsupported parameter: 'max_tokens'"]],
}

const STATUSES = {
  400: 'INVALID_REQUEST',
  401: 'AUTHENTICATION_FAILED',
  402: 'QUOTA_EXHAUSTED',
  403: 'PERMISSION_DENIED',
  404: 'ENDPOINT_NOT_FOUND',
  408: 'TIMEOUT',
  422: 'INVALID_REQUEST',
  429: 'RATE_LIMITED',
  500: 'UPSTREAM_ERROR',
  503: 'UPSTREAM_ERROR',
  529: 'RATE_LIMITED overloaded',
}

const json = (value, status = 200) => ({ status, chunks: [JSON.stringify(value)] })
const verdictOf = ({ error }) => [error?.code.replace('MODEL_', ''), error?.details.reason].filter(Boolean).join(' ')

describe.each(PROTOCOL_IDS)('%s', (id) => {
  const begun = framesUntil(id)
  const rest = encodeFrames(id, { text: ['Half', 'way'] }).slice(begun.length)

  function placesOf(error, status) {
    return {
      'a status': json({ error }, status),
      'a status and an array': json([{ error }], status),
      'a status and frames': { status, chunks: [frame({ type: 'ping' }), frame({ error })] },
      'a 200': json({ error }),
      'an array': json([{ error }]),
      'a choice': json({ error: '', choices: [{ error }] }),
      'a bare string': json({ error: error.message, code: error.code }),
      "a relay's envelope": json({ code: error.code, msg: error.message }),
      'JSON and an end marker': { chunks: [JSON.stringify({ error }), '\n\ndata: [DONE]\n\n'] },
      'a frame': { chunks: [...begun, frame({ error })] },
      'an error event': { chunks: [...begun, `event: error\n${frame(error)}`] },
      "a relay's frame before the end": { chunks: [...begun, frame(error), ...rest] },
      'bare JSON after frames': { chunks: [...begun, 'ping\n', JSON.stringify({ error }, null, 2)] },
      'bare JSON before the end': { chunks: [...begun, `${JSON.stringify({ error })}\n\n`, ...rest] },
      'an error field': { chunks: [...begun, `error: ${JSON.stringify(error)}\n\n`, ...rest] },
    }
  }

  async function expectEverywhere(places, expected) {
    for (const [place, reply] of Object.entries(places)) expect(verdictOf(await call(id, reply)), place).toBe(expected)
  }

  test.each(Object.entries(WORDINGS).flatMap(([expected, rows]) => rows.map((row) => [expected, ...row])))(
    '%s: %i %s',
    (expected, status, message) =>
      expectEverywhere(
        {
          ...placesOf({ message }, status),
          'plain text': { status, chunks: [message] },
          'plain text in a 200': { chunks: [`[ERROR] ${message}`] },
          'plain text after frames': { chunks: [...begun, message] },
        },
        expected,
      ),
  )

  test.each(Object.entries(STATUSES))('%s alone is %s', (status, expected) =>
    expectEverywhere(placesOf({ code: Number(status), message: 'No.' }, Number(status)), expected),
  )

  test.each([
    "Unknown parameter: 'rate_limit'.",
    'Unrecognized request argument supplied: content_filter',
    'thinking budget exceeded max_tokens',
    "For model gpt-5 the tool 'search' was not found",
    'Invalid model parameter: temperature',
    'Invalid token at position 5 of the schema',
    'user_location is not supported',
    'max_tokens is above the limit of this model, whatever your quota',
    '输入参数 temperature 超出范围',
    '不支持的模型参数',
    '该模型的工具调用结果不存在',
  ])('a 400 that says "%s" is only an invalid request', async (message) => {
    const error = { message, input: 'my prompt on insufficient balance' }
    expect(verdictOf(await call(id, json({ error }, 400)))).toBe('INVALID_REQUEST')
  })

  test.each([
    [200, 'Welcome. Rate limits apply.', 'ENDPOINT_NOT_FOUND web_page'],
    [403, 'Just a moment', 'PERMISSION_DENIED firewall'],
    [403, 'This service is unavailable in your region', 'PERMISSION_DENIED region'],
    [502, 'Bad gateway', 'UPSTREAM_ERROR'],
    [308, 'Moved', 'ENDPOINT_NOT_FOUND redirect'],
  ])('a %i web page that says "%s" is %s', async (status, words, expected) => {
    expect(verdictOf(await call(id, { status, chunks: [`<html><p>${words}</p></html>`] }))).toBe(expected)
  })

  test.each([
    [{ 'retry-after': '7' }, {}, 7000],
    [{ 'retry-after': '' }, {}, null],
    [{ 'retry-after-ms': '250' }, {}, 250],
    [{}, { retry_after: 12 }, 12_000],
    [{}, { message: 'Try again in 1m30.5s.' }, 90_500],
    [{}, { message: 'Please wait 1 minute 5 seconds' }, 65_000],
    [{}, { message: '{"error": {"details": [{"retryDelay": "21s"}]}}' }, 21_000],
    [{}, { message: '请 1.5 秒后重试' }, 1500],
  ])('the wait in %j %j is %s ms', async (headers, error, wait) => {
    const outcome = await call(id, { ...json({ error }, 429), headers })
    expect(outcome.error?.toJSON()).toMatchObject({ code: 'MODEL_RATE_LIMITED', retry_after_ms: wait })
  })

  test.each([null, false, '', {}, [], { code: 0, message: 'success' }])('error: %j is no error', async (error) => {
    const text = '{"error": {"code": 401, "message": "Invalid API key, rate limit, 余额不足"}}'
    const add = (body) => JSON.stringify({ ...JSON.parse(body), error, base_resp: { status_code: '0' } })
    const frames = encodeFrames(id, { text }).map((one) => one.replace(/\{.*\}/s, add))
    for (const chunks of [[add(encodeBody(id, { text }))], [frame({ type: 'rate_limits.updated' }), ...frames]]) {
      const outcome = await call(id, { chunks })
      expect([outcome.error, textOf(outcome.reply.content)]).toEqual([undefined, text])
    }
  })

  test('neither an id, a header nor words cut short carry the key out', async () => {
    const headers = { 'x-request-id': `req-${TEST_KEY}`, 'content-type': `text/${TEST_KEY}` }
    const replies = [
      { chunks: [encodeBody(id, { text: 'Hi' }).replace('contract-response', `id-${TEST_KEY}`)] },
      { chunks: begun.map((one) => one.replace('contract-response', TEST_KEY)) },
      json({ error: { message: `${'. '.repeat(1990)}${TEST_KEY} was refused` } }, 401),
    ]
    for (const reply of replies) {
      const outcome = await call(id, { ...reply, headers })
      expect(JSON.stringify([outcome, Object.entries(outcome.error ?? {})])).not.toContain(TEST_KEY.slice(0, 16))
    }
  })
})
