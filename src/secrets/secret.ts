export interface Secret {
  /** The rule that found it, such as `github`, `deepseek`, `password` or `own-credential`. */
  kind: string
  value: string
}

/** A setting may give the place of a secret. Masking that would take the home folder out of every path. */
export const PLACE =
  /^(?:(?:~|\.\.?|[A-Za-z]:)[\\/]|\/(?:home|Users|root|usr|opt|etc|var|run|tmp|mnt)\/|https?:\/\/[^@?]*$)/
