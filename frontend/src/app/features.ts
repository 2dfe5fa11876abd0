/** Every feature, in the order of their tabs and slots. */

import { data } from "../features/data/index.ts";
import { exercises } from "../features/exercises/index.ts";
import { functions } from "../features/functions/index.ts";
import { layers } from "../features/layers/index.ts";
import { lectures } from "../features/lectures/index.ts";
import { lessons } from "../features/lessons/index.ts";
import { maps } from "../features/maps/index.ts";
import { networks, recordedModels } from "../features/networks/index.ts";
import { pictures } from "../features/pictures/index.ts";
import { steps } from "../features/steps/index.ts";
import { surfaces } from "../features/surfaces/index.ts";
import { features } from "../workbench/feature.ts";

features.push(
  surfaces,
  networks,
  recordedModels,
  functions,
  lessons,
  exercises,
  maps,
  layers,
  steps,
  data,
  lectures,
  pictures,
);
