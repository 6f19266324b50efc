/** The data that Python passes to the injected script, and the types that its modules share. */

/** The task's settings, as `Scripts._build_config` serializes them. */
export interface Config {
  purls: [literalPrefix: string, regex: Pattern, label: string | null][];
  considerUrlFragment: boolean;
  rewrites: Rewrite[];
  clickableElementsSelector: string | null;
  allowedClickRequests: Pattern[];
  pageFunction: string | null;
  interceptRequest: string | null;
  /** As JSON, so that each page gets its own copy. */
  customData: string;
  runId: string | null;
  taskId: string | null;
  resourceTimeoutMs: number;
  maxScrollHeight: number;
  obeysRobots: boolean;
  tracksActivityFromStart: boolean;
  levels: Level[];
  hasWorkers: boolean;
  contentSelector: string | null;
  titleSelector: string | null;
  cleanupSelector: string | null;
  reportsLinkDecisions: boolean;
  windowSize: { width: number; height: number };
  limits: {
    maxLinks: number;
    maxClickSamples: number;
    maxResultBytes: number;
    maxUrlLength: number;
    maxSnapshots: number;
    maxLogLines: number;
  };
  /** Each evaluates a vendored library, with these parameters shadowing the page's globals. */
  libraries: {
    jQuery?: (module: object, window: object, json: object) => void;
    underscore?: (module: object, exports: object) => void;
  };
}

/** A regular expression. It is only its source if no URL can make it backtrack for long. */
export type Pattern =
  | string
  | {
      source: string;
      /** As the task spells it. */
      name: string;
      /** A URL that it does not allow is matched by `program`. */
      nativeLimit: NativeLimit | null;
      /** A `RegexProgram` as JSON, since few pages need it. */
      program: string;
    };

/** Mirrors `NativeLimit` in model/regex/complexity.py, which documents the fields. */
export interface NativeLimit {
  maxCost: number;
  lengthExponent: number;
  repetitionCounts: [delimiterClass: string, count: number][];
}

/** Mirrors `Program` in model/regex/program.py, which documents the fields. */
export interface RegexProgram {
  instructions: [operation: string, ...operands: any[]][];
  slotCount: number;
  referencedSlots: number[];
  stepsPerCharacter: number;
  maxSteps: number;
  groupIndexesByName: Record<string, number[]>;
}

export interface Rewrite {
  conditions: Pattern[];
  block: string | null;
  replacements: [pattern: Pattern, replacement: string][];
}

export interface Rule {
  key: string;
  name: string;
  /** A selector for `positions`, and a regular expression for the other keys. */
  pattern: string;
}

export interface Level {
  rules: Rule[];
  urlFromOnclick: boolean;
  urlTransformation: string | null;
  simulateClick: boolean;
  simulateScroll: boolean;
}

/** Mirrors `VisitParameters` in parameters.py, which documents the fields. */
export interface VisitParameters {
  id: number;
  request: string;
  stats: object;
  timeout: number;
  level: number | null;
  isStartPage: boolean;
  isBelowMaxDepth: boolean;
  mayFollowRules: boolean;
  nofollow: boolean;
  refresh: string;
  mayReload: boolean;
  label: string | null;
  isBreadthFirst: boolean;
  clickTimeLimitMs: number;
  replay: ClickStep[];
  firstClickIndex: number;
  clickSamples: Record<string, string> | null;
  passwordNames: string[];
  chainLabels: (string | null)[];
  includesHtml?: boolean;
  isCopy?: boolean;
}

/** A response for the shared tab to parse. */
export interface PageSource {
  url: string;
  mediaType: string;
  charset: string;
  status: number;
  headers: [string, string][];
  identity: string;
  cookies: string;
  userAgent: string;
  text: string;
}

/** A navigation or link that the link filter has yet to accept or reject. */
export interface Candidate {
  url: string;
  type: string;
  method?: unknown;
  postData?: unknown;
  contentType?: unknown;
  label?: unknown;
  uniqueKey?: unknown;
  queuePosition?: unknown;
  interceptRequestData?: unknown;
  isMainFrame?: boolean;
  passwords?: [string, string][];
  element?: Element | null;
  /** The rule or API that selected it, so that it needs no pseudo-URL. */
  selectedBy?: string;
  /** For a page state, the 1-based index of the click target that produced it. */
  clickIndex?: number;
  /** The value of a POST form's `_method` field. */
  methodOverride?: string;
  /** The click's navigation became known only after the element's href was filtered. */
  supersedesFoundLink?: boolean;
}

/** Why a link is not followed. `rule` names the rule behind a `SKIP_RULE`. */
export interface Skip {
  reason: keyof typeof import("./links/skip_reason.js").SkipReason;
  rule?: string;
}

/** An element that a level's rules select. */
export interface RuleMatch {
  element: Element;
  url: string | null;
  rule: string;
}

/** A click that changed the page state. */
export type ClickStep = [levelIndex: number, clickIndex: number];

/** Python's response to a call of the page channel. */
export interface CallResponse {
  callId: number;
  result?: unknown;
  error?: string;
}

/** The trackers and shims of a document that the browser has loaded. */
export interface Instrumentation {
  activity: import("./browser/activity.js").ActivityTracker;
  functionRequests: import("./browser/function_requests.js").FunctionRequests;
  listeners: import("./browser/listeners.js").ListenerTracker;
  navigation: import("./browser/navigation_shim.js").NavigationShim;
}

/** A window, or its shim in the shared tab. */
export type PageWindow = Window & typeof globalThis;
export type AnyRecord = Record<string, any>;
