import type { LessonText } from "../../generated.ts";
import { useFigure } from "../../state/context.ts";
import { Picture } from "./Picture.tsx";
import { PlaceLink } from "./PlaceLink.tsx";
import { Prose } from "./Prose.tsx";
import { shelfOf } from "./shelf.ts";

function Card({ lesson: { id, language, number, heading, summary } }: { lesson: LessonText }) {
  return (
    <li class="lesson-card" lang={language || undefined} dir="auto">
      <Picture lesson={id} />
      <h3>
        <PlaceLink to={{ lesson: id, step: 1 }}>
          {number !== null && <span class="number">{number}</span>} <Prose as="span" html={heading} />
        </PlaceLink>
      </h3>
      <Prose class="summary" html={summary} />
    </li>
  );
}

export function Gallery() {
  const { place, shelf } = useFigure(shelfOf);
  if (!shelf.value) return null;
  const { lessons, problems } = shelf.value;
  const missing = place.value?.lesson;
  return (
    <div class="gallery">
      <h2>Lessons</h2>
      <p class="lead">Each step asks a question. Make your prediction, then press Play.</p>
      {missing && <p class="problem" role="alert">There is no lesson “{missing}” here.</p>}
      {problems.map((problem) => <p key={problem} class="problem">Left out: {problem}</p>)}
      <ol>{lessons.map((lesson) => <Card key={lesson.id} lesson={lesson} />)}</ol>
    </div>
  );
}
