// What a catalogue is, and what the compiler checks in one.

/**
 * A text, or a text followed by the next steps that an error gives as its hint.
 * `{name}` stands for a value. `{name|# file|# files}` picks by a number, which takes the place of `#`.
 * A list is shown with commas, unless its name is `sentences`.
 */
export type Entry = string | readonly [text: string, ...hint: string[]]

/** The entries of one part of the program. A catalogue is a list of these. */
export type Area = Record<string, Entry>

/** The entries of all these areas. */
export type Merged<Areas> = Areas extends readonly [infer First, ...infer Rest] ? First & Merged<Rest> : unknown

type NamesInText<Template> = Template extends `${string}{${infer Slot}}${infer Rest}`
  ? (Slot extends `${infer Name}|${string}` ? Name : Slot) | NamesInText<Rest>
  : never

/** The names of the values that an entry takes. */
export type NamesIn<Wording> = NamesInText<Wording extends readonly string[] ? Wording[number] : Wording>

type Mismatch<One, Other> = Exclude<NamesIn<One>, NamesIn<Other>> | Exclude<NamesIn<Other>, NamesIn<One>>

/** The codes of `Original` and no others, each taking the same values. */
type Translation<Original, Own> = {
  [Code in keyof Original | keyof Own]: Code extends keyof Original & keyof Own
    ? [Mismatch<Original[Code], Own[Code]>] extends [never]
      ? Own[Code]
      : { differsIn: Mismatch<Original[Code], Own[Code]> }
    : never
}

type Translate<Original> = <const Own extends Record<keyof Original, Entry>>(
  entries: Own & NoInfer<Translation<Original, Own>>,
) => Record<keyof Original, Entry>

/** Has the compiler hold one area of a catalogue to the English one. */
export function translationOf<Original>(): Translate<Original> {
  return (entries) => entries
}
