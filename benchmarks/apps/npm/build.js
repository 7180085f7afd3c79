// Builds each app for production into the directory given as the argument.
import { execFileSync } from "node:child_process";
import { cp, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import angularLinker from "@angular/compiler-cli/linker/babel";
import { transformAsync } from "@babel/core";
import { build } from "esbuild";
import { compileScript, parse } from "vue/compiler-sfc";

const vueComponents = {
  name: "vue-components",
  setup(bundler) {
    bundler.onLoad({ filter: /\.vue$/ }, async ({ path }) => {
      const { descriptor } = parse(await readFile(path, "utf8"), { filename: path });
      const script = compileScript(descriptor, { id: path, inlineTemplate: true, isProd: true });
      return { contents: script.content, resolveDir: dirname(path) };
    });
  },
};

// Angular's packages ship partially compiled. Unless linked, they would need the compiler in the browser.
const angularPackages = {
  name: "angular-packages",
  setup(bundler) {
    bundler.onLoad({ filter: /@angular.*\.mjs$/ }, async ({ path }) => {
      const options = {
        filename: path,
        plugins: [angularLinker],
        compact: true,
        configFile: false,
      };
      const { code } = await transformAsync(await readFile(path, "utf8"), options);
      return { contents: code };
    });
  },
};

const APPS = {
  react: { entryPoints: ["react/main.jsx"], jsx: "automatic" },
  vue: {
    entryPoints: ["vue/main.js"],
    plugins: [vueComponents],
    define: {
      __VUE_OPTIONS_API__: "false",
      __VUE_PROD_DEVTOOLS__: "false",
      __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
    },
  },
  angular: {
    entryPoints: ["compiled/angular/main.js"],
    plugins: [angularPackages],
    define: { ngDevMode: "false", ngJitMode: "false" },
    // As in Angular's own builder: zone.js cannot follow a native `await`.
    supported: { "async-await": false },
  },
};

execFileSync("ngc", ["--project", "angular"], { stdio: "inherit" });
for (const [name, options] of Object.entries(APPS)) {
  const outdir = join(process.argv[2], name);
  await build({ bundle: true, splitting: true, format: "esm", minify: true, outdir, ...options });
  await cp("shared/public", outdir, { recursive: true });
  await cp(`${name}/public`, outdir, { recursive: true });
}
