/** A user's text, in which TeX stands between dollar signs. */

import katex from "katex";

/** A label has no use for huge boxes, or for macros that go on and on. */
export const KATEX = { strict: false, maxSize: 4, maxExpand: 200 } as const;

/** Pandoc's rule, which leaves prices alone: no space inside the signs, and no digit after them. */
const MATH = /\$([^\s$](?:[^$]*[^\s$])?)\$(?!\d)/g;

export interface Span {
  /** As it was typed. */
  text: string;
  tex?: string;
}

const parsed = new Map<string, boolean>();

function parses(tex: string): boolean {
  if (!parsed.has(tex)) {
    try {
      parsed.set(tex, !!katex.renderToString(tex, KATEX));
    } catch {
      parsed.set(tex, false);
    }
  }
  return parsed.get(tex)!;
}

/** TeX that cannot be read stays as it was typed. */
export function spansOf(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: whole, 1: tex, index } of text.matchAll(MATH)) {
    if (!parses(tex)) continue;
    spans.push({ text: text.slice(done, index) }, { text: whole, tex });
    done = index + whole.length;
  }
  return [...spans, { text: text.slice(done) }].filter((span) => span.text);
}

export const hasTex = (text: string): boolean => text.includes("$") && spansOf(text).some((span) => span.tex);

/** Where a line may break: after spaces, and never inside TeX. */
export const piecesOf = (text: string): string[] =>
  spansOf(text).flatMap((span) => span.tex ? [span.text] : span.text.split(/(?<=\s)/));

/** A piece of TeX counts as one letter, so that it is never cut. */
export const lettersOf = (text: string): string[] =>
  text.includes("$") ? spansOf(text).flatMap((span) => span.tex ? [span.text] : [...span.text]) : [...text];
