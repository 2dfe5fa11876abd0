import { useSignal } from "@preact/signals";
import { Check, Copy } from "lucide-preact";
import { useRef } from "preact/hooks";

interface Props {
  label: string;
  action: string;
  text: string;
  /** Shown while there is no text. */
  placeholder?: string;
}

/** Text to take away. */
export function CopyField({ label, action, text, placeholder }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const copied = useSignal<string | null>(null);
  function copy(): void {
    field.current!.select();
    // The Clipboard API is missing on a classroom's plain HTTP.
    if (document.execCommand("copy")) copied.value = text;
  }
  return (
    <div class="copy-field">
      <textarea ref={field} aria-label={label} readOnly rows={1} wrap="off" value={text} placeholder={placeholder} />
      <button type="button" disabled={!text} onClick={copy}>
        {copied.value === text ? <Check /> : <Copy />} {action}
      </button>
    </div>
  );
}
