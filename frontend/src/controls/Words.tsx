import { KATEX, spansOf } from "../words.ts";
import { Tex } from "./Tex.tsx";

/** A user's text, with the TeX between its dollar signs typeset. */
export const Words = ({ text }: { text: string }) => (
  <>{spansOf(text).map(({ text, tex }, index) => tex ? <Tex key={index} tex={tex} limits={KATEX} /> : text)}</>
);
