import { useSignal } from "@preact/signals";
import { Check, Link, RotateCcw, Target, X } from "lucide-preact";
import { CopyField } from "../../controls/CopyField.tsx";
import { Dialog } from "../../controls/Dialog.tsx";
import { IconButton } from "../../controls/IconButton.tsx";
import { Words } from "../../controls/Words.tsx";
import { useFigure } from "../../state/context.ts";
import { toFragment } from "../../state/link.ts";
import { standingOf } from "../../state/verdict.ts";
import { workOf } from "../../state/work.ts";
import { goalInWords, missInWords } from "./wording.ts";

/** Where `talweg` serves by default. A file's own address would open nothing, and would name the student's folders. */
const LOCAL_APP = "http://127.0.0.1:8765/";
const UNDECIDED = { concealed: "?", computing: "…", "on its way": "on its way" };

function Verdict() {
  const { goal, runs, standing: { value: standing } } = useFigure(standingOf);
  if (standing.is === "missed") {
    const miss = missInWords(goal.value!, standing.reached);
    return <>Not met{miss && `: ${miss}`}</>;
  }
  if (standing.is !== "met") return <>{UNDECIDED[standing.is]}</>;
  const { run, step } = standing;
  const isAtTheEnd = goal.value!.stay && goal.value!.within === null;
  return (
    <>
      <Check /> Met{runs.value.length > 1 && (
        <>
          {" by "}
          <Words text={run.label} />
        </>
      )}
      {!isAtTheEnd && ` at step ${step.toLocaleString("en")}`}
    </>
  );
}

function Standing() {
  const { standing } = useFigure(standingOf);
  return (
    <span class="verdict" role="status" data-testid="verdict" data-verdict={standing.value.is}>
      <Verdict />
    </span>
  );
}

function HandIn({ onClose }: { onClose(): void }) {
  const { goal, offers, scene } = useFigure();
  const isServed = offers("lessons") && /^https?:/.test(location.href);
  const base = isServed ? location.href.split("#")[0] : LOCAL_APP;
  const link = base + toFragment({ ...scene.value, view: { ...scene.value.view, embed: null, conceal: false } });
  return (
    <Dialog title="Hand in" class="hand-in" onClose={onClose}>
      <p>
        Goal: {goalInWords(goal.value!)} <Standing />
      </p>
      <CopyField label="Your link" action="Copy link" text={link} />
      <p class="hint">Send all of it to your teacher. It holds your settings as they are now, and nothing about you.</p>
      {!isServed && <p class="hint">It opens only where Talweg is running, so it may not open for you.</p>}
    </Dialog>
  );
}

export function GoalBar() {
  const { editable, embed, goal, hasWork, keepsWork, open, pager, presenting, scene, startAgain } = useFigure(workOf);
  const isHandingIn = useSignal(false);
  if (!goal.value) return null;
  return (
    <section class="goal" aria-label="Exercise">
      <p>
        <span>
          <Target /> <b>Goal</b> {goalInWords(goal.value)}
        </span>
        <Standing />
        {!editable.value && <small>This is a recording. Solve it in the full app.</small>}
      </p>
      {/* A lesson has its own button for this. */}
      {keepsWork.value && !pager && !presenting.value && (
        <IconButton icon={RotateCcw} label="Start the exercise again" disabled={!hasWork.value} onClick={startAgain} />
      )}
      {editable.value && !presenting.value && (
        <button
          type="button"
          aria-haspopup="dialog"
          onClick={() => isHandingIn.value = true}
        >
          <Link /> Hand in
        </button>
      )}
      {!embed.value && !presenting.value && (
        <IconButton
          icon={X}
          label="Leave the exercise"
          onClick={() => open({ ...scene.peek(), goal: null })}
        />
      )}
      {isHandingIn.value && <HandIn onClose={() => isHandingIn.value = false} />}
    </section>
  );
}
