export const Tick = ({ title, on, set }: { title: string; on: boolean; set: (on: boolean) => void }) => (
  <label class="tick">
    <input type="checkbox" checked={on} onChange={() => set(!on)} />
    {title}
  </label>
);
