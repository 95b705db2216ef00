// Serves a Worker on workerd, with the bindings of wrangler.toml and without the development proxy.
// Takes its options as JSON in the first argument, prints its ports, then runs each line of input as SQL on D1.
import { readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { Miniflare, convertV4MiniflareOptions } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";

const { state, port, vars, directory, workersAiUrl } = JSON.parse(process.argv[2]);
const { workerOptions } = unstable_getMiniflareWorkerOptions("wrangler.toml");

const others = readdirSync(directory, { recursive: true }).filter((name) => name !== "entry.js");
const modules = ["entry.js", ...others.filter((name) => /\.(js|wasm)$/.test(name))].map((name) => ({
  type: name.endsWith(".wasm") ? "CompiledWasm" : "ESModule",
  path: `${directory}/${name}`,
}));

// Workers AI has no local form, so this stands in for the binding and passes each call to a scripted server.
const workersAi = {
  name: "workers-ai",
  compatibilityDate: workerOptions.compatibilityDate,
  modules: true,
  bindings: { URL: workersAiUrl ?? "" },
  script: `import { WorkerEntrypoint } from "cloudflare:workers";
    export default class extends WorkerEntrypoint {
      async run(model, input) {
        const response = await fetch(this.env.URL + "/" + model, { method: "POST", body: JSON.stringify(input) });
        if (!response.ok) throw new Error(await response.text());
        return response.json();
      }
    }`,
};

const relay = {
  ...workerOptions,
  name: "relay",
  modules,
  modulesRoot: directory,
  bindings: { ...workerOptions.bindings, ...vars },
  serviceBindings: workersAiUrl ? { AI: workersAi.name } : {},
  unsafeDirectSockets: [{ host: "127.0.0.1", port }],
};

const miniflare = new Miniflare(
  convertV4MiniflareOptions({
    host: "127.0.0.1",
    port: 0,
    cf: false,
    resourcePersistencePath: state,
    handleStructuredLogs: ({ message }) => console.error(message),
    workers: workersAiUrl ? [relay, workersAi] : [relay],
  }),
);

const url = await miniflare.unsafeGetDirectURL("relay");
const database = await miniflare.getD1Database("DB", "relay");
console.log(url.port);
for await (const line of createInterface({ input: process.stdin })) {
  const statements = JSON.parse(line).map((sql) => database.prepare(sql));
  const outcome = await database.batch(statements).then(
    (results) => ({ Ok: results.at(-1).results }),
    (error) => ({ Err: error.message }),
  );
  console.log(JSON.stringify(outcome));
}
await miniflare.dispose();
