// The overview: active problems, the routes, the most refused callers, and a chart for each rule.

import { $, element } from "./dom.js";
import { call } from "./session.js";
import { badge, bar, counted, number, part, quiet, refill, span, table, theirs } from "./ui.js";
import { worstVerdict } from "./advice.js";
import { lookUpFrom } from "./caller.js";
import { ruleChart } from "./chart.js";
import { coverageText, nodeTable } from "./nodes.js";
import { routeTable } from "./routes.js";
import { showSpend } from "./spend.js";

export const live = true;

const CAUSES = {
  limited: (limit) => `over ${limit}`,
  banned: () => "banned",
  paused: () => "paused for the upstream",
  unreachable: (limit) => `can never fit ${limit}`,
  store_failed: () => "denied while the store is down",
};

const SHARED_ADVICE_MILLIS = 15_000;

const charts = new Map();
let advised = { scope: null, at: 0, report: null };

export async function show(status, nodes) {
  const scope = $("scope").value;
  const [traffic, advice, spend] = await Promise.all([
    call("GET", `traffic?nodes=${scope}&minutes=${$("minutes").value}`), readAdvice(scope, nodes), call("GET", `spend?nodes=${scope}`)]);
  $("scope").hidden = !status.database.shared;
  refill($("traffic-coverage"), traffic.coverage, coverageText);
  refill($("health"), status, health);
  $("nodes-card").hidden = nodes.length === 0;
  refill($("nodes"), nodes, nodeTable);
  $("routes-card").hidden = status.routes.length + status.link_routes.length === 0;
  refill($("routes"), { routes: status.routes, linkRoutes: status.link_routes }, routeTable);
  showSpend(spend);
  for (const [kind, shadow] of [["refused", false], ["shadow", true]]) {
    refill($(`${kind}-callers`), traffic.most_refused_callers.filter((row) => row.shadow === shadow), callers);
    refill($(`${kind}-routes`), traffic.most_refused_routes.filter((row) => row.shadow === shadow), routes);
  }
  $("trials").hidden = !traffic.most_refused_callers.some((row) => row.shadow);
  rules(traffic, advice);
}

/** Other nodes' advice is costly to add up, and they report it only twice a minute. */
async function readAdvice(scope, nodes) {
  if (nodes.length < 2 || advised.scope !== scope || performance.now() - advised.at > SHARED_ADVICE_MILLIS) {
    advised = { scope, at: performance.now(), report: await call("GET", `advice?nodes=${scope}`) };
  }
  return advised.report;
}

function health({ store, database, upstream, routes, problems }) {
  const endpoints = routes.flatMap((route) => route.endpoints);
  const down = endpoints.filter((endpoint) => !endpoint.up).length;
  const named = routes.length > (upstream ? 1 : 0);
  const has = (type) => problems.some((problem) => problem.type.startsWith(type));
  const tile = (name, fine, [good, bad], detail) =>
    part("div", "card", part("dt", "quiet", name), part("dd", `dot ${fine ? "fine" : "broken"}`, fine ? good : bad), part("dd", "quiet", detail));
  const memory = `${counted(store.keys, "counter key")}, ${(store.bytes / 2 ** 20).toFixed(1)} MiB`;
  const strain = [[store.evictions, "evicted"], [store.waiters, "waiting"]].filter(([count]) => count > 0).map(([count, word]) => `, ${number(count)} ${word}`).join("");
  return [
    tile("Store: " + {memory: "memory", redis: "Redis", database: "PostgreSQL"}[store.kind], store.up, ["Up", "Down"], (store.shared ? "Shared by all nodes" : memory) + strain),
    tile(database.shared ? "Database: PostgreSQL" : "Database: SQLite", database.up, ["Up", "Down"], database.shared ? "Shared by all nodes" : "This node alone"),
    tile("Policy", !has("policy."), ["In force", "Bad edit"], has("policy.") ? "The last good one stays" : "No bad edit"),
    named && tile("Endpoints", down === 0, ["None down", `${number(down)} down`], `${counted(endpoints.length, "endpoint")} in ${counted(routes.length, "route")}`),
    !named && upstream && tile(`Upstream: ${upstream.api}`, !has("upstream.") && down === 0,
      [upstream.calls ? "Answering" : "Not called yet", has("upstream.failed") || down > 0 ? "Failing" : "Limiting us"],
      `Since start: ${number(upstream.failures)} failed, ${number(upstream.refusals)} limited`),
  ].filter(Boolean);
}

const count = (row, rows) => part("div", "count", bar(row.refused / rows[0].refused, row.shadow ? "shadow" : "refused"), number(row.refused));
const countHeading = (rows) => (rows[0]?.shadow ? "Would refuse" : "Refused");
const rule = (row) => element("span", {}, element("b", {}, row.rule), " ", row.shadow ? badge("shadow", "warn") : "");

function callers(rows) {
  return table(["Caller", "Why", countHeading(rows)], rows.map((row) => {
    const name = element("button", { className: "name", onclick: () => lookUpFrom(row.key) }, theirs(row.key));
    name.dataset.id = `${row.rule} ${row.limit} ${row.key}`;
    const when = row.seconds_ago <= 10 ? "" : `, ${span(row.seconds_ago)} ago`;
    const why = element("span", {}, rule(row), ` ${CAUSES[row.cause](row.limit)} `, part("span", "quiet", row.plan + when));
    return [name, why, count(row, rows)];
  }), "Nobody was refused.");
}

function routes(rows) {
  return table(["Route", "Rule", countHeading(rows)],
    rows.map((row) => [row.route ? element("code", {}, theirs(row.route)) : quiet("Claimed by name"), rule(row), count(row, rows)]),
    "No route was refused.");
}

/** Cards keep their places while the page is open, so that none jumps from under the pointer. */
function rules(traffic, advice) {
  for (const [name, chart] of charts) {
    if (!traffic.rules.some((row) => row.rule === name)) {
      chart.remove();
      charts.delete(name);
    }
  }
  for (const row of traffic.rules) {
    if (!charts.has(row.rule)) charts.set(row.rule, ruleChart($("charts")));
    const chart = charts.get(row.rule);
    const verdict = worstVerdict(advice.rules.find((advised) => advised.rule === row.rule));
    refill(chart.title, [row.shadow, verdict], () => [
      element("h2", {}, rule(row)),
      verdict ? element("a", { href: "#advice", className: `badge ${verdict.tone}` }, verdict.title) : "",
    ]);
    chart.draw(row, Date.parse(traffic.from) / 1000, traffic.step_seconds);
  }
}
