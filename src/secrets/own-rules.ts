// What secretlint has no rule for: the keys of DeepSeek and like services, and plain passwords in settings.
import { findPrivateKeys } from './private-keys.js'
import { PLACE, type Secret } from './secret.js'

const DEEPSEEK_KEY = /sk-[0-9a-f]{32}(?![0-9A-Za-z])/g
const OTHER_MODEL_KEY = /(?<![0-9A-Za-z])sk-(?=[\w-]{0,80}\d)[\w-]{24,200}/g
const BEARER_TOKEN = /\bBearer (?=[\w.~+/-]{0,80}\d)([\w.~+/-]{20,4000}=*)/g
const JSON_WEB_TOKEN = /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{16,2000}/g
const CLOUD_KEY = /\b(?:AIza[\w-]{35}|(?:AKIA|ASIA)[A-Z2-7]{16}|LTAI[0-9A-Za-z]{12,20}|AKID[0-9A-Za-z]{32})(?![\w-])/g
const AGE_KEY = /AGE-SECRET-KEY-(?:PQ-)?(1[0-9A-Z]{58})/g
const BASIC_CREDENTIALS = /\bAuthorization["']?: ["']?Basic ([A-Za-z0-9+/]{12,4000}=*)/gi
const PASSWORD_IN_ADDRESS = /:\/\/[^\s:/@"']{0,200}:([^\s/@"']{6,4000})@/g

const SECRET_NAME = String.raw`(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key|密码)`
const QUOTED_SETTING = new RegExp(String.raw`${SECRET_NAME}["']?[ \t]*[:=][ \t]*(["'])([^\s"']{6,4000})\1`, 'gi')
/** As in YAML and `.env`. Without quotes, only a digit tells a value from a name in a program. */
const BARE_SETTING = new RegExp(
  String.raw`${SECRET_NAME}(?:[:=：]|: | = )(?=[^\s]{0,80}\d)([^\s"'(){}[\],;]{8,4000})(?=[ \t]*$|[ \t]+#)`,
  'gim',
)
/** As on a command line, where more may follow. */
const VARIABLE_OR_FLAG = new RegExp(
  String.raw`(?:${SECRET_NAME}=|--${SECRET_NAME} |密码(?:是|为|[:：]) ?)(?=[!-~]{0,80}\d)([\w!#%*+./=?@^~-]{8,4000})(?![!#$%(*-/\w[])`,
  'gi',
)
/** A variable with such a name holds a password, with a digit or without. */
const PASSWORD_VARIABLE =
  /(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD)=["']?([\w!#%*+.=?@^~-][\w!#%*+./=?@^~-]{7,4000})(?=[\s"']|$)/g
const QUOTED_HEADER = /["'][\w-]{0,40}(?:api-key|token): (?=[\w.~+/=-]{0,80}\d)([\w.~+/=-]{16,4000})["']/gi
const SETTINGS = [QUOTED_SETTING, BARE_SETTING, VARIABLE_OR_FLAG, PASSWORD_VARIABLE, QUOTED_HEADER, PASSWORD_IN_ADDRESS]
const PLACEHOLDER =
  /^(?:[$%<{[*]|[\d._]+$|x+$|your|example|changeme|process\.env|(?:string|number|password|secret|required|optional)$)/i

function matches(text: string, pattern: RegExp, kind: string): Secret[] {
  return [...text.matchAll(pattern)].map((match) => ({ kind, value: match.at(-1) ?? match[0] }))
}

export function findByOwnRules(text: string): Secret[] {
  const settings = SETTINGS.flatMap((pattern) => matches(text, pattern, 'password'))
  return [
    ...matches(text, DEEPSEEK_KEY, 'deepseek'),
    ...matches(text, OTHER_MODEL_KEY, 'api-key'),
    ...matches(text, CLOUD_KEY, 'api-key'),
    ...matches(text, BEARER_TOKEN, 'bearer-token'),
    ...matches(text, JSON_WEB_TOKEN, 'jwt'),
    ...matches(text, BASIC_CREDENTIALS, 'basicauth'),
    ...findPrivateKeys(text),
    ...matches(text, AGE_KEY, 'privatekey'),
    ...settings.filter(({ value }) => !PLACEHOLDER.test(value) && !PLACE.test(value)),
  ]
}

/** Of an address with a password, only the password is secret. The host may be named all over a text. */
export function withoutAddress(secret: Secret): Secret {
  return matches(secret.value, PASSWORD_IN_ADDRESS, secret.kind)[0] ?? secret
}
