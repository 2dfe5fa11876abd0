import { signal } from "@preact/signals";
import { deepStrictEqual as equal, ok } from "node:assert";
import type { Engine, Question } from "../engine/engine.ts";
import { nextTask } from "../engine/nextTask.ts";
import type { Failure, Floor, Scene } from "../generated.ts";
import { createFigure } from "./figure.ts";
import { simpleJob } from "./requests.ts";

const RATE = { name: "lr", default: 0.1 };

/** As a server fills a draft in. */
function filledIn(
  { surface, runs = [{ optimizer: "sgd" }], view, ...rest }: Partial<Omit<Scene, "runs">> & { runs?: object[] },
) {
  const scene = {
    start: [1, 1],
    steps: 100,
    seed: 0,
    noise: 0,
    network: null,
    ...rest,
    surface: { params: {}, ...surface },
    runs: runs.map((run, slot) => ({ lr: RATE.default, slot, label: `${slot}`, ...run })),
    view: { step: null, embed: null, conceal: false, ...view },
  };
  return { type: "description", scene, runs: runs.map(() => ({ options: [RATE] })) };
}

/** A figure on an engine that answers only when it is told to. */
async function figureOn(draft: object = {}) {
  const asked: { job: string; question: Question; receive(message: { type: string }): void }[] = [];
  const engine: Engine = {
    status: signal("ready"),
    unanswered: signal(0),
    has3d: true,
    channel: () => ({
      request: (job, question, receive) => void asked.push({ job, question, receive }),
      cancel() {},
      offers: () => true,
      editable: () => true,
    }),
  };
  /** Answer the oldest request. */
  async function answer(message?: { type: string }): Promise<void> {
    await nextTask();
    const { question, receive } = asked.shift()!;
    receive(message ?? filledIn(question.scene as Scene));
    if (message?.type !== "failure") receive({ type: "done" });
    await nextTask();
  }
  const made = createFigure({ surface: { name: "bowl" }, ...draft }, engine);
  made.onShow.value = true;
  await answer();
  return { ...made, asked, answer };
}

const adding = (optimizer: string) => (scene: Scene) => ({ ...scene, runs: [...scene.runs, { optimizer }] });
const floorOf = (loss: number) => ({ type: "floor", loss });

Deno.test("two figures share nothing", async () => {
  const [one, other] = [await figureOn(), await figureOn()];
  one.apply(() => ({ steps: 7 }));
  one.seek(3);
  equal([other.steps.value, other.position.value, other.canUndo.value], [100, 100, false]);
});

Deno.test("a gesture is one step to undo, and undo leaves the timeline", async () => {
  const { edit, commit, undo, seek, position, scene, canUndo, snapshot } = await figureOn({ view: { step: 9 } });
  equal(position.value, 9);
  for (const x of [2, 3]) edit(() => ({ start: [x, 0] }));
  commit();
  seek(40);
  undo();
  equal([scene.value.start, canUndo.value, snapshot().view.step], [[1, 1], false, 40]);
});

Deno.test("edits and revisions made while a revision waits are all kept", async () => {
  const { revise, setRun, runs, answer } = await figureOn();
  const both = Promise.all([revise(adding("adam")), revise(adding("lion"))]);
  await nextTask();
  setRun(0, { lr: 0.5 });
  for (let turn = 0; turn < 3; turn++) await answer();
  equal(await both, [true, true]);
  equal(runs.value.map(({ optimizer, lr }) => [optimizer, lr]), [["sgd", 0.5], ["adam", 0.1], ["lion", 0.1]]);
});

Deno.test("an overtaken open settles, and a refused one changes nothing", async () => {
  const { open, answer, scene, notice, busy } = await figureOn();
  const first = open({ surface: { name: "first" } });
  await nextTask();
  const second = open({ surface: { name: "second" } });
  equal(await first, false);
  await answer();
  await answer({ type: "failure", field: "surface", remedy: "no." } as Failure);
  equal([await second, scene.value.surface!.name, notice.value?.text, busy.value], [
    false,
    "bowl",
    "surface: no.",
    false,
  ]);
});

Deno.test("a value is the user's if they edited it, or if a saved scene has it off its default", async () => {
  const { isSet, setRun, undo } = await figureOn({ runs: [{ optimizer: "sgd" }, { optimizer: "adam", lr: 3 }] });
  const marks = () => ["runs.0.lr", "runs.1.lr", "start"].map(isSet);
  equal(marks(), [false, true, false]);
  setRun(0, { lr: 0.2 });
  equal(marks(), [true, true, false]);
  undo();
  equal(marks(), [false, true, false]);
});

Deno.test("a resource is stale, then fresh, then cached, and empty for another subject", async () => {
  const { resource, scene, apply, undo, answer, asked } = await figureOn();
  const { answer: floor, stale } = resource(simpleJob<Floor>("floor"), () => ({ scene: scene.value }));
  const shown = () => [floor.value?.loss, stale.value];
  await answer(floorOf(1));
  apply(() => ({ seed: 1 }));
  equal(shown(), [1, true]);
  await answer(floorOf(2));
  equal(shown(), [2, false]);
  undo();
  equal([...shown(), asked.length], [1, false, 0]);
  apply(() => ({ seed: 2 }));
  apply(({ surface }) => ({ surface: { ...surface!, name: "other" } }));
  await answer(floorOf(3));
  equal(shown(), [undefined, false]);
});

Deno.test("going back reveals nothing, and each new question is concealed", async () => {
  const { concealed, jumpTo, stepBy, apply, undo } = await figureOn({ view: { conceal: true } });
  jumpTo(0);
  stepBy(-1);
  ok(concealed.value);
  stepBy(1);
  ok(!concealed.value);
  apply(() => ({ seed: 1 }));
  ok(concealed.value);
  undo();
  ok(concealed.value);
});
