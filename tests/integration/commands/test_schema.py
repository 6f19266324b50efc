"""The `schema` command."""

import json
import subprocess

from legacy_crawler.editor.task_schema import build_task_schema
from tests.support.forks import CHECKOUT

USAGE = """
/** @type {LegacyCrawler.PageFunction} */
export const pageFunction = (context) => {
  context.enqueuePage({ url: context.jQuery("a").attr("href"), queuePosition: "FIRST" });
  // @ts-expect-error Only interceptRequest has it.
  context.clickedElement;
  return [context.request.referrer?.label, context.stats.pagesCrawled, context.customData.shop];
};
/** @type {LegacyCrawler.InterceptRequest} */
export const interceptRequest = (context, request) => (context.clickedElement ? request : null);
/** @type {LegacyCrawler.Worker} */
export default {
  fetch: (request, context, next) => next(new Request(context.url, request)),
  html: async (page, _, next) => ({ ...(await next(page)), title: page.window.document.title }),
};
"""


def test_schema_command_writes_declarations_that_type_check_user_code(scrapy, tmp_path):
    assert scrapy("schema", tmp_path).status == 0
    assert json.loads((tmp_path / "task.schema.json").read_text()) == build_task_schema()
    (tmp_path / "page.js").write_text(f'/// <reference path="./legacy-crawler.d.ts" />{USAGE}')
    options = "--noEmit --strict --allowJs --checkJs --skipLibCheck --target esnext".split()
    tsc = [CHECKOUT / "node_modules/.bin/tsc", *options, "page.js"]
    result = subprocess.run(tsc, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "")
