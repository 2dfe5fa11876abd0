import katex from "katex";
import { useLayoutEffect, useRef } from "preact/hooks";
import { keepFitted } from "../../controls/Fitted.tsx";

interface Props {
  html: string;
  as?: "div" | "span";
  class?: string;
  /** A run's final value of a measure, where the text asks for one. */
  read?(run: number, measure: string): string;
}

/** A lesson's text. The reader of lesson files made this HTML, and let none of the author's own through. */
export function Prose({ html, as = "div", read, ...props }: Props) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    element.current!.innerHTML = html;
    for (const math of element.current!.querySelectorAll<HTMLElement>(".math")) {
      katex.render(math.textContent!, math, {
        displayMode: math.tagName === "DIV",
        throwOnError: false,
        strict: false,
      });
    }
    const displays = [...element.current!.querySelectorAll<HTMLElement>(".katex-display")];
    const stops = displays.map((display) => (display.classList.add("fitted"), keepFitted(display)));
    return () => stops.forEach((stop) => stop());
  }, [html]);
  useLayoutEffect(() => {
    for (const reading of element.current!.querySelectorAll<HTMLElement>(".reading")) {
      reading.textContent = read!(Number(reading.dataset.run), reading.dataset.measure!);
    }
  });
  const Tag = as as "div";
  return <Tag ref={element} {...props} />;
}
