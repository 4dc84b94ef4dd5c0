export interface Secret {
  /** The rule that found it, such as `github`, `deepseek`, `password` or `own-credential`. */
  kind: string
  value: string
}
