// Advice on whether each limit fits the traffic.

import { $, element } from "./dom.js";
import { coverageText } from "./nodes.js";
import { call } from "./session.js";
import { amount, badge, bar, counted, moment, part, quiet, refill } from "./ui.js";

export const live = true;

/** The most pressing first. */
const VERDICTS = {
  too_tight: { title: "Too tight", tone: "bad" },
  one_route: { title: "One route draws most refusals", tone: "warn" },
  too_loose: { title: "Far too loose", tone: "warn" },
  too_few: { title: "Too little traffic to tell", tone: "" },
  right: { title: "Right", tone: "good" },
};
const urgency = (limit) => Object.keys(VERDICTS).indexOf(limit.verdict);

export const worstVerdict = (rule) => Object.values(VERDICTS)[Math.min(...(rule?.limits ?? []).map(urgency))];

export async function show() {
  const advice = await call("GET", "advice?nodes=all");
  const limits = advice.rules.flatMap(({ rule, since, limits }) => limits.map((limit) => ({ rule, since, ...limit })));
  limits.sort((a, b) => urgency(a) - urgency(b));
  refill($("advice-coverage"), advice.coverage, coverageText);
  refill($("advice-list"), limits, () => (limits.length > 0 ? limits.map(card) : part("p", "empty", "No limit has met a request yet.")));
}

function card(limit) {
  const { title, tone } = VERDICTS[limit.verdict];
  const most = Math.max(limit.peak.max, limit.capacity);
  const peak = (name, value, colour = value > limit.capacity ? "refused" : "admitted") =>
    [element("span", {}, name), bar(value / most, colour), element("b", {}, amount(value, limit.limit))];
  const advised = (percent) => element("div", {},
    element("dt", {}, `To leave ${percent}% untouched`),
    element("dd", {}, limit[`limit_for_${percent}`] ?? `more than ${limit.limit}`));
  return part("section", "card stack",
    part("div", "title", element("h2", {}, `${limit.rule}: ${limit.limit}`), badge(title, tone)),
    quiet(`${limit.sampled ? "About " : ""}${counted(limit.callers, "caller")} on ${limit.plans.join(", ")}, since ${moment(limit.since)}`),
    part("div", "peaks",
      ...peak("Median", limit.peak.median), ...peak("95th percentile", limit.peak.p95), ...peak("99th percentile", limit.peak.p99),
      ...peak("Busiest", limit.peak.max), ...peak("The limit", limit.capacity, "mark")),
    part("dl", "figures", advised(95), advised(99)),
    element("p", {}, limit.reason));
}
