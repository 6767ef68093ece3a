// A 250 kB llama model whose hand-set weights answer {"ok":true} to everything, in three tokens.
// It lets llama.cpp's real server run without a download. The format: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
const WIDTH = 64
const ALIGNMENT = 32
const ANSWER = ['{"', 'ok', '":true}']
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`)
const TOKENS = ['<unk>', '<s>', '</s>', ...BYTES, ...ANSWER]

const VALUE_TYPE = { u32: 4, i32: 5, f32: 6, text: 8, list: 9 }
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, byte: 6 }

interface Tensor {
  name: string
  shape: number[]
  values: Float32Array
}

const join = (...parts: Buffer[]): Buffer => Buffer.concat(parts)
const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer)
const f32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer)
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer)
const text = (value: string): Buffer => join(u64(Buffer.byteLength(value)), Buffer.from(value))
const count = (value: number): Buffer => join(u32(VALUE_TYPE.u32), u32(value))
const word = (value: string): Buffer => join(u32(VALUE_TYPE.text), text(value))
const list = (type: number, items: Buffer[]): Buffer =>
  join(u32(VALUE_TYPE.list), u32(type), u64(items.length), ...items)

function typeOf(token: string): number {
  if (ANSWER.includes(token)) return TOKEN_TYPE.normal
  if (BYTES.includes(token)) return TOKEN_TYPE.byte
  return token === '<unk>' ? TOKEN_TYPE.unknown : TOKEN_TYPE.control
}

function metadata(): [string, Buffer][] {
  const scores = TOKENS.map(() => f32(0))
  return Object.entries({
    'general.architecture': word('llama'),
    'llama.context_length': count(8192),
    'llama.embedding_length': count(WIDTH),
    'llama.block_count': count(1),
    'llama.feed_forward_length': count(WIDTH),
    'llama.attention.head_count': count(1),
    'llama.attention.layer_norm_rms_epsilon': join(u32(VALUE_TYPE.f32), f32(1e-5)),
    'tokenizer.ggml.model': word('llama'),
    'tokenizer.ggml.tokens': list(VALUE_TYPE.text, TOKENS.map(text)),
    'tokenizer.ggml.scores': list(VALUE_TYPE.f32, scores),
    'tokenizer.ggml.token_type': list(VALUE_TYPE.i32, TOKENS.map(typeOf).map(u32)),
  })
}

/** With every layer zero, a token depends on the last one alone: dimension n means that n tokens of the answer are out. */
function tensors(): Tensor[] {
  const size = TOKENS.length * WIDTH
  // The spare dimensions hold noise, so that different texts get different embeddings.
  const embedding = Float32Array.from({ length: size }, (_, at) => (at % WIDTH >= 8 ? Math.sin(at * at) * 0.1 : 0))
  const output = new Float32Array(size)
  for (const [row, token] of TOKENS.entries()) embedding[row * WIDTH + ANSWER.indexOf(token) + 1] = 1
  for (const [step, token] of [...ANSWER, '</s>'].entries()) output[TOKENS.indexOf(token) * WIDTH + step] = 8

  const norms = ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm']
  const layers = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down']
  return [
    { name: 'token_embd', shape: [WIDTH, TOKENS.length], values: embedding },
    { name: 'output', shape: [WIDTH, TOKENS.length], values: output },
    ...norms.map((name) => ({ name, shape: [WIDTH], values: new Float32Array(WIDTH).fill(1) })),
    ...layers.map((name) => ({ name: `blk.0.${name}`, shape: [WIDTH, WIDTH], values: new Float32Array(WIDTH ** 2) })),
  ]
}

/** The bytes of a GGUF file. */
export function tinyModel(): Buffer {
  const weights = tensors()
  const settings = metadata()
  let offset = 0
  const directory = weights.map(({ name, shape, values }) => {
    const entry = join(text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset))
    offset += values.byteLength
    return entry
  })
  const header = join(
    Buffer.from('GGUF'),
    u32(3),
    u64(weights.length),
    u64(settings.length),
    ...settings.map(([key, value]) => join(text(key), value)),
    ...directory,
  )
  const padding = Buffer.alloc(-header.length & (ALIGNMENT - 1))
  return join(header, padding, ...weights.map(({ values }) => Buffer.from(values.buffer)))
}
