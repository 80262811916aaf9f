#!/usr/bin/env node
// Joins each page's modules into one script in static/built, or in the folder given.
// A phone needs a round trip for every six modules. The scripts are committed, so that users need no build.
import { buildSync } from "esbuild";

buildSync({
  absWorkingDir: new URL("..", import.meta.url).pathname,
  entryPoints: ["static/js/pages/*.js"],
  outdir: process.argv[2] ?? "static/built",
  banner: { js: "// Built by bin/bundle.mjs from static/js and static/vendor, which has the licences." },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
});
