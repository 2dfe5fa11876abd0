// Times an exported page's own training against the baseline, in turns. `offline_networks.py` gives the input.
import process from "node:process";
import { handlers } from "../frontend/src/features/networks/background.ts";
import { trainNeurons } from "./baselines/neurons.js";

const { programs, live, scene, baseline } = await new Response(Deno.stdin.readable).json();
const compiled = {};
const from = { layout: (job) => live[job], program: (name) => compiled[name] ??= new Function(`return ${programs[name]}`)() };

const contenders = {
  page: (lr) =>
    [...handlers.training(from, { ...scene, runs: [{ ...scene.runs[0], lr }] })]
      .flatMap((part) => [...part.series?.loss ?? []]),
  neurons: (rate) => trainNeurons({ ...baseline, rate }).map(({ train }) => train.loss),
};
const results = { page: { seconds: [] }, neurons: { seconds: [] } };
for (let turn = 0; turn < 31; turn++) {
  for (const [name, train] of Object.entries(contenders)) {
    const began = process.cpuUsage();
    // A new rate each time, so that the page has nothing kept.
    results[name].loss = train(0.01 + 1e-6 * turn);
    const { user, system } = process.cpuUsage(began);
    results[name].seconds.push((user + system) / 1e6);
  }
}
console.log(JSON.stringify(results));
