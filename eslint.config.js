import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import ts from 'typescript-eslint'

/** A folder of src/ imports only from the rows below its own. */
const LAYERS = [
  ['cli', 'plugin'],
  ['jobs'],
  ['sources', 'changes'],
  ['session', 'secrets'],
  ['dsh'],
  ['frames'],
  ['system'],
  ['messages'],
]

const oneWayImports = LAYERS.flatMap((row, level) =>
  row.map((folder) => {
    const forbidden = LAYERS.slice(0, level + 1)
      .flat()
      .filter((other) => other !== folder)
    const patterns = forbidden.map((other) => ({ regex: `^(\\.\\./)+${other}/`, message: 'Imports point one way.' }))
    return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } }
  }),
)

/** Node moved these to C++, where some versions on Windows misread a path that is not ASCII. rmSync then does nothing. */
const unsafeOnWindows = [
  { selector: 'Identifier[name="rmSync"]', message: 'Use removeFile or removeTree of src/system/write.ts.' },
  { selector: 'Identifier[name="cpSync"]', message: 'Use cp of node:fs/promises.' },
  { selector: 'CallExpression[callee.property.name="rmdirSync"][arguments.length>1]', message: 'Use removeTree.' },
]

const assignmentInExpression = {
  selector: ':not(ExpressionStatement, ForStatement) > AssignmentExpression',
  message: 'Make the assignment a statement of its own.',
}

/** Three words in a row, or a small word and another. A plain Error is a fault of ours, and is written for developers. */
const ENGLISH = '/[A-Za-z]{2,} [a-z]+ [a-z]{2,}[ .,:]|\\b(?:[Tt]he|[Ii]t|is|are|was|has|not|of|cannot) [a-z]/'
const looseTexts = {
  selector: `:matches(Literal[value=${ENGLISH}], TemplateElement[value.raw=${ENGLISH}]):not([regex], NewExpression[callee.name=/^(Range|Type)?Error$/] *)`,
  message: 'A text for users belongs in src/messages.',
}

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { 'no-undef': 'off' } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['src/**', 'bin/**', 'build.js'],
    rules: { 'no-restricted-syntax': ['error', ...unsafeOnWindows, assignmentInExpression] },
  },
  { files: ['src/{frames,system}/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'error' } },
  {
    files: ['src/**'],
    // The last two write a made-up log and a unit file.
    ignores: ['src/messages/**', 'src/jobs/bench/{text,transcript}.ts', 'src/jobs/schedule/systemd.ts'],
    rules: { 'no-restricted-syntax': ['error', ...unsafeOnWindows, assignmentInExpression, looseTexts] },
  },
  oneWayImports,
)
