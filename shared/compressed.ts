// For an answer that can run to megabytes. A worker thread compresses it and the window opens it, so the thread between
// them, which serves the gateway, passes on a short string.

/** A value's JSON, gzipped, in Base64. */
export type Compressed<Value> = string & { readonly holds?: Value }

export async function compress<Value>(value: Value): Promise<Compressed<Value>> {
  const gzipped = new Blob([JSON.stringify(value)]).stream().pipeThrough(new CompressionStream('gzip'))
  const bytes = new Uint8Array(await new Response(gzipped).arrayBuffer())
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
}

export async function decompress<Value>(text: Compressed<Value>): Promise<Value> {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))
  return (await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json()) as Value
}
