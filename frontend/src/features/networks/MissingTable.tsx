import { FileUp } from "lucide-preact";
import { useFigure } from "../../state/context.ts";
import { FIRST_SCENE } from "./scene.ts";
import { dataFileOf } from "./table.ts";

export function MissingTable() {
  const { chooseDataFile, open } = useFigure(dataFileOf);
  return (
    <section class="missing-table">
      <h2>This scene needs its data</h2>
      <p>
        It trains on a table from a file, which is kept out of the address and of links. Its network and runs are all
        here. Drop the same file on this page to carry on, or open a saved scene file, which holds the table.
      </p>
      <div>
        <button type="button" class="primary" onClick={chooseDataFile}>
          <FileUp /> Choose the CSV file
        </button>
        <button type="button" onClick={() => open(FIRST_SCENE)}>Start again with spirals</button>
      </div>
    </section>
  );
}
