/** Windows PowerShell saves text as UTF-16. */
export function savedText(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2)
  if (mark === 'fffe') return new TextDecoder('utf-16le').decode(bytes)
  return new TextDecoder(mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes)
}
