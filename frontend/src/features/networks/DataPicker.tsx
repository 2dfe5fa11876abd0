import { useSignal } from "@preact/signals";
import { ChevronDown } from "lucide-preact";
import { Dialog } from "../../controls/Dialog.tsx";
import { useFigure } from "../../state/context.ts";
import { networkOf } from "./scene.ts";
import { dataFileOf } from "./table.ts";

const OWN_DATA =
  "Choose a CSV or Excel file, or drop one on the page. The last column is the target, unless you pick another.";

function Gallery({ close }: { close: () => void }) {
  const { changeData, chooseDataFile, network, networkInfo } = useFigure(networkOf, dataFileOf);
  const card = (title: string, text: string, act: () => void, isCurrent = false) => (
    <button key={title} type="button" class="card" aria-current={isCurrent} onClick={() => (act(), close())}>
      <span>
        <strong>{title}</strong>
        {text}
      </span>
    </button>
  );
  return (
    <Dialog title="Choose the data" class="data-sets" onClose={close}>
      <div class="cards">
        {networkInfo.value.datasets.map(({ name, title, teaches }) =>
          card(title, teaches, () =>
            name === network.value.dataset || changeData({ dataset: name }), name === network.value.dataset)
        )}
        {card("Your own data…", OWN_DATA, chooseDataFile, network.value.table !== null)}
      </div>
    </Dialog>
  );
}

export function DataPicker() {
  const { networkInfo } = useFigure(networkOf);
  const isOpen = useSignal(false);
  return (
    <>
      <button type="button" class="picker" aria-haspopup="dialog" onClick={() => isOpen.value = true}>
        <span>{networkInfo.value.title}</span>
        <ChevronDown />
      </button>
      {isOpen.value && <Gallery close={() => isOpen.value = false} />}
    </>
  );
}
