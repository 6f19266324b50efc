/** The types of the server's JSON responses. Member names are the JSON keys. */

type Markup = import("preact").ComponentChildren;
/** An unvalidated object, such as a task's input or a record. */
type JsonObject = Record<string, any>;

interface ValidationError {
  /** A path such as `crawlPurls[2].value`. */
  field: string;
  message: string;
  isWarning?: boolean;
}

interface SavedTask {
  id: string;
  name: string;
  modifiedAt: string;
  input: JsonObject;
}

interface RunObject {
  id: string;
  name: string | null;
  actorTaskId: string | null;
  status: string;
  statusMessage: string | null;
  isStatusMessageTerminal: boolean;
  startedAt: string;
  finishedAt: string | null;
  stats: {
    runTimeSecs: number | null;
    pagesCrawled: number;
    pagesOutputted: number;
    pagesFailed: number;
    pagesInQueue: number;
    pagesWaitingToRender: number;
  };
  pace: [seconds: number, pagesCrawled: number][];
  outages: Outage[];
}

interface Outage {
  host: string;
  cause: string;
  durationSecs: number;
  nextProbeSecs: number;
}

interface RunDiagnosis {
  findings: string[];
  /** The pages that failed or answered 400 or above. */
  errorPageCount: number;
  canResume: boolean;
}

interface SampleElement {
  kind: "link" | "control" | "content";
  box: [x: number, y: number, width: number, height: number];
  text: string;
  url: string | null;
}

/** A page that the server keeps open in its browser for the rules wizard. */
interface SamplePage {
  id: string;
  url: string;
  title: string;
  width: number;
  height: number;
  isCut: boolean;
  picture: string;
  elements: SampleElement[];
}

/** The link filter's decisions for a sample page. An element is an index into
 * `SamplePage.elements`, or null if it is not in the screenshot. */
interface LinkEvaluation {
  rulesOfLevel: number | null;
  verdicts: {
    element: number | null;
    followed: boolean;
    skipReason: string | null;
    reason: string;
    url: string | null;
  }[];
  positions: Record<string, (number | null)[]>;
  notes: string[];
}
