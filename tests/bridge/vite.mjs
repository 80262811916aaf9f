// Serves the folder given as an argument with Vite, adding the bridge as the proxy does. Prints its origin.
import { createReadStream } from "node:fs";
import { fileURLToPath } from "node:url";
import { createServer } from "vite";

const [root, framework, parent] = process.argv.slice(2);
const project = fileURLToPath(new URL("../..", import.meta.url));

const plugins = {
  react: async () => (await import("@vitejs/plugin-react")).default(),
  vue: async () => (await import("@vitejs/plugin-vue")).default(),
  svelte: async () => (await import("@sveltejs/vite-plugin-svelte")).svelte({ configFile: false }),
};

const bridge = {
  name: "bridge",
  configureServer({ middlewares }) {
    middlewares.use("/__kandev", (request, response) => {
      response.setHeader("Content-Type", "text/javascript");
      createReadStream(`${project}static${request.url}`).pipe(response);
    });
  },
  transformIndexHtml: {
    order: "post",
    handler: () => [{ tag: "script", attrs: { src: "/__kandev/bridge/boot.js", "data-kandev-parent": parent } }],
  },
};

const server = await createServer({
  root,
  configFile: false,
  logLevel: "error",
  cacheDir: `${root}/node_modules/.vite`,
  plugins: [await plugins[framework](), bridge],
  server: { host: "127.0.0.1", port: 0 },
});
await server.listen();
console.log(server.resolvedUrls.local[0]);
