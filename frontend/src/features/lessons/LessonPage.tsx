import {
  ArrowLeft,
  ArrowRight,
  Download,
  FastForward,
  LayoutGrid,
  Lightbulb,
  Maximize,
  Play,
  RotateCcw,
  SquareArrowOutUpRight,
} from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../../controls/IconButton.tsx";
import { formatNumber, formatShare } from "../../format.ts";
import { useFigure } from "../../state/context.ts";
import { saveScene } from "../../state/files.ts";
import { type Track, tracksOf } from "../../state/tracks.ts";
import { FigureView } from "../../workbench/FigureView.tsx";
import { Gallery } from "./Gallery.tsx";
import { GALLERY } from "./place.ts";
import { PlaceLink } from "./PlaceLink.tsx";
import { Prose } from "./Prose.tsx";
import { shelfOf } from "./shelf.ts";
import { teachingOf } from "./teaching.ts";

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

function Heading() {
  const { goToStep, lesson, stepNumber } = useFigure(shelfOf);
  const { number, heading, language, steps } = lesson.value!;
  return (
    <header>
      <PlaceLink to={GALLERY} class="to-gallery" aria-label="All lessons" title="All lessons">
        <LayoutGrid />
      </PlaceLink>
      <h1 lang={language || undefined} dir="auto">
        {number !== null && <span class="number">{number}</span>} <Prose as="span" html={heading} />
      </h1>
      <nav aria-label="Steps">
        {steps.map((_, index) => (
          <button
            key={index}
            type="button"
            aria-label={`Step ${index + 1} of ${steps.length}`}
            aria-current={index + 1 === stepNumber.value && "step"}
            onClick={() => goToStep(index + 1)}
          />
        ))}
      </nav>
    </header>
  );
}

/** As the run's card gives it. */
function finalValue(track: Track | undefined, measure: string): string {
  const value = track?.ending && track.series[measure]?.at(-1);
  if (typeof value !== "number") return "…";
  return measure.endsWith("accuracy") && !Number.isNaN(value) ? formatShare(value, 1) : formatNumber(value);
}

function Explanation() {
  const { lesson, staged, step } = useFigure(shelfOf, teachingOf);
  const { closing, closing_heading, steps } = lesson.value!;
  const tracks = tracksOf(staged.value!.figure).tracks.value;
  const element = useRef<HTMLDivElement>(null);
  // The text scrolls by itself, so the answer comes into sight and the figure stays there.
  useLayoutEffect(() => {
    const text = element.current!.closest(".prose")!;
    if (!step.peek()!.explanation) return;
    text.scrollBy(0, element.current!.getBoundingClientRect().top - text.getBoundingClientRect().top);
  }, []);
  return (
    <div ref={element} class="explanation">
      <Prose html={step.value!.explanation} read={(run, measure) => finalValue(tracks[run], measure)} />
      {step.value === steps.at(-1) && closing && (
        <details class="closing">
          <summary>
            <Prose as="span" html={closing_heading} />
          </summary>
          <Prose html={closing} />
        </details>
      )}
    </div>
  );
}

function Forward() {
  const { forward, isExercise, lesson, nextLesson, phase, stepNumber } = useFigure(shelfOf, teachingOf);
  const onward = stepNumber.value < lesson.value!.steps.length
    ? "Next step"
    : nextLesson.value
    ? "Next lesson"
    : "All lessons";
  const [Icon, words] = ({
    opening: [Play, "Show what happens"],
    asking: [isExercise.value ? Lightbulb : Play, isExercise.value ? "Show an answer" : "Show what happens"],
    computing: [Play, "Computing…"],
    playing: [FastForward, "Skip to the end"],
    explained: [ArrowRight, onward],
  } as const)[phase.value];
  return (
    <button type="button" class="primary" onClick={forward}>
      {words} <Icon />
    </button>
  );
}

function Actions() {
  const { backward, offers, openInApp, phase, staged, stepNumber } = useFigure(shelfOf, teachingOf);
  const atStart = stepNumber.value === 1 && (phase.value === "asking" || phase.value === "opening");
  const disabled = phase.value === "opening";
  return (
    <footer>
      <IconButton icon={ArrowLeft} label="Back" disabled={atStart} onClick={backward} />
      <Forward />
      {offers("describe")
        ? <IconButton icon={SquareArrowOutUpRight} label="Open in the full app" {...{ disabled }} onClick={openInApp} />
        : (
          <IconButton
            icon={Download}
            label="Save the scene, for the full app"
            {...{ disabled }}
            onClick={() => saveScene(staged.value!.figure)}
          />
        )}
      {document.fullscreenEnabled && <IconButton icon={Maximize} label="Full screen" onClick={toggleFullScreen} />}
    </footer>
  );
}

function Text() {
  const { lesson, phase, step } = useFigure(shelfOf, teachingOf);
  const { explanation, heading, question } = step.value!;
  const isExplained = phase.value === "explained";
  return (
    <div
      class={isExplained && explanation ? "prose answered" : "prose"}
      lang={lesson.value!.language || undefined}
      dir="auto"
      tabIndex={0}
      role="region"
      aria-label="Text"
    >
      <div class="asked">
        <h2>
          <Prose as="span" html={heading} />
        </h2>
        <Prose class="question" html={question} />
      </div>
      <div class="answer" aria-live="polite">{isExplained && <Explanation />}</div>
    </div>
  );
}

function LessonPage() {
  const { isChanged, isExercise, phase, resetScene, staged, step } = useFigure(teachingOf, shelfOf);
  return (
    <div class="lesson" data-phase={phase.value}>
      <Heading />
      <Text key={step.value} />
      {isChanged.value && (phase.value === "explained" || staged.value!.isResumed) && (
        <button type="button" class="reset" onClick={resetScene}>
          <RotateCcw /> {isExercise.value ? "Start the exercise again" : "Reset the scene to match the text"}
        </button>
      )}
      <Actions />
      <div class="lesson-scene">{staged.value && <FigureView of={staged.value.figure} />}</div>
    </div>
  );
}

export function Lessons() {
  const { lesson } = useFigure(shelfOf);
  return lesson.value ? <LessonPage /> : <Gallery />;
}
