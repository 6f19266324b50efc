/** Fixtures for the unit tests of the injected script. */

/** The config of a task with default fields, as scripts.py serializes it. */
export function buildConfig(overrides = {}) {
  return {
    purls: [],
    considerUrlFragment: false,
    rewrites: [],
    clickableElementsSelector: null,
    allowedClickRequests: [],
    pageFunction: null,
    interceptRequest: null,
    customData: "null",
    obeysRobots: true,
    levels: [],
    reportsLinkDecisions: false,
    libraries: {},
    ...overrides,
    limits: {
      maxLinks: 100,
      maxResultBytes: 2 ** 20,
      maxUrlLength: 200,
      maxSnapshots: 2,
      maxLogLines: 10,
      ...overrides.limits,
    },
  };
}

/** The source of a function factory that returns `userFunction` and ignores its scope. */
export function buildFactorySource(userFunction) {
  return `(() => ${userFunction})`;
}

/** A stub with the members of an `<a>` that the link modules read. */
export function createLink(href, textContent = "", attributes = {}) {
  const link = {
    localName: "a",
    href,
    textContent,
    baseURI: "https://shop.test/list/",
    getAttribute: (name) => ({ href, ...attributes })[name] ?? null,
    hasAttribute: (name) => name in attributes,
    querySelector: () => null,
    closest: (selector) => (/\ba\b/.test(selector) ? link : null),
  };
  return link;
}

/** A stub of a window whose document has only `links`. */
export function createWindow(links = []) {
  const href = "https://shop.test/list/";
  const document = {
    baseURI: href,
    querySelector: () => null,
    querySelectorAll: (selector) => (selector.startsWith("a") ? links : []),
  };
  return { document, location: { href } };
}

export function buildParameters(overrides = {}) {
  return {
    request: JSON.stringify({ id: "page", url: "https://shop.test/list/", depth: 2 }),
    level: null,
    isBelowMaxDepth: true,
    mayFollowRules: true,
    timeout: 0,
    ...overrides,
  };
}

/** A seeded linear congruential generator, so that a property test fails reproducibly. */
export class SeededRandom {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  /** An integer from 0 to `limit` - 1. */
  drawInteger(limit) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  drawItem(items) {
    return items[this.drawInteger(items.length)];
  }

  drawList(items, maxLength) {
    return Array.from({ length: this.drawInteger(maxLength + 1) }, () => this.drawItem(items));
  }

  shuffleItems(items) {
    const remaining = [...items];
    return items.map(() => remaining.splice(this.drawInteger(remaining.length), 1)[0]);
  }
}
