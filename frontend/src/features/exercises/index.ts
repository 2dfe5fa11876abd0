/** A scene with a goal: what is asked, whether it is met, and the link to hand in. */

import type { Feature } from "../../workbench/feature.ts";
import "./exercises.css";
import { GoalBar } from "./GoalBar.tsx";
import { targetOf } from "./target.ts";

export const exercises: Feature = { slots: { banner: GoalBar }, draws: targetOf };
