// Builds each file in src/pages/ as a separate Vite project, into dist/NAME/.
import { readdir } from "node:fs/promises";
import { parse } from "node:path";
import { build } from "vite";

for (const file of await readdir("src/pages")) {
  await build({
    base: `/${parse(file).name}/`,
    resolve: { alias: { "/page": `${import.meta.dirname}/src/pages/${file}` } },
    build: { outDir: `dist/${parse(file).name}` },
    logLevel: "error",
  });
}
