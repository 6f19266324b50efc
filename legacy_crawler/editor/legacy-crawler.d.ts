/** The arguments of a task's functions and workers. Name these types in JSDoc, or in TypeScript. */
declare namespace LegacyCrawler {
  /** Merge your own members into these two interfaces to have them checked. */
  interface CustomData {
    [key: string]: any;
  }
  /** With @types/jquery installed: `interface Libraries { jQuery: JQueryStatic }`. */
  interface Libraries {}
  type Library<Name extends string> = Libraries extends Record<Name, infer Type> ? Type : any;

  type RequestType =
    | "StartUrl"
    | "LinkClicked"
    | "FoundLink"
    | "FormSubmitted"
    | "OnUrlChanged"
    | "UserEnqueued"
    | "Other";

  /** The fields that `enqueuePage` takes and `interceptRequest` may change. */
  interface RequestOptions {
    url: string;
    /** Requests with the same key are visited once. By default, the normalised URL. */
    uniqueKey?: string | null;
    label?: string | null;
    method?: "GET" | "POST";
    /** An object is sent as JSON. */
    postData?: string | object | null;
    contentType?: string | null;
    queuePosition?: "FIRST" | "LAST";
    /** Any JSON. It stays with the request, and is in its record. */
    interceptRequestData?: any;
  }

  /** A request that is not queued yet. */
  interface NewRequest extends Required<RequestOptions> {
    id: string | null;
    uniqueKey: string;
    postData: string | null;
    /** This and the other times are ISO 8601 text. */
    requestedAt: string;
    type: RequestType;
    isMainFrame: boolean;
    /** Whether a pseudo-URL or a rule chose it. Set it to overrule them. */
    willLoad: boolean;
    /** Links from a start URL. */
    depth: number;
    referrerId: string | null;
    /** The page that led here, without its own referrer. */
    referrer?: Omit<Request, "referrer"> | null;
  }

  /** The Request object: a visited page, and its record. */
  interface Request extends NewRequest {
    id: string;
    /** After redirects. */
    loadedUrl: string | null;
    loadingStartedAt: string | null;
    loadingFinishedAt: string | null;
    responseStatus: number | null;
    responseHeaders: Record<string, string> | null;
    /** 1 refused, 3 unknown host, 6 TLS, 203 empty 404, 401 empty 500, 999 anything else. */
    loadErrorCode: number | null;
    pageFunctionStartedAt: string | null;
    pageFunctionFinishedAt: string | null;
    pageFunctionResult: any;
    downloadedBytes: number;
    /** Without its credentials. */
    proxy: string | null;
    errorInfo?: string;
    /** Only in a record. */
    retryCount?: number;
  }

  interface Cookie {
    name: string;
    value: string;
    /** With a leading dot, subdomains get the cookie too. */
    domain: string;
    path?: string;
    /** Seconds since 1970, or a date. */
    expires?: number | string;
    httpOnly?: boolean;
    secure?: boolean;
    sameSite?: string;
    [exporterField: string]: unknown;
  }

  interface SharedContext {
    /** The current page. */
    request: Request;
    customData: CustomData;
    /** jQuery 2.2, unless `injectJQuery` is off. */
    jQuery: Library<"jQuery">;
    /** Underscore 1.8, if `injectUnderscoreJs` is on. */
    underscoreJs: Library<"underscoreJs">;
  }

  /** `context` in `pageFunction`. */
  interface PageContext extends SharedContext {
    /** From before this page, which counts as queued. */
    stats: { pagesCrawled: number; pagesOutputted: number; pagesInQueue: number };
    actorRunId: string;
    actorTaskId: string | null;
    /** Follow no link from this page. `enqueuePage` still works. */
    skipLinks(): void;
    /** Write no record, unless the function then throws or times out. */
    skipOutput(): void;
    /** Ignore the return value, and wait for `finish`. */
    willFinishLater(): void;
    /** Deliver the result. The first call wins. */
    finish(result?: unknown): void;
    /** Save a screenshot and the HTML with the run. */
    saveSnapshot(name?: string): void;
    /** Queue a page. It needs no pseudo-URL, and passes through `interceptRequest`. */
    enqueuePage(request: RequestOptions): void;
    enqueuePage(
      url: string | URL,
      method?: "GET" | "POST",
      postData?: string | object | null,
      contentType?: string | null,
    ): void;
    /** Set these cookies (`[]` clears all), then share the jar with later identities. */
    saveCookies(cookies?: Cookie[]): void;
  }

  /** `context` in `interceptRequest`. */
  interface InterceptContext extends SharedContext {
    /** Null if no click caused the request. */
    clickedElement: Element | null;
  }

  type PageFunction = (context: PageContext) => unknown;
  /** Returning nothing drops the request. It cannot be `async`. */
  type InterceptRequest = (
    context: InterceptContext,
    newRequest: NewRequest,
  ) => (RequestOptions & { willLoad?: boolean }) | null | undefined;
  /** Returning null drops the link. */
  type UrlTransformation = (url: string, element: Element) => string | null;

  /** The built-in extraction. A `status` other than "ok" skips the output. */
  interface Extraction {
    status: string;
    url: string;
    title: string;
    content: string;
    language: string | null;
    tags: string[];
    /** Candidate links, filtered by pseudo-URLs and rules. */
    links: string[];
    customFields: Record<string, any>;
  }

  interface WorkerPage {
    window: Window & typeof globalThis;
  }

  interface WorkerContext {
    runId: string;
    taskId: string | null;
    customData: CustomData;
  }

  interface WorkerFetchContext extends WorkerContext {
    url: string;
    request: globalThis.Request;
  }

  interface WorkerPageContext extends WorkerContext {
    url: string;
    request: globalThis.Request &
      Pick<Request, "label" | "depth" | "uniqueKey" | "interceptRequestData">;
    response: Response;
  }

  /** Calls the next worker. Without an argument, it forwards this worker's input. */
  type Next<Input, Result> = (input?: Input) => Promise<Result>;

  /** A worker's default export. */
  interface Worker<Result = Extraction> {
    /** Once for the run in each process. */
    start?(context: WorkerContext): unknown;
    /** Around the page's download. */
    fetch?(
      request: globalThis.Request,
      context: WorkerFetchContext,
      next: Next<globalThis.Request, Response>,
    ): Response | Promise<Response>;
    /** Around the extraction. What the outermost returns is the record's result. */
    html?(
      page: WorkerPage,
      context: WorkerPageContext,
      next: Next<WorkerPage, Extraction>,
    ): Result | { status: string } | Promise<Result | { status: string }>;
    /** With the final result. Not calling `next` skips the output. */
    index?(result: Result, context: WorkerPageContext, next: Next<unknown, void>): unknown;
    end?(context: WorkerContext): unknown;
  }
}
