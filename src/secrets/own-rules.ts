// What secretlint has no rule for: the keys of DeepSeek and like services, and plain passwords in settings.
import type { Secret } from './secret.js'

const DEEPSEEK_KEY = /sk-[0-9a-f]{32}(?![0-9A-Za-z])/g
const OTHER_MODEL_KEY = /(?<![0-9A-Za-z])sk-(?=[\w-]{0,80}\d)[\w-]{24,200}/g
const BEARER_TOKEN = /\bBearer (?=[\w.~+/-]{0,80}\d)([\w.~+/-]{20,4000}=*)/g

const SECRET_NAME = String.raw`(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key|密码)`
const QUOTED_SETTING = new RegExp(String.raw`${SECRET_NAME}["']?[ \t]*[:=][ \t]*(["'])([^\s"']{6,4000})\1`, 'gi')
/** As in YAML and `.env`. Without quotes, only a digit tells a value from a name in a program. */
const BARE_SETTING = new RegExp(
  String.raw`${SECRET_NAME}(?:[:=：]|: | = )(?=[^\s]{0,80}\d)([^\s"'(){}[\],;]{8,4000})[ \t]*$`,
  'gim',
)
const PLACEHOLDER = /^(?:[$%<{[*]|[\d._]+$|x+$|your|example|changeme|process\.env)/i

function matches(text: string, pattern: RegExp, kind: string): Secret[] {
  return [...text.matchAll(pattern)].map((match) => ({ kind, value: match.at(-1) ?? match[0] }))
}

export function findByOwnRules(text: string): Secret[] {
  const settings = [...matches(text, QUOTED_SETTING, 'password'), ...matches(text, BARE_SETTING, 'password')]
  return [
    ...matches(text, DEEPSEEK_KEY, 'deepseek'),
    ...matches(text, OTHER_MODEL_KEY, 'api-key'),
    ...matches(text, BEARER_TOKEN, 'bearer-token'),
    ...settings.filter(({ value }) => !PLACEHOLDER.test(value)),
  ]
}
