import module from "./lazaretto_bg.wasm";
import { initSync, findings } from "./lazaretto.js";

initSync({ module });

export class Agent {}
export class Budget {}

export default {
  async fetch(request) {
    const query = new URL(request.url).searchParams;
    const text = await request.text();
    let count = 0;
    for (let round = 0; round < query.get("rounds"); round++) {
      count += findings(text, query.get("as") === "outgoing", query.get("size"));
    }
    return new Response(String(count));
  },
};
