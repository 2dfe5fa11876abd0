import { useSignal } from "@preact/signals";
import { useFigure } from "../state/context.ts";

interface Props {
  label: string;
  value: number;
  limits: [number, number];
  whole?: boolean;
  onChange: (value: number) => void;
}

/** The exact value, in its shorter spelling. */
function spelled(value: number): string {
  const [plain, scientific] = [String(value), value.toExponential().replace("e+", "e")];
  return plain.length > 7 && scientific.length < plain.length ? scientific : plain;
}

/** A number as people type it, or the reason why it cannot be read. */
function read(typed: string, whole: boolean): number | string {
  const text = typed.replace(/[\s_]/g, "").replace(/[−–]/g, "-").replace(/[x×*]10\^/i, "e").replace(/^10\^/, "1e");
  const grouped = /^-?[1-9]\d{0,2}(,\d{3})+$/.test(text);
  if (grouped && !whole) return `“${typed}” could be thousands or a decimal. Write it without the comma.`;
  const [top, bottom = "1", extra] = (grouped ? text.replaceAll(",", "") : text.replace(",", ".")).split("/");
  const value = top && bottom && extra === undefined ? Number(top) / Number(bottom) : NaN;
  return Number.isNaN(value) ? `“${typed}” is not a number. Write it like 0.01 or 1e-2.` : value;
}

export function NumberBox({ label, value, limits: [low, high], whole = false, onChange }: Props) {
  const { complain } = useFigure();
  const typed = useSignal<string | null>(null);
  function accept(): void {
    if (typed.value === null) return;
    const number = read(typed.value, whole);
    typed.value = null;
    if (typeof number === "string") complain(`${label}: ${number}`);
    else if (number >= low && number <= high && !(whole && number % 1)) onChange(number);
    else complain(`${label}: use a ${whole ? "whole " : ""}number from ${spelled(low)} to ${spelled(high)}.`);
  }
  return (
    <input
      type="text"
      class="number"
      style={{ "--letters": spelled(value).length }}
      aria-label={label}
      data-settled={typed.value === null}
      autocomplete="off"
      spellcheck={false}
      value={typed.value ?? spelled(value)}
      onInput={(event) => typed.value = event.currentTarget.value}
      onBlur={accept}
      onKeyDown={(event) => {
        if (event.key === "Enter") accept();
        if (event.key === "Escape") typed.value = null;
      }}
    />
  );
}
