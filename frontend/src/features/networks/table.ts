/** Opening the user's own data file. */

import { signal } from "@preact/signals";
import { strFromU8 } from "fflate";
import { MAX_TABLE_BYTES } from "../../constants.ts";
import { counted } from "../../format.ts";
import type { Description, PathsRead, Scene, Table, TableRead } from "../../generated.ts";
import { sameJson } from "../../json.ts";
import { perFigure } from "../../state/context.ts";
import { openSceneFile } from "../../state/files.ts";
import { addRecordedRuns } from "../../state/recordedRuns.ts";
import { networkOf } from "./scene.ts";

type Answer = [string, () => unknown];

const columnNames = ({ columns }: Table) => columns.map(({ name }) => name);

export const dataFileOf = perFigure((figure) => {
  const { ask, awaitingTable, complain, offers, open, scene } = figure;
  const { changeData, reviseNetwork } = networkOf(figure);

  /** What the user must decide before a table can be used. */
  const query = signal<{ title: string; reason: string; answers: Answer[] } | null>(null);

  function trainOn(table: Table, target?: string): void {
    changeData({ table, target }, (failure) => {
      if (failure.field !== "network.target") return complain(failure);
      query.value = {
        title: "Which column should it predict?",
        reason: failure.remedy,
        answers: columnNames(table).map((name) => [name, () => trainOn(table, name)]),
      };
    });
  }

  /** Carry on with a link that left its table out, if the file is the sender's. An older link knows only its rows. */
  async function complete(waiting: Scene, table: Table): Promise<unknown> {
    const withRows = (size?: number) => ({ ...waiting, network: { ...waiting.network, table, size } });
    const whole = await ask<Description>("describe", { scene: withRows() });
    if (whole?.type !== "description") {
      return whole && complain(`${table.name} does not fit this scene: ${whole.remedy}`);
    }
    const [{ size: rows, digest }, { size: wanted, digest: sent }] = [whole.scene.network!, waiting.network!];
    if (sent ? sent === digest : rows === wanted) return open(withRows(wanted));
    query.value = {
      title: "Is this the same file?",
      reason: rows === wanted
        ? `The scene was made with other values than those in ${table.name}, so its results will differ.`
        : `The scene was made with ${counted(wanted, "row")}, and ${table.name} has ${rows}.`,
      answers: [rows, ...wanted < rows ? [wanted] : []].map((
        size,
      ) => [`Use ${size === rows ? "all" : "only"} ${counted(size, "row")}`, () => open(withRows(size))]),
    };
  }

  async function openDataFile(file: File): Promise<unknown> {
    if (/\.json$/i.test(file.name)) return openSceneFile(figure, file);
    const refuse = (cause: string) => complain(`${file.name} cannot be opened: ${cause}`);
    if (file.size > MAX_TABLE_BYTES) return refuse("it is larger than 3 MB, the limit for a table. Keep fewer rows.");
    const asked = { content: btoa(strFromU8(new Uint8Array(await file.arrayBuffer()), true)), name: file.name };
    const { surface, start } = scene.peek();
    if (!surface || awaitingTable.peek() || !offers("read_path")) return openTable(asked, refuse);
    // On a surface, a file may be a run that was taken elsewhere.
    const found = await ask<PathsRead>("read_path", { scene: { surface, start, runs: [] }, ask: asked });
    if (found?.type !== "paths_read") return found && refuse(found.remedy);
    const [race, train] = [() => addRecordedRuns(figure, found.runs), () => openTable(asked, refuse)];
    if (!found.doubt) return found.runs.length ? race() : train();
    const answers: Answer[] = [["Race it as a path", race], ["Train a network on it", train]];
    query.value = { title: `What is ${file.name}?`, reason: found.doubt, answers: answers.slice(+!found.runs.length) };
  }

  async function openTable(file: object, refuse: (cause: string) => void): Promise<unknown> {
    const read = await ask<TableRead>("read_table", { ask: file });
    if (read?.type !== "table") return read && refuse(read.remedy);
    const [{ table }, waiting, present] = [read, awaitingTable.peek(), scene.peek().network?.table];
    if (waiting) return complete(waiting, table);
    if (!present || !sameJson(columnNames(present), columnNames(table))) return trainOn(table);
    // The same columns are the same problem, perhaps with other rows.
    if (!sameJson(present, table)) reviseNetwork(() => ({ table, size: undefined }));
  }

  function chooseDataFile(): void {
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      accept: ".csv,.tsv,.txt,.data,.dat,.xlsx",
    });
    input.addEventListener("change", () => input.files?.[0] && openDataFile(input.files[0]));
    input.click();
  }
  return { chooseDataFile, openDataFile, query };
});
