import {
  ArrowLeft,
  ArrowRight,
  Download,
  FastForward,
  LayoutGrid,
  Maximize,
  Play,
  RotateCcw,
  SquareArrowOutUpRight,
} from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { IconButton } from "../../controls/IconButton.tsx";
import { useFigure } from "../../state/context.ts";
import { saveScene } from "../../state/files.ts";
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
  const { number, heading, steps } = lesson.value!;
  return (
    <header>
      <PlaceLink to={GALLERY} class="to-gallery" aria-label="All lessons" title="All lessons">
        <LayoutGrid />
      </PlaceLink>
      <h1>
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

function Explanation() {
  const { lesson, step } = useFigure(shelfOf);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Only where the text scrolls by itself. On a phone it would push the scene out of sight.
    const text = element.current!.closest(".prose")!;
    const above = element.current!.getBoundingClientRect().top - text.getBoundingClientRect().top;
    text.scrollBy(0, above);
  }, []);
  return (
    <div ref={element} class="explanation">
      <Prose html={step.value!.explanation} />
      {step.value === lesson.value!.steps.at(-1) && lesson.value!.sources && (
        <details class="sources">
          <summary>Sources</summary>
          <Prose html={lesson.value!.sources} />
        </details>
      )}
    </div>
  );
}

function Forward() {
  const { forward, lesson, nextLesson, phase, stepNumber } = useFigure(shelfOf, teachingOf);
  const onward = stepNumber.value < lesson.value!.steps.length
    ? "Next step"
    : nextLesson.value
    ? "Next lesson"
    : "All lessons";
  const [Icon, words] = ({
    opening: [Play, "Show what happens"],
    asking: [Play, "Show what happens"],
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
  const { phase, step } = useFigure(shelfOf, teachingOf);
  const { heading, question } = step.value!;
  const isExplained = phase.value === "explained";
  return (
    <div class={isExplained ? "prose answered" : "prose"} tabIndex={0} role="region" aria-label="Text">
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
  const { isChanged, phase, resetScene, staged, step } = useFigure(teachingOf, shelfOf);
  const page = useRef<HTMLDivElement>(null);
  // Where the whole page scrolls: to the top for a question, and to the scene as it plays.
  useEffect(() => {
    if (phase.value === "asking") page.current!.scrollTo(0, 0);
    if (phase.value === "playing") page.current!.querySelector(".stage")?.scrollIntoView({ block: "start" });
  }, [phase.value]);

  return (
    <div ref={page} class="lesson" data-phase={phase.value}>
      <Heading />
      <Text key={step.value} />
      {isChanged.value && phase.value === "explained" && (
        <button type="button" class="reset" onClick={resetScene}>
          <RotateCcw /> Reset the scene to match the text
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
