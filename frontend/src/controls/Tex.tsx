import katex from "katex";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Typeset mathematics. KaTeX runs no script and follows no address. */
export function Tex({ tex, limits, ...props }: { tex: string; limits?: object; class?: string }) {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => katex.render(tex, element.current!, { throwOnError: false, strict: false, ...limits }), [tex]);
  return <span ref={element} {...props} />;
}
