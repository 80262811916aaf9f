#!/usr/bin/env node
// Refreshes static/vendor from the packages pinned in package.json, each beside its licence.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

process.chdir(new URL("..", import.meta.url).pathname);

copy("htmx", "htmx.org", ["dist/htmx.esm.min.js", "dist/ext/hx-ws.min.js"]);
declare("htmx/htmx.esm.min", 'export { default } from "htmx.org";\n');
declare("htmx/hx-ws.min", "export {};\n");
bundle("finder", "@medv/finder");
bundle("trace-mapping", "@jridgewell/trace-mapping", "export { AnyMap, originalPositionFor }");
icons();

function copy(name, source, files) {
  mkdirSync(`static/vendor/${name}`, { recursive: true });
  for (const file of ["LICENSE", ...files]) {
    copyFileSync(`node_modules/${source}/${file}`, `static/vendor/${name}/${file.split("/").at(-1)}`);
  }
}

/** One minified ES module, and a declaration that gives tsc the package's own types. */
function bundle(name, source, exports = "export *") {
  const contents = `${exports} from "${source}";\n`;
  const outfile = `static/vendor/${name}/${name}.js`;
  copy(name, source, []);
  buildSync({ stdin: { contents, resolveDir: "." }, outfile, bundle: true, minify: true, format: "esm" });
  declare(`${name}/${name}`, contents);
}

function declare(module, types) {
  writeFileSync(`static/vendor/${module}.d.ts`, types);
}

/** A sprite of the icons that templates name in `icon("…")`. */
function icons() {
  const templates = readdirSync("templates", { recursive: true }).filter((file) => file.endsWith(".html"));
  const text = templates.map((file) => readFileSync(`templates/${file}`, "utf8")).join("");
  const names = new Set([...text.matchAll(/\bicon\("([a-z0-9-]+)"/g)].map((match) => match[1]));
  const symbols = [...names].sort().map((name) => {
    const svg = readFileSync(`node_modules/lucide-static/icons/${name}.svg`, "utf8");
    const shapes = svg.replace(/^.*?<svg.*?>|<\/svg>/gs, "").replace(/\n\s*/g, "");
    return `<symbol id="${name}" viewBox="0 0 24 24">${shapes}</symbol>\n`;
  });
  copy("lucide", "lucide-static", []);
  writeFileSync(
    "static/vendor/lucide/icons.svg",
    `<svg xmlns="http://www.w3.org/2000/svg">\n${symbols.join("")}</svg>\n`,
  );
}
