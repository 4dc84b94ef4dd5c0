/** `0.1` writes v0 logs and one cache file. `0.2` migrates logs to v4, and keeps a cache file for each session. */
export type DshVersion = '0.1' | '0.2'
