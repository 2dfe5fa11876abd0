/** Runs whose optimizer is in Python. An exported page holds each as it was computed. */

import type { PythonRecording, Run } from "../../generated.ts";
import { sameJson } from "../../json.ts";
import { withoutLook } from "../../runLabels.ts";
import type { Programs } from "./live.ts";

export const pythonRecording = (from: Programs, run: Run): PythonRecording | undefined =>
  from.layout<{ in_python?: PythonRecording[] }>("paths").in_python?.find((one) => sameJson(one.run, withoutLook(run)));
