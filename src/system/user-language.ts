import type { Language } from '../messages/render.js'

/** Takes names such as `zh`, `zh-CN` and `en_GB.UTF-8`. */
export function languageNamed(name: string): Language | undefined {
  const [tag] = name
    .trim()
    .toLowerCase()
    .split(/[-_.@]/)
  return tag === 'en' || tag === 'zh' ? tag : undefined
}

/** By gettext's rules. Windows and the apps of macOS set no variable, and Intl knows their language. */
export function systemLanguage(env = process.env): Language {
  const locale = env.LC_ALL || env.LC_MESSAGES || env.LANG || Intl.DateTimeFormat().resolvedOptions().locale
  if (locale === 'C' || locale === 'POSIX') return 'en'
  const wishes = [...(env.LANGUAGE ?? '').split(':'), locale]
  return wishes.map(languageNamed).find(Boolean) ?? 'en'
}
