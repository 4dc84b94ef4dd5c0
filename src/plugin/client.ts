// Runs in DSH's page: the plugin's settings, and a banner while the backup fails. DSH supplies React.
import type { Panel, Question } from './panel.js'

type Component = () => unknown

interface React {
  createElement(this: void, tag: string, properties: object | null, ...children: unknown[]): unknown
  useState<Value>(this: void, first?: Value): [Value | undefined, (value: Value) => void]
  useEffect(this: void, start: () => () => void, dependencies: unknown[]): void
}

interface Page {
  locale: { getLocale(): { active: string } }
  slots: {
    inject(slot: string, fill: () => unknown): unknown
    register(entry: { name: string; id?: string; key?: string }, component: Component): unknown
  }
}

type Ask = (action: Question['action'], repository?: string) => Promise<void>

declare const __ModuleLoader__: {
  load(module: { id: string; factory(require: (name: 'react') => React): object }): void
}

const SETTINGS_POLL_MS = 5000
const BANNER_POLL_MS = 15_000
const RED = 'var(--dsw-alias-state-error-primary)'
const ROW = { display: 'flex', alignItems: 'center', gap: 8 }
const CONTROL = {
  padding: '6px 12px',
  border: '1px solid var(--dsw-alias-border-l3)',
  borderRadius: 'var(--dsw-radius-md)',
  background: 'none',
  color: 'inherit',
  font: 'inherit',
}
const BANNER = {
  ...ROW,
  position: 'fixed',
  top: 12,
  right: 12,
  maxWidth: 480,
  padding: 12,
  border: `1px solid ${RED}`,
  borderRadius: 'var(--dsw-radius-md)',
  background: 'var(--dsw-alias-bg-layer-3)',
  color: 'var(--dsw-alias-label-primary)',
  fontSize: 14,
  overflowWrap: 'anywhere',
  pointerEvents: 'auto',
}

async function fetchPanel(question: Question): Promise<Panel | undefined> {
  try {
    const response = await fetch('api/dsh-pack', { method: 'POST', body: JSON.stringify(question) })
    return response.ok ? ((await response.json()) as Panel) : undefined
  } catch {
    // DSH itself shows that it has lost the connection.
    return undefined
  }
}

function addViews(page: Page, { createElement: element, useState, useEffect }: React): void {
  /** The answer to the user's last action stays, while the state is polled. */
  function usePanel(interval: number): { panel?: Panel; refusal?: string[]; ask: Ask } {
    const [panel, setPanel] = useState<Panel>()
    const [refusal, setRefusal] = useState<string[]>()
    const ask: Ask = async (action, repository) => {
      const answer = await fetchPanel({ action, repository, language: page.locale.getLocale().active })
      if (!answer) return
      if (action === 'sync') setRefusal(answer.isError ? answer.lines : [])
      if (action !== 'sync' || !answer.isError) setPanel(answer)
    }
    useEffect(() => {
      void ask('state')
      const timer = setInterval(() => void ask('state'), interval)
      return () => clearInterval(timer)
    }, [])
    return { panel, refusal, ask }
  }

  function Settings(): unknown {
    const { panel, refusal = [], ask } = usePanel(SETTINGS_POLL_MS)
    const [typed, setTyped] = useState<string>()
    const [isBusy, setBusy] = useState(false)
    if (!panel) return null
    const { lines, isError, repository, isOff, labels } = panel
    const syncNow = (): void => {
      setBusy(true)
      void ask('sync', typed).then(() => setBusy(false))
    }
    const onChange = ({ target }: { target: { value: string } }): void => setTyped(target.value)
    const line = (text: string, isRed: boolean): unknown => element('div', { style: isRed ? { color: RED } : {} }, text)
    return element(
      'div',
      { style: { display: 'grid', gap: 10, fontSize: 14, overflowWrap: 'anywhere' } },
      ...lines.map((text, index) => line(text, isError && index === 0)),
      element(
        'label',
        { style: ROW },
        labels.repository,
        element('input', { style: { ...CONTROL, flex: 1 }, value: typed ?? repository, onChange }),
        element('button', { style: CONTROL, disabled: isBusy, onClick: syncNow }, labels.sync),
      ),
      ...refusal.map((text) => line(text, true)),
      element(
        'label',
        { style: ROW },
        element('input', { type: 'checkbox', checked: !isOff, onChange: () => void ask(isOff ? 'on' : 'off') }),
        labels.on,
      ),
    )
  }

  function Banner(): unknown {
    const { panel } = usePanel(BANNER_POLL_MS)
    const [dismissed, setDismissed] = useState<string>()
    if (!panel?.alarm || panel.alarm === dismissed) return null
    const { alarm, labels } = panel
    const button = { style: { ...CONTROL, flex: 'none' }, onClick: () => setDismissed(alarm) }
    return element('div', { role: 'alert', style: BANNER }, alarm, element('button', button, labels.dismiss))
  }

  const { slots } = page
  slots.inject('plugins.bundle.config', () =>
    slots.register({ name: 'plugins.bundle.config', key: 'dsh-pack' }, Settings),
  )
  slots.inject('shell.overlay', () => slots.register({ name: 'shell.overlay', id: 'dsh-pack' }, Banner))
}

__ModuleLoader__.load({
  id: 'dsh-pack',
  factory: (require) => ({ inject: ['slots', 'locale'], apply: (page: Page) => addViews(page, require('react')) }),
})
