"""Assembles the loader for a load strategy."""

from dataclasses import dataclass, replace

from legacy_crawler.loaders.auto.groups import LoadStrategy, PageGroup
from legacy_crawler.loaders.auto.loaders import ComparingLoader, ProvisionalLoader
from legacy_crawler.loaders.base import LoadContext, Loader
from legacy_crawler.loaders.browser.loader import BrowserLoader
from legacy_crawler.loaders.browser.tab_pool import TabPool
from legacy_crawler.loaders.html.loader import HtmlLoader
from legacy_crawler.loaders.page_downloader import PageDownloader
from legacy_crawler.loaders.script_downloader import ScriptDownloader
from legacy_crawler.loaders.shared_tab_provider import SharedTabProvider
from legacy_crawler.loaders.worker_loader import WorkerLoader
from legacy_crawler.model.request import Page
from legacy_crawler.model.task import Task
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.resources.policy import ResourcePolicy


@dataclass(frozen=True)
class LoaderFactory:
    task: Task
    tab_pool: TabPool
    shared_tabs: SharedTabProvider
    page_downloader: PageDownloader
    script_downloader: ScriptDownloader
    resource_policy: ResourcePolicy

    def create_loader(
        self, context: LoadContext, strategy: LoadStrategy, group: PageGroup | None
    ) -> Loader:
        if strategy is LoadStrategy.HTML:
            html_loader = self._create_html_loader(context, context.identity)
            return ProvisionalLoader(html_loader, group) if group else html_loader
        loader: Loader = BrowserLoader(
            self.task, context, self.tab_pool, self.page_downloader, self.resource_policy
        )
        if self.task.workers is not None:
            copy_loader = self._create_html_loader(context, context.identity)
            loader = WorkerLoader(loader, copy_loader, context.page)
        if strategy is LoadStrategy.COMPARE and group:
            # The HTML load must leave no trace in the record, the cookies or the log.
            page = Page(context.page.request)
            # A passing error must not count as a mismatch. One that only this load meets does.
            is_first_try = self.task.max_page_retry_count and not page.request.retry_count
            check_status = context.check_status if is_first_try else _accept_status
            silent_context = replace(
                context, page=page, event_handler=_ignore_event, check_status=check_status
            )
            identity = context.identity.copy_without_cookies()
            html_loader = self._create_html_loader(silent_context, identity)
            loader = ComparingLoader(loader, html_loader, context.identity_context, group)
        return loader

    def _create_html_loader(self, context: LoadContext, identity: Identity) -> HtmlLoader:
        return HtmlLoader(
            context, identity, self.shared_tabs, self.page_downloader, self.script_downloader
        )


def _accept_status(_: HttpResponse) -> None:
    pass


async def _ignore_event(*_: object) -> None:
    pass
