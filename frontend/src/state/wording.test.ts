import { deepStrictEqual as equal } from "node:assert";
import type { Description, Failure } from "../generated.ts";
import { inWords } from "./wording.ts";

const declared = (labels: Record<string, string>) => Object.entries(labels).map(([name, label]) => ({ name, label }));
const DESCRIBED = {
  options: declared({ noise: "Gradient noise", batch_size: "Batch size" }),
  network: { data_options: declared({ noise: "Noise" }), model_options: declared({ loss: "Loss" }) },
  runs: [{ options: declared({ lr: "Learning rate", label_smoothing: "Label smoothing" }) }],
  optimizers: [{ name: "newton", title: "Newton" }, { name: "lbfgs", title: "L-BFGS" }],
} as unknown as Description;

Deno.test("a refusal names controls and choices as the page labels them", () => {
  for (
    const [field, remedy, words] of [
      ["runs[0].label_smoothing", "no.", "Label smoothing of Mine: no."],
      ["runs.0.lr", "no.", "Learning rate of Mine: no."],
      ["runs[1].optimizer", 'Use "lbfgs".', "Newton: Use “L-BFGS”."],
      ["noise", 'Set "noise" or "batch_size".', "Gradient noise: Set “Gradient noise” or “Batch size”."],
      ["network.noise", "no.", "Noise: no."],
      ["network.loss", 'Choose from: "mse".', "Loss: Choose from: “squared error”."],
      ["network.target", "'noise' is text.", "Column to predict: 'noise' is text."],
      ["network.hidden[2]", "no.", "Units: no."],
      ["axes[1].range", 'keep "lr" low.', "Vertical axis: keep “Learning rate” low."],
      ["copies", "no.", "Copies: no."],
      ["", "no.", "No."],
    ]
  ) equal(inWords({ field, remedy } as Failure, DESCRIBED, [{ label: "Mine" }, { optimizer: "newton" }]), words);
});
