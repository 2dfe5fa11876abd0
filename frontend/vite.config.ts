import { cpSync } from "node:fs";
import { defineConfig, type Plugin, type UserConfig } from "vite";

const outDir = "../backend/talweg/static";
/** The oldest browsers supported, as docs/learn/page.md states them. `Map.groupBy` and `AbortSignal.any` set these. */
const target = ["chrome117", "firefox124", "safari17.4"];
const build = { target, emptyOutDir: true, chunkSizeWarningLimit: 2000, reportCompressedSize: false };

/** KaTeX lists each font in three formats, and every browser takes the first. */
const woff2Only = {
  postcssPlugin: "woff2-only",
  Once: (sheet: { walkDecls(name: string, visit: (declaration: { value: string }) => void): void }) =>
    sheet.walkDecls("src", (source) => void (source.value = source.value.split(", url")[0])),
};

const UNUSED =
  "annotations annotations3d selections shapes images updatemenus sliders rangeslider rangeselector errorbars legend";
/** What is cut from Plotly's core.js, and what takes its place. */
const CUTS: [RegExp, string][] = [
  ...UNUSED.split(" ").map((name): [RegExp, string] => [new RegExp(`require\\('./components/${name}'\\),?`), ""]),
  [/require\('.\/fonts\/ploticon'\)/, "{}"],
];
/** Modules that Plotly calls even so. They become functions that do nothing. */
const STUBS = ["selections/index", "modebar/manage", "shapes/draw", "shapes/handle_outline", "legend/draw"];

/**
 * The overlay draws all labels and takes all input, so Plotly's own components for those are a tenth of a page wasted.
 * A patch that no longer applies fails the build.
 */
function leanPlotly(): Plugin {
  const unapplied = new Set<string | RegExp>([...STUBS, ...CUTS.map(([pattern]) => pattern)]);
  return {
    name: "lean-plotly",
    enforce: "pre",
    load(id) {
      const stub = STUBS.find((name) => id.endsWith(`plotly.js/src/components/${name}.js`));
      unapplied.delete(stub!);
      return stub ? "module.exports = new Proxy(() => {}, { get: () => () => {} });" : null;
    },
    transform(code, id) {
      if (!id.endsWith("plotly.js/src/core.js")) return null;
      return CUTS.reduce((left, [pattern, put]) => left.replace(pattern, () => (unapplied.delete(pattern), put)), code);
    },
    buildEnd(failure) {
      if (!failure && unapplied.size) {
        this.error(`These patches no longer apply to Plotly: ${[...unapplied].join(", ")}`);
      }
    },
  };
}

const PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"];

/** The API's reference, and Python for a static site. */
const copied: Plugin = {
  name: "copied",
  writeBundle() {
    for (const file of PYODIDE) cpSync(`node_modules/pyodide/${file}`, `${outDir}/pyodide/${file}`);
    for (const file of ["swagger-ui-bundle.js", "swagger-ui.css", "LICENSE"]) {
      cpSync(`node_modules/swagger-ui-dist/${file}`, `${outDir}/swagger/${file}`);
    }
  },
};

const live: UserConfig = { build: { ...build, outDir }, plugins: [leanPlotly(), copied], worker: { format: "es" } };

/** What exported pages are packed from. CommonJS modules load from text, where ES modules need an address. */
const offline: UserConfig = {
  publicDir: false,
  plugins: [leanPlotly()],
  build: {
    ...build,
    outDir: `${outDir}/offline`,
    assetsDir: "",
    manifest: "manifest.json",
    cssCodeSplit: false,
    modulePreload: false,
    assetsInlineLimit: 0,
    rolldownOptions: {
      input: "src/offline.tsx",
      // Only the live page makes pictures.
      external: ["./make.ts"],
      output: { format: "cjs" },
      transform: { define: { "import.meta": "{}" } },
    },
  },
};

export default defineConfig(({ mode }) => ({
  // Relative addresses let the app live under any path prefix.
  base: "./",
  define: { global: "globalThis" },
  css: { postcss: { plugins: [woff2Only] } },
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  ...mode === "offline" ? offline : live,
}));
