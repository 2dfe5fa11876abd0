// Answers one JSON request a line. Arrays travel as base64, which keeps NaN and the sign of zero.
import { createInterface } from "node:readline";
import { draws } from "../../frontend/src/engine/offline/draws.ts";
import { jobs as functionJobs } from "../../frontend/src/features/functions/offline.ts";
import { handlers } from "../../frontend/src/features/networks/background.ts";
import { jobs as stepJobs } from "../../frontend/src/features/steps/offline.ts";
import { jobs } from "../../frontend/src/features/surfaces/offline.ts";

const unpack = (text) => new Float64Array(Uint8Array.fromBase64(text).buffer);
const pack = (array) => new Uint8Array(Float64Array.from(array).buffer).toBase64();
const compile = (code) => new Function(`"use strict";return ${code}`)();

function call({ code, calls }) {
  const program = compile(code);
  return calls.map((texts) => {
    const inputs = texts.map((text) => unpack(text));
    const outputs = program(...inputs);
    if (inputs.some((input, place) => pack(input) !== texts[place])) throw new Error("an input was changed");
    return outputs.map(pack);
  });
}

// JSON has no typed arrays, so each list of numbers is one.
const typed = (_, value) => Array.isArray(value) && typeof value[0] === "number" ? Float64Array.from(value) : value;
const listed = (_, value) => ArrayBuffer.isView(value) ? [value.constructor.name, ...value] : value;

function named({ code, given }) {
  const program = compile(code);
  return JSON.parse(JSON.stringify(JSON.parse(given, typed).map(program), listed));
}

// Answers each job about each scene with the exported page's own handlers.
function answers({ package: { programs, live }, questions }) {
  const compiled = {};
  const from = { layout: (job) => live[job], program: (name) => compiled[name] ??= compile(programs[name]) };
  const quick = { ...jobs, ...functionJobs, ...stepJobs };
  const found = questions.map(({ job, scene, ask }) => {
    try {
      const handle = handlers[live[job]?.handler] ?? quick[job];
      return [...handle(from, scene, ask, job)].filter((message) => message !== "pause");
    } catch (error) {
      if (!error.field) throw error;
      return [{ type: "failure", field: error.field, remedy: error.message }];
    }
  });
  return JSON.parse(JSON.stringify(found, (_, value) => ArrayBuffer.isView(value) ? { array: pack(value) } : value));
}

// Runs a scene with the exported page's own job.
function run({ offline: [code, layout], scene }) {
  const from = { layout: () => layout, program: (name) => compile(code[name]) };
  const parts = [...jobs.paths(from, scene)];
  return scene.runs.map((_, index) => {
    const own = parts.filter((part) => part.run === index);
    const joined = (name) => [name, pack(own.flatMap((part) => [...part.series[name]]))];
    return { status: own.at(-1).ending.status, series: Object.fromEntries(Object.keys(own[0].series).map(joined)) };
  });
}

const TASKS = { answers, call, named, run, draws: (request) => pack(draws(...request.draws)) };

for await (const line of createInterface({ input: (await import("node:process")).stdin })) {
  try {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ answer: TASKS[request.task](request) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
