export const STYLE = `
:root { color-scheme: light dark; --line: #8884; --shade: #8881; --faint: #777; --accent: #4d6bfe }
body { max-width: 52rem; margin: 0 auto; padding: 1rem 1rem 4rem; overflow-wrap: anywhere;
  font: 16px/1.6 system-ui, "PingFang SC", "Microsoft YaHei", sans-serif }
section + section { margin-top: 3rem; border-top: 2px solid var(--line) }
h1 { margin-bottom: 0; font-size: 1.5rem }
article { margin: 1.2rem 0 }
article h1, article h2 { font-size: 1.2rem }
.about, .label, summary { color: var(--faint); font-size: 0.85rem }
.about, .label { margin: 0 }
.label { font-weight: 600 }
.label + p { margin-top: 0 }
.prompt, .command { padding: 0.6rem 1rem; border-left: 3px solid var(--accent); background: var(--shade) }
.failure, .gap, .failed > summary { color: #d33 }
.plain, pre { white-space: pre-wrap }
pre { margin: 0.5rem 0; padding: 0.6rem 0.8rem; border-radius: 6px; background: var(--shade) }
pre, code { font: 0.85rem/1.5 ui-monospace, Consolas, monospace }
details { margin: 0.3rem 0; padding: 0.2rem 0.8rem; border: 1px solid var(--line); border-radius: 6px }
summary { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; cursor: pointer }
blockquote { margin-left: 0; padding-left: 1rem; border-left: 3px solid var(--line) }
img { display: block; max-width: 100%; margin: 0.5rem 0 }
table { border-collapse: collapse }
th, td { padding: 0.2rem 0.6rem; border: 1px solid var(--line) }
`
