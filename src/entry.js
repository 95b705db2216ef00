import module from "./lazaretto_bg.wasm";
import { initSync, fetch } from "./lazaretto.js";

initSync({ module });

export { Agent, Budget } from "./lazaretto.js";
export default { fetch };
