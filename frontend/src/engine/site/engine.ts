/** A static site's engine: translated programs for what must be quick, and the server's own Python for the rest. */

import { computed, signal, untracked } from "@preact/signals";
import type { Description, Scene } from "../../generated.ts";
import type { Channel, Engine, Question, Shown } from "../engine.ts";
import { answer, type LiveJobs, oneAtATime, type Receive, recordingOf, starter } from "../offline/engine.ts";
import { Refusal } from "../offline/live.ts";
import type { Package } from "../offline/package.ts";
import { decodeFrame } from "../wire.ts";
import { describer, type Reader, shapedNetwork } from "./describing.ts";
import type { Library } from "./library.ts";
import type { Python } from "./python.ts";

const MAPS = ["basins", "hypermap", "cloud", "strips", "orbits"];
const RECORDED = ["catalogue", "lessons", "lesson_pictures"];
/** Python's jobs: those that call no program, and those that call a surface's. */
const [READING, COMPUTING] = [["echo", "python", "pytorch", "read_path"], [...MAPS, "runs_file", "export"]];
/** What needs the server, always or on a network. It is offered, so that it can say so. */
const SERVERS_OWN: Record<string, string> = {
  tune: "The fair race",
  export_with_pickers: "A file with pickers",
  read_table: "Your own data",
  hypermap: "A network’s map",
  export: "A network’s HTML file",
};
const OFFERED = ["describe", "runs_file", ...RECORDED, ...READING, ...Object.keys(SERVERS_OWN)];

export interface SiteEngine extends Engine {
  /** Finds the package of a scene that a server has described. */
  adopt(shown: Description): Promise<void>;
}

/** A single file that keeps its pickers has no `python`. Nor has a served page, whose server is its `reader`. */
export function siteEngine(
  library: Library,
  live: LiveJobs,
  has3d: boolean,
  python?: Python,
  reader: Reader | undefined = python,
): SiteEngine {
  const status = computed(() => python?.isStarting.value ? "loading" : "ready");
  const [describe, start] = [describer(library, has3d, reader), starter(live)];
  const offered = python ? OFFERED : ["describe", "catalogue"];
  /** By description, so that undo goes back to the right package too. */
  const origins = new WeakMap<Description, Package>();

  let networkLimits = "";

  async function adopt(shown: Description): Promise<void> {
    if (!origins.has(shown)) origins.set(shown, (await describe(shown.scene))[0]);
  }

  async function described(job: string, draft: unknown, current?: Package): Promise<Description> {
    const [from, description] = await describe(draft, current);
    const otherMaps = MAPS.filter((map) => map !== description.scene.view.maps.show);
    const index = await library.index();
    const lacking = [...index.lacking, ...otherMaps];
    networkLimits = index.network_limits;
    const asFile = { editable: from.editable, why_recorded: from.whyRecorded, lacking };
    const whole = { ...description, ...job === "describe_file" && asFile };
    origins.set(whole, from);
    return whole;
  }

  /** Fetches what a job needs, and gives what starts it. */
  async function prepared(
    job: string,
    question: Question,
    shown: Description | null,
  ): Promise<(receive: Receive) => () => void> {
    if (job === "describe" || job === "describe_file") {
      const description = await described(job, question.scene, origins.get(shown!));
      return (receive) => answer(() => [description], receive);
    }
    if (RECORDED.includes(job)) {
      const messages = await library.answers(job);
      return (receive) => answer(() => decodeFrame(messages), receive);
    }
    if (python && READING.includes(job)) return (receive) => python.start(job, question, receive);
    if (shown) await adopt(shown);
    const from = origins.get(shown!);
    if (from && recordingOf(from, job, question)) return (receive) => start(from, job, question, receive);
    const isPythons = from?.layout<{ handler?: string } | undefined>(job)?.handler === "python";
    if (python && from?.description.network && (isPythons || job === "runs_file")) {
      const [{ carried }] = isPythons ? [from] : await shapedNetwork(library, python, question.scene);
      return (receive) => python.start(job, question, receive, carried);
    }
    const byPython = python && COMPUTING.includes(job) && !!from?.description.surface;
    if (!from || !(byPython || from.isLive(job))) {
      throw new Refusal("", `${SERVERS_OWN[job] ?? "This"} needs Talweg’s server, and this site has none.`);
    }
    const names = await library.prepare(from, job, question.scene as Scene);
    if (!byPython) return (receive) => start(from, job, question, receive);
    const programs = Object.entries(from.carried.programs).filter(([name]) => name === "model" || names.includes(name));
    return (receive) =>
      python.start(job, question, receive, { ...from.carried, programs: Object.fromEntries(programs) });
  }

  function channel(shown: Shown): Channel {
    const current = computed(() => origins.get(shown()!));
    const onSurface = () => !!current.value?.description.surface;
    return {
      ...oneAtATime((job, question, receive) => {
        let stop: (() => void) | null = () => {};
        prepared(job, question, untracked(shown)).then(
          (begin) => stop &&= begin(receive),
          (error) =>
            stop &&= answer(() => {
              throw error;
            }, receive),
        );
        return () => void (stop?.(), stop = null);
      }),
      offers: (job) =>
        offered.includes(job) || !!current.value?.carries(job) || (!!python && onSurface() && MAPS.includes(job)),
      editable: () => current.value?.editable ?? true,
      whyRecorded: () => current.value?.whyRecorded || (onSurface() || shown()?.scene.view.embed ? "" : networkLimits),
    };
  }

  return { status, unanswered: signal(0), has3d, channel, adopt };
}
