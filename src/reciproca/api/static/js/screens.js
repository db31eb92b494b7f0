// Every screen, in the order of the menu. One that is `kept` holds its form and its result while another is shown.

import { isOperator } from "./api.js";
import { duplicates } from "./operator/duplicates.js";
import { evaluation } from "./operator/evaluation.js";
import { explorer } from "./operator/explorer.js";
import { importing } from "./operator/importing.js";
import { links } from "./operator/links.js";
import { matching } from "./operator/matching.js";
import { earlierJob, overview } from "./operator/overview.js";
import { abstract } from "./views/abstract.js";
import { asking } from "./views/asking.js";
import { home } from "./views/home.js";
import { inbox } from "./views/inbox.js";
import { profile } from "./views/profile.js";
import { settings } from "./views/settings.js";

const SHARED = [
  { path: "ask", label: "Who can answer?", symbol: "question", make: asking, kept: true },
  { path: "abstract", label: "Peers for a text", symbol: "text", make: abstract, kept: true },
  { path: "people", make: profile },
];

const MEMBER = [
  { path: "", label: "Your peers", symbol: "people", make: home },
  { path: "inbox", label: "Inbox", symbol: "inbox", make: inbox },
  ...SHARED,
  { path: "settings", label: "Settings", symbol: "settings", make: settings },
];

const OPERATOR = [
  { path: "", label: "Overview", symbol: "home", make: overview },
  ...SHARED,
  { path: "matching", label: "Matching", symbol: "pairs", make: matching, kept: true },
  { path: "import", label: "Import", symbol: "upload", make: importing, kept: true, group: "Data" },
  { path: "duplicates", label: "Duplicates", symbol: "merge", make: duplicates },
  { path: "links", label: "Members’ links", symbol: "key", make: links, kept: true },
  { path: "explorer", label: "Explorer", symbol: "code", make: explorer, kept: true, group: "Insight" },
  { path: "evaluation", label: "Evaluation", symbol: "chart", make: evaluation, kept: true },
  { path: "jobs", make: earlierJob },
];

export const screens = () => (isOperator() ? OPERATOR : MEMBER);
