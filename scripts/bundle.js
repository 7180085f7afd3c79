// Builds the committed bundles, so that installing and running need no Node.
import { copyFileSync } from "node:fs";
import { buildSync } from "esbuild";

const outputDirectory = "harness/webmcp_harness/bundles";
const sharedOptions = { bundle: true, minify: true, format: "iife", target: "chrome120" };

buildSync({
  ...sharedOptions,
  entryPoints: ["polyfill/standalone.js"],
  outfile: `${outputDirectory}/webmcp-polyfill.js`,
  dropLabels: ["WATCHED"],
});
buildSync({
  ...sharedOptions,
  entryPoints: ["polyfill/injected.js"],
  outfile: `${outputDirectory}/injected.js`,
});
copyFileSync("polyfill/webmcp-polyfill.d.ts", `${outputDirectory}/webmcp-polyfill.d.ts`);
