import { deepStrictEqual as equal } from "node:assert";
import { shortened, shortenedApart } from "./format.ts";
import { spansOf } from "./words.ts";

const texIn = (text: string) => spansOf(text).flatMap((span) => span.tex ?? []);

Deno.test("TeX stands between dollar signs, and prices and slips stay as typed", () => {
  equal(texIn("Adam, $\\beta_1 = 0.9$ and $x$"), ["\\beta_1 = 0.9", "x"]);
  for (const plain of ["$10-$20", "from $5 to $6", "$$$", "$ x $", "$\\nosuch$", "$\\def\\a{\\a}\\a$"]) {
    equal(spansOf(plain), [{ text: plain }]);
  }
  equal(shortened("a $\\alpha + \\beta$ and more", 5), "a $\\alpha + \\beta$ …");
});

Deno.test("names that are cut short can still be told apart", () => {
  equal(shortenedApart(["setosa", "versicolor"], 6), ["setosa", "versi…"]);
  equal(shortenedApart(["sepal_length", "sepal_width"], 6), ["sepal_l…", "sepal_w…"]);
  equal(shortenedApart(["measurement 1", "measurement 2", "age"], 6), ["…ent 1", "…ent 2", "age"]);
});
