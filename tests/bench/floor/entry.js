// The least that a send can cost on this platform: two object calls with one write each, and one D1 insert.
export class Agent {
  constructor({ storage }) {
    this.sql = storage.sql;
    this.sql.exec("CREATE TABLE IF NOT EXISTS messages (body TEXT)");
  }

  async fetch(request) {
    this.sql.exec("INSERT INTO messages VALUES (?)", await request.text());
    return new Response("{}");
  }
}

export class Budget {}

let seq = 0;

export default {
  async fetch(request, env) {
    const body = await request.text();
    for (const name of ["alice", "bob"]) {
      await (await env.AGENTS.getByName(name).fetch("https://object/", { method: "POST", body })).text();
    }
    await env.DB.prepare("INSERT INTO audit VALUES ('alice', ?, 0, '{}', '', '')").bind(++seq).run();
    return new Response("{}", { status: 202 });
  },
};
