// Prints what three well-known clients make of a gateway's limits. Usage: limits.js URL
import ky from "ky";
import OpenAI from "openai";
import { parseList } from "structured-headers";

const [url] = process.argv.slice(2);

async function fields() {
  const { headers } = await fetch(`${url}/kinds`);
  const policies = parseList(headers.get("RateLimit-Policy")).map(([name, parameters]) =>
    [name, ...[...parameters].map((pair) => pair.join("="))].join(" "),
  );
  const left = parseList(headers.get("RateLimit")).map(([, parameters]) => parameters.get("r"));
  return `policy ${policies.join(", ")}\nleft ${left.join(" ")}`;
}

// The second call finds the limit used up. With one retry it passes only if that comes on time.
// The gateway's clock is fake: /waited/MILLIS moves it by the time since the refused request.
async function story(name, call) {
  const statuses = [];
  let sent;
  const recorded = async (...request) => {
    if (statuses.at(-1) === 429) await fetch(`${url}/waited/${Math.ceil(performance.now() - sent)}`);
    sent = performance.now();
    const response = await fetch(...request);
    statuses.push(response.status);
    return response;
  };
  await call(name, recorded, 1);
  await call(name, recorded, 1);
  const waited = statuses.splice(0);
  await call("closed", recorded, 3).catch(() => {});
  return `${name} ${waited.join(" ")}, final ${statuses.join(" ")}`;
}

console.log(await fields());
console.log(
  await story("openai", (path, fetch, maxRetries) =>
    new OpenAI({ baseURL: `${url}/${path}`, apiKey: "unused", maxRetries, fetch }).models.list(),
  ),
);
console.log(await story("ky", (path, fetch, retry) => ky.get(`${url}/${path}`, { retry, fetch }).json()));
