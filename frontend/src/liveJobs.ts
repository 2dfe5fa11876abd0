/** What the features compute themselves, with no server. */

import type { LiveJob } from "./engine/offline/live.ts";

type Exports = Record<"jobs" | "handlers", Record<string, LiveJob>>;

const files = Object.values(import.meta.glob<Exports>("./features/*/{offline,background}.ts", { eager: true }));
const all = (name: keyof Exports) => Object.assign({}, ...files.map((file) => file[name]));

export const [jobs, handlers] = [all("jobs"), all("handlers")];
